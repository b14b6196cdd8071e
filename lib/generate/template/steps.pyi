# The shape of the table of steps that a package gets, for checking the files here.
from typing import Any

STEPS: dict[str, dict[str, Any]]
