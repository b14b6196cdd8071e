"""What a run needs in its folder. Paths start where those of `run()` do."""

from __future__ import annotations

# Patterns for the files that each run gets a copy of.
INPUTS: list[str] = []

# What the notebook wrote. Their folders are made, and the files are left out, so that none stands in for a result.
OUTPUTS: list[str] = []

# The keyword that tells `run()` where its paths start.
FOLDER_KEYWORD = "root"
