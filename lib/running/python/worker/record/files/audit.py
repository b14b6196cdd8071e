"""Tells the journal what Python itself does to files."""

from __future__ import annotations

import builtins
import contextlib
import functools
import io
import os
import pathlib
import re
import sys
import threading
import time
from collections.abc import Iterable, Iterator
from typing import Any, Callable

from ..callers import above_hooks, caller_of
from ..import_hooks import BuiltinWrapper, listen
from .copies import size_of, stamp_of
from .journal import BEFORE_A_PROGRAM, BEFORE_THE_RUN, NAMED_TO_A_PROGRAM, Journal, files_at
from .open_files import OpenFile
from .scope import Scope

CHANGES = os.O_WRONLY | os.O_RDWR
# What these hold is made up anew at each read.
MACHINE = re.compile(r"/(proc|sys|dev)/(?!null$)")
# A call such as `os.utime` is over within this many seconds, so a later change is not its work.
INSTANT = 0.1
# A larger container holds data, and no paths.
LARGEST_SEARCHED = 200


class FileAudit:
    """Installed before any library is imported, and idle until `start`."""

    def __init__(self) -> None:
        self.journal: Journal | None = None
        self._busy = threading.local()
        self._instants: dict[str, tuple[float, int]] = {}
        self._paths_by_descriptor: dict[int, str] = {}
        self._open_files: dict[int, OpenFile] = {}
        handlers: dict[str, Callable[..., object]] = {
            "open": self._open,
            "os.rename": self._rename,
            "os.remove": self._remove,
            "shutil.rmtree": lambda journal, path, *_: self._remove(journal, path),
            "os.mkdir": lambda journal, path, _, folder: _folder(journal, "mkdir", path, folder),
            "os.rmdir": lambda journal, path, folder: _folder(journal, "rmdir", path, folder),
            "os.chmod": _mode,
            "mmap.__new__": self._map,
            "os.truncate": self._instant,
            "os.utime": lambda journal, path, *_: self._instant(journal, path),
            **dict.fromkeys(["os.symlink", "os.link"], self._link),
            **dict.fromkeys(["tempfile.mkstemp", "tempfile.mkdtemp"], _temporary),
        }
        listen({event: self.handler(handle) for event, handle in handlers.items()})
        vars(builtins)["open"] = vars(io)["open"] = BuiltinWrapper(io.open, self._opened, module="io")

    def start(self, folder: str, scope: Scope, cwd: str, expected: list[str]) -> dict[str, Any]:
        """Lists the project and copies its nearest files. Gives what cannot be protected."""
        journal = Journal(folder, scope)
        journal.note("started", "", time.time() * 1000)
        for top in (cwd, scope.root):
            journal.watch(top, deep=True)
        for path in expected:
            journal.watch_used(os.path.dirname(path))
            if not os.path.lexists(path):
                journal.found(path, None)
        journal.protect(expected, NAMED_TO_A_PROGRAM)
        rest = journal.protect([*scope.stamps], BEFORE_THE_RUN)
        self.journal = journal
        large = [path for path in rest if (size_of(scope.stamps[path]) or 0) > BEFORE_A_PROGRAM[1]]
        return {"tooLarge": large, "unlisted": scope.unlisted}

    def handler(self, handle: Callable[..., Any]) -> Callable[..., Any]:
        """Makes `handle(journal, ...)` safe to call from the user's code, and deaf to its own use of files."""

        def guarded(*arguments: Any) -> Any:
            if self.journal is None or getattr(self._busy, "now", False):
                return None
            self._busy.now = True
            try:
                self._settle_instants(self.journal)
                return handle(self.journal, *arguments)
            except Exception:
                return None  # The user's own call meets the same problem next, and reports it better.
            finally:
                self._busy.now = False

        return guarded

    def notice_paths(self, values: Iterable[object]) -> None:
        """A path that a variable holds may have gone to a library that nothing here knows."""
        self.handler(_notice_paths)(values, 2)

    @property
    def has_open_files(self) -> bool:
        return bool(self.journal and (self.journal.changed or self.journal.copies.databases))

    @contextlib.contextmanager
    def paused(self) -> Iterator[None]:
        journal, self.journal = self.journal, None
        try:
            yield
        finally:
            self.journal = journal

    def finish(self) -> None:
        for file in [*self._open_files.values()]:
            file.check()
        self.handler(Journal.let_go_of_all)()

    def _open(self, journal: Journal, path: Any, _: object, flags: int) -> None:
        if isinstance(path, int):
            return
        real = journal.scope.resolve(path) if flags & CHANGES else journal.resolve_read(path)
        if (
            not real
            and MACHINE.match(os.fsdecode(path))
            and caller_of(above_hooks(sys._getframe())).kind == "user"
        ):
            journal.consult("unseen", "the state of the machine")
        if real and not flags & CHANGES:
            journal.read(real)
        elif real and _will_open(real, flags):
            journal.change("write" if flags & (os.O_TRUNC | os.O_EXCL) else "update", real)

    def _opened(self, file: Any, _: object) -> Any:
        buffer = file.buffer if type(file) is io.TextIOWrapper else file
        if type(buffer) in (io.BufferedWriter, io.BufferedRandom):
            self.handler(self._follow_to_close)(buffer.raw)
        return file

    def _follow_to_close(self, journal: Journal, raw: io.FileIO) -> None:
        """No event tells of a file's closing. The layers above call `close` by name, also when they are collected."""
        path, descriptor = _resolve(journal, raw.name), raw.fileno()
        if path is None:
            return
        shared = functools.partial(journal.shared.add, path)
        self._open_files[descriptor] = file = OpenFile(raw, path, shared)

        def close() -> None:
            del raw.close
            file.end()
            self._open_files.pop(descriptor, None)
            self._paths_by_descriptor.pop(descriptor, None)
            journal.handles[path] -= 1
            try:
                raw.close()
            finally:
                journal.let_go(path)

        vars(raw)["close"] = close
        journal.handles[path] += 1
        self._paths_by_descriptor[descriptor] = path

    def _map(self, journal: Journal, descriptor: int, *_: object) -> None:
        """A memory map goes on writing after its file is closed."""
        journal.handles[self._paths_by_descriptor[descriptor]] += 1

    def _instant(self, journal: Journal, path: Any, size: int | None = None) -> None:
        """No event follows the call. The next one lets go of the file, if that has the `size` that it should."""
        real = _resolve(journal, path)
        if real and os.path.isfile(real):
            journal.change("touch", real)
            self._instants[real] = (time.time(), os.path.getsize(real) if size is None else size)

    def _link(self, journal: Journal, source: Any, path: Any, *folders: int) -> None:
        real = _resolve(journal, path, folders[-1], follow=False)
        if real and not os.path.lexists(real):
            journal.change("write", real)
            is_symbolic = len(folders) == 1
            journal.leave(real, f"-> {os.fsdecode(source)}" if is_symbolic else stamp_of(source))

    def _settle_instants(self, journal: Journal) -> None:
        while self._instants:
            path, (moment, size) = self._instants.popitem()
            if size_of(stamp_of(path)) == size and os.stat(path).st_ctime < moment + INSTANT:
                journal.let_go(path)
            elif not journal.handles[path]:
                journal.leave(path, "unknown")

    def _remove(self, journal: Journal, path: Any, folder: int | None = None) -> None:
        real = _resolve(journal, path, folder, follow=False)
        if real is None:
            return
        if journal.scope.holds_copies(real):
            journal.refuse(real, "the copies lie in that folder")
        for below, _, _ in () if os.path.islink(real) else os.walk(real):
            journal.note("rmdir", below)
        for file in filter(lambda file: _resolve(journal, file, follow=False), files_at(real)):
            journal.change("remove", file, in_place=False)
            journal.leave(file, None)

    def _rename(self, journal: Journal, source: Any, target: Any, *folders: int) -> None:
        old, new = (_resolve(journal, *pair, follow=False) for pair in zip((source, target), folders))
        start = old or os.path.abspath(os.fsdecode(source))
        if old == new or folders[0] not in (-1, None):
            return
        for below, _, _ in () if os.path.islink(start) or not new else os.walk(start):
            _folder(journal, "mkdir", f"{new}{below[len(start) :]}")
        for file in files_at(start):
            # What appeared unannounced is moved as it is, and nothing says that the run wrote it.
            is_unknown = bool(new) and file not in journal.changed and journal.scope.is_new(file)
            if is_unknown:
                journal.adopt(file)
            elif old:
                journal.read(file)
                # A link would not outlast another program's write under the new name.
                journal.protect([file], BEFORE_THE_RUN)
            if new:
                journal.change("write", new + file[len(start) :], in_place=False)
                if not is_unknown:
                    journal.leave(new + file[len(start) :], stamp_of(file))
        if old:
            self._remove(journal, old)


def _resolve(journal: Journal, path: Any, folder: int | None = None, follow: bool = True) -> str | None:
    """None also for a path that starts at a descriptor."""
    if isinstance(path, int) or (folder not in (-1, None) and not os.path.isabs(path)):
        return None
    return journal.scope.resolve(path, follow)


def _will_open(path: str, flags: int) -> bool:
    """A call that fails is followed by no `close`, so the run would never let go of the file."""
    if os.path.exists(path):
        return not flags & os.O_EXCL and os.access(path, os.W_OK)
    return bool(flags & os.O_CREAT) and os.path.isdir(os.path.dirname(path))


def _folder(journal: Journal, event: str, path: Any, folder: int | None = None) -> None:
    real = _resolve(journal, path, folder)
    if real and os.path.isdir(real) == (event == "rmdir"):
        journal.note(event, real)


def _mode(journal: Journal, path: Any, mode: int, folder: int | None = None) -> None:
    real = _resolve(journal, path, folder)
    if real:
        journal.note("mode", real, {"before": os.stat(real).st_mode & 0o7777, "set": mode & 0o7777})


def _temporary(journal: Journal, path: Any) -> None:
    real = os.path.realpath(os.fsdecode(path))
    if journal.scope.ignore_temporary(real):
        # A worker that has started already does not know of it.
        journal.note("temporary", real)


def _notice_paths(journal: Journal, values: Iterable[Any], depth: int) -> None:
    for value in values:
        kind = type(value)
        if kind in (list, tuple, dict) and depth and len(value) <= LARGEST_SEARCHED:
            _notice_paths(journal, [*(value.values() if kind is dict else value)], depth - 1)
        elif (kind is str and len(value) < 1000) or issubclass(kind, pathlib.PurePath):
            real = journal.scope.resolve(value) if os.access(str(value).replace("\0", ""), os.F_OK) else None
            if real and os.path.isdir(real):
                journal.watch_used(real)
            elif real:
                journal.read(real, "held")
