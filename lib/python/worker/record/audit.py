"""Notes each file that Python touches, and keeps a copy of one before it is first changed."""

from __future__ import annotations

import contextlib
import hashlib
import importlib
import json
import os
import re
import shutil
import sys
import threading
from typing import Any

from ..values.objects import is_library_path
from .import_hooks import wrap

LARGEST_COPIED = 4 << 30
CHANGES = os.O_WRONLY | os.O_RDWR
# Asked about the machine by numpy, joblib and matplotlib.
HARMLESS_COMMAND = re.compile(
    r"(\S*[/\\])?(uname|lscpu|fc-list|sysctl|ldconfig)( [^;&|<>`$\n]*)?"
    r"|[^;&|]* -c from [\w.]+\.resource_tracker import main;.*"
)


class FileAudit:
    """Appends `[how, path]` lines to `<folder>/journal`, which outlasts a crash and which forked children share."""

    def __init__(self, folder: str, project: str, ignored: list[str]) -> None:
        self._backups = os.path.join(folder, "backups")
        self._journal = os.open(os.path.join(folder, "journal"), os.O_WRONLY | os.O_CREAT | os.O_APPEND)
        self._project = project + os.sep
        self._own = (os.path.dirname(folder) + os.sep,)
        self._ignored = (*ignored, sys.prefix + os.sep, sys.base_prefix + os.sep)
        self._noted: set[tuple[str, str]] = set()
        self._changed: set[str] = set()
        self._busy = threading.local()
        self._handlers = {
            "open": self._open,
            "os.rename": self._rename,
            "os.remove": lambda path, folder: self._change("remove", path, folder),
            "os.truncate": lambda path, _: self._change("update", path),
            "os.mkdir": lambda path, _, folder: self._folder("mkdir", path, folder),
            "os.rmdir": lambda path, folder: self._folder("rmdir", path, folder),
            **dict.fromkeys(["os.symlink", "os.link"], lambda _, path, *__: self._change("write", path)),
            "shutil.rmtree": lambda path, *_: self._remove_tree(path),
            "sqlite3.connect": self._database,
            **dict.fromkeys(["tempfile.mkstemp", "tempfile.mkdtemp"], self._temporary),
            **dict.fromkeys(
                [
                    "subprocess.Popen",
                    "os.system",
                    "os.posix_spawn",
                    "os.spawn",
                    "os.forkpty",
                    "_winapi.CreateProcess",
                ],
                self._spawn,
            ),
        }
        if sys.platform != "win32":
            # joblib and multiprocessing start their fresh interpreters with this, which raises no event.
            wrap(importlib.import_module("_posixsubprocess"), "fork_exec", self._fork_exec)
        # A function, since Python looks up an attribute of the hook on every event, and a method is slower at that.
        handlers, handle = self._handlers, self._handle
        sys.addaudithook(
            lambda event, arguments: handle(handlers[event], arguments) if event in handlers else None
        )

    @property
    def saw_changes(self) -> bool:
        return bool(self._changed)

    def _handle(self, handler: Any, arguments: tuple[Any, ...]) -> None:
        if getattr(self._busy, "now", False):
            return
        self._busy.now = True
        try:
            handler(*arguments)
        except Exception:
            pass  # The user's own call meets the same problem next, and reports it better.
        finally:
            self._busy.now = False

    def _resolve(self, path: Any, folder: int | None = -1, follow: bool = True) -> str | None:
        """None for what is not the user's: libraries, caches, devices."""
        if isinstance(path, int) or (folder not in (-1, None) and not os.path.isabs(path)):
            return None
        text = os.fsdecode(path)
        if is_library_path(text) or "__pycache__" in text or text.startswith(("<", *self._own)):
            return None
        parent, name = os.path.split(text)
        real: str = os.path.realpath(text) if follow else os.path.join(os.path.realpath(parent), name)
        shut_out = [prefix for prefix in self._ignored if real.startswith(prefix)]
        return (
            None
            if any(
                not (real.startswith(self._project) and self._project.startswith(prefix))
                for prefix in shut_out
            )
            else real
        )

    def _note(self, how: str, path: str) -> None:
        if (how, path) not in self._noted:
            self._noted.add((how, path))
            os.write(self._journal, json.dumps([how, path]).encode() + b"\n")

    def _open(self, path: Any, _: object, flags: int) -> None:
        if flags & CHANGES:
            self._change("write" if flags & (os.O_TRUNC | os.O_EXCL) else "update", path)
        elif (real := self._resolve(path)) and os.path.isfile(real):
            self._note("read", real)

    def _change(self, how: str, path: Any, folder: int | None = -1) -> None:
        real = self._resolve(path, folder, follow=how != "remove")
        if real is None or (os.path.lexists(real) and not os.path.isfile(real)):
            return
        if real not in self._changed:
            self._changed.add(real)
            if os.path.lexists(real):
                self._keep_copy(real)
            self._note("existed" if os.path.lexists(real) else "absent", real)
        self._note(how, real)

    def _keep_copy(self, path: str) -> None:
        copy = os.path.join(self._backups, hashlib.sha256(path.encode("utf-8", "replace")).hexdigest())
        if not os.path.lexists(copy) and os.path.getsize(path) <= LARGEST_COPIED:
            with contextlib.suppress(OSError):
                shutil.copy2(path, copy + ".part", follow_symlinks=False)
                os.rename(copy + ".part", copy)

    def _rename(self, source: Any, target: Any, source_folder: int, target_folder: int) -> None:
        if os.path.isdir(source):
            self._remove_tree(source)
            for folder, _, names in os.walk(source):
                moved = os.path.normpath(os.path.join(target, os.path.relpath(folder, source)))
                self._folder("mkdir", moved)
                for name in names:
                    self._change("write", os.path.join(moved, name))
        else:
            self._open(source, None, os.O_RDONLY)
            self._change("remove", source, source_folder)
            self._change("write", target, target_folder)

    def _remove_tree(self, path: Any) -> None:
        for folder, _, names in os.walk(path) if self._resolve(path) else []:
            self._folder("rmdir", folder)
            for name in names:
                self._change("remove", os.path.join(folder, name))

    def _folder(self, how: str, path: Any, folder: int | None = -1) -> None:
        real = self._resolve(path, folder)
        if real and os.path.isdir(real) == (how == "rmdir"):
            self._note(how, real)

    def _database(self, name: Any) -> None:
        text = os.fsdecode(name)
        path = re.sub(r"^file:(//(?=/))?|\?.*", "", text) if text.startswith("file:") else text
        if path not in ("", ":memory:") and "mode=memory" not in text:
            self._open(path, None, os.O_RDONLY)
            for ending in () if "mode=ro" in text else ("", "-wal", "-shm", "-journal"):
                self._change("update", path + ending)

    def _temporary(self, path: Any) -> None:
        real = os.path.realpath(os.fsdecode(path))
        if not real.startswith(self._project):
            self._ignored = (*self._ignored, real)

    def _fork_exec(self, start: Any, *arguments: Any) -> Any:
        self._spawn(arguments[0])
        return start(*arguments)

    def _spawn(self, *command: object) -> None:
        words = next((part for part in command[:2] if isinstance(part, (list, tuple))), command[:1])
        line = " ".join(os.fsdecode(word) if isinstance(word, bytes) else str(word) for word in words)
        if not HARMLESS_COMMAND.fullmatch(line):
            self._note("spawn", "")
