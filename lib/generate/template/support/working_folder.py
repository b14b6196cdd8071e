"""For code that relies on the working directory, or imports the modules that lie there."""

from __future__ import annotations

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path


@contextmanager
def working_folder(folder: Path | str = ".") -> Iterator[None]:
    """Works in the folder and finds its modules, as Jupyter does. One that is gone is made for that time."""
    before, folder = os.getcwd(), Path(folder).resolve()
    missing = [one for one in (folder, *folder.parents) if not one.exists()]
    folder.mkdir(parents=True, exist_ok=True)
    os.chdir(folder)
    sys.path.insert(0, "")
    try:
        yield
    finally:
        os.chdir(before)
        if "" in sys.path:
            sys.path.remove("")
        with suppress(OSError):
            for one in missing:
                one.rmdir()
