import os
from pathlib import Path


def relative(path: Path) -> str:
    """The path as the notebook spelled it, for code that takes it apart or keeps it."""
    return Path(os.path.relpath(path)).as_posix()
