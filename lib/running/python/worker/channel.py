"""Messages to nbproof. They share the stdout pipe with what cells print, which keeps the two in order."""

from __future__ import annotations

import contextlib
import functools
import json
import os
import sys
import threading
from typing import Any

# With its frame, a piece stays within the 512 bytes that every system writes to a pipe in one go.
PIECE = 440


class Channel:
    def __init__(self, tag: str) -> None:
        self._tag = tag.encode()
        # Copies, since a cell may close or redirect the originals.
        self._out, self._err = os.dup(1), os.dup(2)
        self._lock = threading.RLock()
        self._pid = os.getpid()

    def send(self, message: dict[str, object]) -> None:
        # A forked child's pieces would mix with ours.
        if os.getpid() != self._pid:
            return
        flush_streams()
        text = json.dumps(message, separators=(",", ":"), allow_nan=False).encode()
        with self._lock:
            for start in range(0, len(text), PIECE):
                # Two marks: whether the piece is the first, so that an interrupted message is dropped, and the last.
                marks = (b"+" if start else b"^") + (b"+" if start + PIECE < len(text) else b"$")
                os.write(self._out, self._tag + marks + text[start : start + PIECE] + b"\n")

    def end_request(self, message: dict[str, object]) -> None:
        """Replies once all that the request printed, from C too, is in the pipes."""
        flush_streams()
        _flush_c_streams()
        os.write(self._err, self._tag + b"^${}\n")
        self.send(message)


def flush_streams() -> None:
    for stream in (sys.stdout, sys.stderr, sys.__stdout__, sys.__stderr__):
        with contextlib.suppress(Exception):
            stream.flush()  # type: ignore[union-attr]


def _flush_c_streams() -> None:
    with contextlib.suppress(Exception):
        c_library().fflush(None)


@functools.lru_cache(None)
def c_library() -> Any:
    import ctypes

    return ctypes.CDLL("ucrtbase" if os.name == "nt" else None)
