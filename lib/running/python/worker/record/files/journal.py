"""The record of what a run does to files. nbproof undoes the run from it, also after a kill.

A file is the run's own from the moment that the run announces a write until it lets go of the file. The journal
then notes the stamp that the run left. Any other stamp is another program's work, and is copied before it is lost.
"""

from __future__ import annotations

import collections
import contextlib
import itertools
import json
import math
import os
import time
from collections.abc import Container, Iterable, Iterator
from typing import NoReturn

from .copies import Copies, size_of, stamp_of
from .scope import Scope

# How many files, and how many bytes, are copied in case something writes them unannounced.
BEFORE_THE_RUN = (500, 32 << 20)
BEFORE_A_PROGRAM = (2000, 256 << 20)
NAMED_TO_A_PROGRAM = (2000, 1 << 30)
QUICK_SWEEP_SECONDS = 0.05


class CannotKeep(BaseException):
    """A copy failed, so the write must not happen. It is no `Exception`, which the user's code might catch."""

    def __init__(self, path: str, reason: str | None) -> None:
        super().__init__(f"nbproof could not keep a copy of {path}: {reason}")
        self.path, self.reason = path, reason


class Journal:
    """Appends `[event, path, detail]` lines to a file that forked children share. Paths are real and the user's."""

    def __init__(self, folder: str, scope: Scope) -> None:
        self.folder, self.scope, self.copies = folder, scope, Copies(os.path.join(folder, "copies"))
        flags = os.O_WRONLY | os.O_CREAT | os.O_APPEND | getattr(os, "O_BINARY", 0)
        self._file = os.open(os.path.join(folder, "journal"), flags)
        self._noted: set[tuple[str, str]] = set()
        #: By path, the stamp that needs no further copy: it has one, or the run left it.
        self._covered: dict[str, str | None] = {}
        #: Announced, and not yet let go of.
        self._writing: set[str] = set()
        self._new: set[str] = set()
        self.changed: set[str] = set()
        #: Those that other programs write too, which the run never lets go of.
        self.shared: set[str] = set()
        #: How many of Python's file objects write to each.
        self.handles: collections.Counter[str] = collections.Counter()
        self._next_sweep = 0.0
        #: When the last window closed. What appeared before that may be the work of a program of the run.
        self._quiet_since = 0.0
        self._can_clone = True
        self._windows = itertools.count()

    def note(self, event: str, path: str = "", detail: object = None) -> None:
        line = json.dumps([event, path, detail]).encode() + b"\n"
        try:
            while line:
                line = line[os.write(self._file, line) :]
        except OSError as error:
            raise CannotKeep(path, error.strerror) from None

    def note_once(self, event: str, path: str) -> None:
        if (event, path) not in self._noted:
            self._noted.add((event, path))
            self.note(event, path)

    def consult(self, how: str, subject: str) -> None:
        """Notes something that the run has learned. `Lookup` in nbproof lists the ways."""
        if (how, subject) not in self._noted:
            self._noted.add((how, subject))
            self.note("consulted", subject, how)

    def resolve_read(self, given: str) -> str | None:
        """The real path of a file that is about to be read, if it is the user's. Notes what that path leaves out."""
        real, spelled = self.scope.resolve(given), self.scope.locate(given)
        if spelled and spelled != real:
            # A link on the way may lead elsewhere next time.
            self.consult("exists" if real else "elsewhere", spelled)
        return real

    def found(self, path: str, stamp: str | None, copy: str | None = None) -> None:
        """Notes a state of a file that the run did not make."""
        self._covered[path] = stamp
        version: dict[str, object] = {"stamp": stamp, "copy": copy}
        with contextlib.suppress(OSError):
            now = os.lstat(path)
            version.update(inode=now.st_ino, names=now.st_nlink - self.copies.is_linked(now))
        self.note("found", path, version)

    def watch(self, folder: str, deep: bool = False) -> None:
        """Lists a folder, so that nbproof finds what changes there unannounced."""
        for listed, stamps in self.scope.listings(folder, deep):
            self.note("listed", listed, stamps)

    def watch_used(self, folder: str, deep: bool = False) -> None:
        if self.scope.is_worth_listing(folder):
            self.watch(folder, deep and not self.scope.holds_project(folder))

    def read(self, path: str, event: str = "read") -> None:
        if (event, path) in self._noted:
            return
        if not os.path.exists(path):
            self.note_once("missed", path)
        elif os.path.isfile(path):
            self.note_once(event, path)
            if not path.endswith(".py"):
                self.watch_used(os.path.dirname(path))

    def change(self, how: str, path: str, in_place: bool = True) -> None:
        """Announces a `write` from scratch, an `update`, a `touch` or a `remove`."""
        stamp = stamp_of(path)
        if stamp is None and os.path.lexists(path):
            return
        if path not in self.changed:
            self.watch_used(os.path.dirname(path))
            if stamp is None:
                self._new.add(path)
        with self._stopping_if_it_fails(path):
            if in_place and size_of(stamp) is not None:
                self.copies.unshare(path)
            # Another program may write again while the copy is made.
            for _ in range(0 if path in self._writing else 3):
                self._keep(path, may_link=not in_place)
        self._announce(how, path)

    def claim(self, path: str, old_folders: Container[str] = ()) -> None:
        """The run has just made whatever is at or below `path` and was not announced."""
        for folder, _, _ in () if os.path.islink(path) else os.walk(path):
            if folder not in old_folders:
                self.note("mkdir", folder)
        for file in files_at(path):
            if file not in self.changed:
                self.found(file, None)
                self._announce("write", file)
                self.let_go(file)

    def adopt(self, path: str) -> None:
        """The run moves away a file that appeared unannounced. Its bytes live on, so they need no copy."""
        self._covered[path] = stamp_of(path)

    def is_writing(self, path: str) -> bool:
        return path in self._writing

    def let_go(self, path: str) -> None:
        if path in self._writing and not self.handles[path] and path not in self.shared:
            self.leave(path, stamp_of(path))

    def leave(self, path: str, stamp: str | None) -> None:
        if path in self.changed:
            self._writing.discard(path)
            self._covered[path] = stamp
            self.note("left", path, stamp)

    def let_go_of_all(self) -> None:
        """At the end of the run. Another program may have written meanwhile to a file that was there before."""
        for path in self._writing - self.shared:
            if self.handles[path] or path in self._new or path in self.copies.databases:
                self.leave(path, stamp_of(path))

    def open_window(self) -> str:
        """Starts a time in which the run may write unannounced."""
        window = f"{os.getpid()}-{next(self._windows)}"
        self._quiet_since = math.inf
        self.note("opened", window, time.time() * 1000)
        return window

    def close_window(self, window: str) -> None:
        self._quiet_since = time.time()
        self.note("closed", window, time.time() * 1000)

    def protect(self, paths: Iterable[str], budget: tuple[int, int], links_rest: bool = False) -> list[str]:
        """Copies files as far as the budget goes, and gives those that it did not."""
        (files_left, bytes_left), rest = budget, []
        for path in paths:
            if path in self._writing or (path in self._covered and self._covered[path] == stamp_of(path)):
                continue
            stamp = stamp_of(path) if files_left > 0 or links_rest else self.scope.stamps.get(path)
            size = size_of(stamp)
            if size is None:
                continue
            if files_left <= 0 and not links_rest:
                rest.append(path)
                continue
            copy = None
            with self._stopping_if_it_fails(path), contextlib.suppress(PermissionError, FileNotFoundError):
                if files_left > 0 and size <= bytes_left:
                    copy, bytes_left = self.copies.copy(path), bytes_left - size
                elif self._can_clone:
                    copy = self.copies.clone(path)
                    self._can_clone = copy is not None
                files_left -= copy is not None
                if copy is None:
                    rest.append(path)
                    copy = self.copies.link(path) if links_rest else None
            if copy:
                self.found(path, stamp, copy)
        return rest

    def protect_all(self, first: list[str]) -> None:
        """Before a program starts, since nothing tells what it will write or remove. The `first` files go first."""
        self.note_once("spawn", "")
        started = time.monotonic()
        if started >= self._next_sweep:
            paths = [*first, *self.scope.stamps, *self.scope.appeared(since=self._quiet_since)]
            self.protect(dict.fromkeys(paths), BEFORE_A_PROGRAM, links_rest=True)
            seconds = time.monotonic() - started
            # In a large project, a loop of programs spends at most a tenth of its time here.
            self._next_sweep = started + 10 * seconds if seconds > QUICK_SWEEP_SECONDS else 0

    def refuse(self, path: str, reason: str | None) -> NoReturn:
        """Stops the run before a change that could not be undone."""
        self.note("failed", path, reason)
        raise CannotKeep(path, reason) from None

    def _announce(self, how: str, path: str) -> None:
        self.changed.add(path)
        self._writing.add(path)
        self.note(how, path)

    def _keep(self, path: str, may_link: bool) -> None:
        stamp = stamp_of(path)
        if path not in self._covered or self._covered[path] != stamp:
            copy = None
            if size_of(stamp) is not None:
                copy = (self.copies.link(path) if may_link else None) or self.copies.copy(path)
            self.found(path, stamp, copy)

    @contextlib.contextmanager
    def _stopping_if_it_fails(self, path: str) -> Iterator[None]:
        try:
            yield
        except OSError as error:
            if os.path.lexists(path):
                self.refuse(path, error.strerror)


def files_at(path: str) -> list[str]:
    """The file at `path`, or every file and link below it."""
    if os.path.islink(path) or not os.path.isdir(path):
        return [path] if os.path.lexists(path) else []
    return [file for name in sorted(os.listdir(path)) for file in files_at(os.path.join(path, name))]
