"""Notices when another program writes to a file that the run has open, so that its bytes are not taken for the run's."""

from __future__ import annotations

import contextlib
import io
import os
from typing import Any, Callable


class OpenFile:
    def __init__(self, raw: io.FileIO, path: str, on_other_writer: Callable[[], object]) -> None:
        self._raw, self._path, self._on_other_writer = raw, path, on_other_writer
        self._descriptor = raw.fileno()
        # Two programs can share a file only by appending to it or updating it.
        self._is_followed = "a" in raw.mode or "+" in raw.mode
        self._as_left = self._state()
        if self._is_followed:
            vars(raw)["write"] = self._write

    def check(self) -> None:
        with contextlib.suppress(OSError):
            is_replaced = os.stat(self._path).st_ino != os.fstat(self._descriptor).st_ino
            if is_replaced or (self._is_followed and self._state() != self._as_left):
                self._on_other_writer()

    def end(self) -> None:
        self.check()
        vars(self._raw).pop("write", None)

    def _write(self, data: Any) -> int | None:
        if self._state() != self._as_left:
            self._on_other_writer()
        written = io.FileIO.write(self._raw, data)
        self._as_left = self._state()
        return written

    def _state(self) -> tuple[int, int]:
        now = os.fstat(self._descriptor)
        return now.st_size, now.st_mtime_ns
