"""A kernel's standard streams. They hold nothing back for long, so a crash keeps its last words."""

from __future__ import annotations

import io
import os
import time

from .channel import Channel

BURST_WRITES = 200
BURST_SECONDS = 0.1


class _Stream(io.TextIOWrapper):
    """Reports the user's flushes, which in Jupyter decide the order of stdout and stderr."""

    # Sending flushes every stream, which is not the user's doing.
    _is_sending = False

    def __init__(self, channel: Channel, descriptor: int) -> None:
        binary = io.BufferedWriter(io.FileIO(descriptor, "w", closefd=False))
        super().__init__(binary, "utf-8", "backslashreplace", newline="\n", line_buffering=True)
        self._channel = channel
        self._pid = os.getpid()
        self._name = "stdout" if descriptor == 1 else "stderr"
        self._has_written = False

    def flush(self) -> None:
        super().flush()
        if self._has_written and not _Stream._is_sending:
            self._has_written = False
            self._send("flush")

    def _send(self, kind: str, **content: str) -> None:
        try:
            _Stream._is_sending = True
            self._channel.send({"type": kind, "content": {"name": self._name, **content}})
        finally:
            _Stream._is_sending = False


class EagerStdout(_Stream):
    """Shows an unfinished line at once, except in a flood, where that would cost most of the time."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel, 1)
        self._burst_ends = 0.0
        self._writes = 0

    def write(self, text: str) -> int:
        written = super().write(text)
        self._has_written = True
        now = time.monotonic()
        if now > self._burst_ends:
            self._burst_ends, self._writes = now + BURST_SECONDS, 0
        self._writes += 1
        # The workers of a pool would tear each other's lines.
        if self._writes < BURST_WRITES and os.getpid() == self._pid:
            io.TextIOWrapper.flush(self)
        return written


class OrderedStderr(_Stream):
    """Goes through the channel, since a pipe of its own would lose its order with everything else."""

    def __init__(self, channel: Channel) -> None:
        super().__init__(channel, 2)

    def write(self, text: str) -> int:
        if os.getpid() != self._pid or not isinstance(text, str):
            return super().write(text)
        self._send("stream", text=text)
        self._has_written = True
        return len(text)
