"""Copies of files, made before something may change them."""

from __future__ import annotations

import contextlib
import io
import itertools
import os
import shutil
import stat
import sys
from typing import Any

FICLONE = 0x40049409


def stamp_of(path: str) -> str | None:
    """Changes whenever a file or a link does. None for anything else. `stampOf` in nbproof gives the same."""
    try:
        found = os.lstat(path)
        if stat.S_ISLNK(found.st_mode):
            return "-> " + os.readlink(path).replace("\\\\?\\", "", 1)
    except (OSError, ValueError):
        return None
    return f"{found.st_size} {found.st_mtime_ns // 1_000_000}" if stat.S_ISREG(found.st_mode) else None


def size_of(stamp: str | None) -> int | None:
    """None unless the stamp is a file's."""
    return int(stamp.partition(" ")[0]) if stamp and not stamp.startswith("->") else None


class Copies:
    """A folder of copies. Each method that makes one gives its name there."""

    def __init__(self, folder: str) -> None:
        self._folder = folder
        self._numbers = itertools.count()
        self._links: dict[tuple[int, int], str] = {}
        #: Closing a file drops every lock that this process has on it, so these are left open once read.
        self.databases: set[str] = set()
        self._left_open: list[Any] = []

    def copy(self, path: str) -> str:
        name = self._new_name()
        self._write(path, os.path.join(self._folder, name))
        return name

    def clone(self, path: str) -> str | None:
        """A copy that takes no time and no room, where the file system has those."""
        name = self._new_name()
        return name if self._write(path, os.path.join(self._folder, name), only_clone=True) else None

    def link(self, path: str) -> str | None:
        """A second name for the file, which outlasts its removal but not a write to it."""
        name = self._new_name() + ".link"
        try:
            os.link(path, os.path.join(self._folder, name))
        except OSError:
            return None
        found = os.stat(path)
        self._links.setdefault((found.st_dev, found.st_ino), name)
        return name

    def is_linked(self, file: os.stat_result) -> bool:
        return (file.st_dev, file.st_ino) in self._links

    def unshare(self, path: str) -> None:
        """Turns a link to a file that is about to be written into a copy."""
        found = os.stat(path)
        name = self._links.get((found.st_dev, found.st_ino))
        if name:
            os.replace(os.path.join(self._folder, self.copy(path)), os.path.join(self._folder, name))
            del self._links[found.st_dev, found.st_ino]

    def _new_name(self) -> str:
        # Forked children share the folder.
        return f"{os.getpid()}-{next(self._numbers)}"

    def _write(self, path: str, copy: str, only_clone: bool = False) -> bool:
        source = io.FileIO(path)
        try:
            if not _clone(source, path, copy):
                if only_clone:
                    return False
                with io.BufferedWriter(io.FileIO(copy, "w")) as target:
                    shutil.copyfileobj(source, target, 1 << 20)
            shutil.copystat(path, copy)
        except OSError:
            with contextlib.suppress(OSError):
                os.remove(copy)
            raise
        finally:
            if path in self.databases and sys.platform != "win32":
                self._left_open.append(source)
            else:
                source.close()
        return True


def _clone(source: io.FileIO, path: str, copy: str) -> bool:
    if sys.platform == "darwin":
        import ctypes

        return bool(ctypes.CDLL(None).clonefile(os.fsencode(path), os.fsencode(copy), 0) == 0)
    if sys.platform == "linux":
        import fcntl

        with contextlib.suppress(OSError), io.FileIO(copy, "w") as target:
            return fcntl.ioctl(target.fileno(), FICLONE, source.fileno()) == 0
    return False
