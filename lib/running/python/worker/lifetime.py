"""Ties the worker, and every process that it starts, to nbproof's end of the request pipe."""

from __future__ import annotations

import atexit
import contextlib
import gc
import json
import os
import signal
import sys
import threading
from typing import BinaryIO, Callable, NoReturn

from .channel import c_library, flush_streams

INTERRUPT = b"interrupt\n"
TOUCH_AT_END = b"touch "


def guarded_requests() -> BinaryIO:
    """The requests, passed on by a watchdog that ends everything when nbproof goes. Leaves stdin empty."""
    source = os.dup(0)
    os.dup2(os.open(os.devnull, os.O_RDWR), 0)
    reader, writer = os.pipe()
    if sys.platform == "win32":

        def watch() -> None:
            # Unlike `_thread.interrupt_main`, a signal of the C library also wakes `time.sleep`.
            _relay(source, writer, lambda: c_library()["raise"](int(signal.SIGINT)))
            os.system(f"taskkill /T /F /PID {os.getpid()}")

        threading.Thread(target=watch, daemon=True).start()
    else:
        with contextlib.suppress(PermissionError):
            os.setsid()
        # A process, since a thread never runs while C code holds the GIL. Forked twice, so no cell can wait for it.
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        child = os.fork()
        if child == 0:
            if os.fork() == 0:
                _watch_group(source, reader, writer)
            os._exit(0)
        os.waitpid(child, 0)
        os.close(source)
        os.close(writer)
    return open(reader, "rb")


def _watch_group(source: int, reader: int, writer: int) -> None:
    try:
        for descriptor in (1, 2, reader):
            os.close(descriptor)
        _relay(source, writer, lambda: os.killpg(0, signal.SIGINT))
    finally:
        os.killpg(0, signal.SIGKILL)


def _relay(source: int, writer: int, interrupt: Callable[[], None]) -> None:
    requests = open(writer, "wb")  # noqa: SIM115 (it lasts as long as the process)
    marks = []
    with open(source, "rb") as lines:
        for line in lines:
            if line == INTERRUPT:
                interrupt()
            elif line.startswith(TOUCH_AT_END):
                marks.append(json.loads(line[len(TOUCH_AT_END) :]))
            else:
                requests.write(line)
                requests.flush()
    for mark in marks:
        with contextlib.suppress(OSError):
            os.utime(mark)


def leave() -> NoReturn:
    """Runs the exit handlers of pools and temporary files, and skips the slow teardown of every module."""
    for handler in reversed(getattr(threading, "_threading_atexits", [])):
        with contextlib.suppress(Exception):
            handler()
    # IPython's handler would go through every object of every library.
    gc.freeze()
    atexit._run_exitfuncs()
    flush_streams()
    os._exit(0)
