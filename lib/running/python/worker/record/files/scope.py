"""Which paths are the user's, and what the watched folders held before the run used them."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import time
from collections.abc import Iterator
from typing import Any

from ...values.objects import is_library_path
from .copies import size_of, stamp_of

MOST_ENTRIES = 100_000
# For a slow network drive.
MOST_SECONDS = 10
# nbproof could not open a file with such a name.
NO_UNICODE = re.compile("[\ud800-\udfff]")
# Devices, and the files through which joblib hands arrays to its workers. `/dev/shm` is a folder like any other.
NO_DATA = re.compile(r"^/dev/(?!shm/)|joblib_memmapping_folder_")
# Such as `~/.netrc`.
SETTINGS_IN_HOME = re.compile(r"\.[^.]*|\..*\.(json|ya?ml|toml|cfg|ini|conf)")


class Scope:
    def __init__(self, root: str, own: list[str], ignored: list[str], tool_folder: str) -> None:
        """`own` and `ignored` are prefixes. An ignored one that holds the project counts only outside it."""
        self.arguments = {"root": root, "own": own, "ignored": ignored, "tool_folder": tool_folder}
        self.root = root
        self._inside = os.path.join(root, "")
        self._own = tuple(own)
        self._ignored = (*ignored, sys.prefix + os.sep, sys.base_prefix + os.sep)
        self._ignored_inside = tuple(start for start in self._ignored if not self._inside.startswith(start))
        self._is_tool_folder = re.compile(tool_folder).match
        self._home = os.path.realpath(os.path.expanduser("~"))
        crowded = ["~", os.sep, "/tmp", "/dev/shm", *filter(None, map(os.environ.get, ("TMPDIR", "TEMP")))]
        self._crowded = {os.path.realpath(os.path.expanduser(folder)) for folder in crowded}
        #: The stamp of each file and link in the listed folders, nearest first.
        self.stamps: dict[str, str] = {}
        self.listed: dict[str, dict[str, str | None]] = {}
        #: The first folder that there was no time or room to list.
        self.unlisted: str | None = None

    def resolve(self, path: Any, follow: bool = True) -> str | None:
        """The real path, or None for what is not the user's: libraries, caches, devices."""
        text = os.fsdecode(path)
        if _is_installed_or_no_path(text):
            return None
        parent, name = os.path.split(text)
        real = os.path.realpath(text) if follow else os.path.join(os.path.realpath(parent), name)
        return None if self._is_ignored(real) else os.path.normpath(real)

    def locate(self, path: Any) -> str | None:
        """The absolute path with its links as they are, or None for what is installed or nbproof's own."""
        text = os.fsdecode(path)
        if _is_installed_or_no_path(text):
            return None
        # `..` after a link does not lead where it seems to.
        whole = os.path.realpath(text) if ".." in text else os.path.abspath(text)
        return None if (whole + os.sep).startswith(self._own) else whole

    def ignore_temporary(self, real: str) -> bool:
        """Says whether it is ignored from now on, which one in the project is not."""
        if not real.startswith(self._inside):
            self._ignored = (*self._ignored, real)
        return not real.startswith(self._inside)

    def is_new(self, path: str) -> bool:
        """Whether the listings show that nothing was there."""
        folder, name = os.path.split(path)
        return (
            name not in self.listed[folder] if folder in self.listed else bool(name) and self.is_new(folder)
        )

    def is_worth_listing(self, folder: str) -> bool:
        """Not where all sorts of programs write, since a change there says nothing about the run."""
        if folder in self.listed or folder in self._crowded or self.is_new(folder):
            return False
        return not any(map(self._is_tool_folder, folder.split(os.sep)))

    def listings(self, top: str, deep: bool) -> Iterator[tuple[str, dict[str, str | None]]]:
        """Each folder that was not listed before, with the stamps of its entries."""
        waiting, deadline = [top], time.monotonic() + MOST_SECONDS
        for folder in waiting:
            if folder in self.listed:
                continue
            if len(self.stamps) + len(self.listed) > MOST_ENTRIES or time.monotonic() > deadline:
                self.unlisted = self.unlisted or folder
                return
            try:
                entries = [*os.scandir(folder)]
            except OSError:
                continue
            stamps = self.listed[folder] = {}
            for entry in entries:
                is_watched = not NO_UNICODE.search(entry.name) and not self._is_ignored(entry.path)
                stamp = stamps[entry.name] = stamp_of(entry.path) if is_watched else None
                if stamp:
                    self.stamps[entry.path] = stamp
                if deep and is_watched and size_of(stamp) is None and self._may_enter(entry):
                    waiting.append(os.path.realpath(entry.path) if stamp else entry.path)
            yield folder, stamps

    def appeared(self, since: float) -> Iterator[str]:
        """The new entries of the listed folders that were made or changed after that time."""
        for folder, names in [*self.listed.items()]:
            with contextlib.suppress(OSError):
                new = (os.path.join(folder, name) for name in os.listdir(folder) if name not in names)
                yield from (
                    path for path in new if os.lstat(path).st_ctime > since and not self._is_ignored(path)
                )

    def _may_enter(self, entry: os.DirEntry[str]) -> bool:
        if not os.path.isdir(entry.path) or self._is_tool_folder(entry.name):
            return False
        real = self.resolve(entry.path + os.sep) if entry.is_symlink() else entry.path
        return (
            real is not None
            and not self.holds_project(real)
            and not any(os.path.exists(os.path.join(real, mark)) for mark in ("pyvenv.cfg", "conda-meta"))
        )

    def holds_project(self, folder: str) -> bool:
        return self._inside.startswith(os.path.join(folder, ""))

    def _is_ignored(self, path: str) -> bool:
        ignored = self._ignored_inside if path.startswith(self._inside) else self._ignored
        if (
            (path + os.sep).startswith(ignored)
            or (path + os.sep).startswith(self._own)
            or NO_DATA.search(path)
        ):
            return True
        is_in_home = path.startswith(self._home) and os.path.dirname(path) == self._home
        return is_in_home and bool(SETTINGS_IN_HOME.fullmatch(os.path.basename(path)))

    def holds_copies(self, path: str) -> bool:
        return any(own.startswith(os.path.join(path, "")) for own in self._own)


def _is_installed_or_no_path(text: str) -> bool:
    return is_library_path(text) or "__pycache__" in text or text.startswith("<") or "\0" in text
