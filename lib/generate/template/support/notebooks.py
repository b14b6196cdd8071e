"""For a package that runs several notebooks in turn."""

from __future__ import annotations

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


@contextmanager
def inside(folder: str) -> Iterator[None]:
    """A notebook's paths start at its own folder."""
    before = os.getcwd()
    os.chdir(folder)
    try:
        yield
    finally:
        os.chdir(before)


def qualified(notebook: str, results: dict[str, Any]) -> dict[str, Any]:
    """Notebooks may use the same names, so each variable gets its notebook's in front."""
    return {
        name if name.startswith(("displayed_cell_", "error_cell_")) else f"{notebook}.{name}": value
        for name, value in results.items()
    }
