import glob
import os
from pathlib import Path


def pattern_in(folder: Path, pattern: str) -> str:
    """A pattern for `glob`, in a folder whose own name may hold brackets."""
    return os.path.join(glob.escape(str(folder)), pattern)
