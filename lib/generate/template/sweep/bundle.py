"""Packs the package and its input files, so that a worker needs neither installed nor a shared disk."""

from __future__ import annotations

import glob
import hashlib
import io
import os
import zipfile
from collections.abc import Iterable
from pathlib import Path

from .files import INPUTS, OUTPUTS

PACKAGE = Path(__file__).resolve().parent.parent
MOST_BYTES = 1 << 30


class Bundle:
    """A zip with the package below `code`, and the inputs below `data`, where paths start at `folder`."""

    def __init__(self, folder: Path, patterns: Iterable[str], out: Path):
        outputs = {Path(os.path.normpath(folder / name)) for name in OUTPUTS}
        inputs = [path for path in matching(folder, [*INPUTS, *patterns]) if path not in outputs]
        if out not in (folder, *folder.parents):
            inputs = [path for path in inputs if out not in path.parents]
        if sum(path.stat().st_size for path in inputs) > MOST_BYTES:
            raise ValueError(
                "the input files come to more than 1 GiB, and each run gets a copy. Narrow INPUTS in "
                f"{PACKAGE / 'sweep' / 'files.py'}, and read large data by an absolute path that the workers see"
            )
        folders = [folder, *(path.parent for path in outputs if path.parent.is_dir())]
        root = Path(os.path.commonpath([*folders, *inputs]))

        def packed(path: Path) -> str:
            return Path("data", path.relative_to(root)).as_posix()

        # The project's own modules lie beside the package. Installed, it has every library beside it.
        top = PACKAGE.parent if PACKAGE.parent.name == "src" else PACKAGE
        code = files_below(top)
        self.folder = packed(folder)
        self.hashes: dict[str, str] = {}
        content = io.BytesIO()
        with zipfile.ZipFile(content, "w") as archive:
            for name in {packed(path) for path in folders}:
                archive.writestr(f"{name}/", b"")
            names = {path: f"code/{path.relative_to(PACKAGE.parent).as_posix()}" for path in code}
            for path, name in [*names.items(), *((path, packed(path)) for path in inputs)]:
                data = path.read_bytes()
                archive.writestr(name, data)
                self.hashes[Path(os.path.relpath(path, folder)).as_posix()] = hashlib.sha256(data).hexdigest()
        # Naming more inputs outdates no run.
        del self.hashes[Path(os.path.relpath(PACKAGE / "sweep" / "files.py", folder)).as_posix()]
        self.content = content.getvalue()


def matching(folder: Path, patterns: Iterable[str]) -> list[Path]:
    """What has an absolute path is not copied: a run reads it where it is."""
    found: set[Path] = set()
    for pattern in patterns:
        if not os.path.isabs(pattern):
            for match in glob.glob(os.path.join(glob.escape(str(folder)), pattern), recursive=True):
                found.update(files_below(Path(os.path.normpath(match))))
    return sorted(found)


def files_below(path: Path) -> list[Path]:
    paths = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [found for found in paths if found.is_file() and "__pycache__" not in found.parts]
