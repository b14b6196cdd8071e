"""Answers nbproof's requests, one at a time, with the methods of a module's `Service`."""

from __future__ import annotations

import contextlib
import importlib
import json
import os
import signal
import sys
from collections.abc import Iterator

from .channel import Channel
from .lifetime import guarded_requests, leave


def serve(module: str, tag: str) -> None:
    requests = guarded_requests()
    channel = Channel(tag)
    signal.signal(signal.SIGINT, _ignore)
    for stream in (sys.stdout, sys.stderr):
        stream.reconfigure(encoding="utf-8", errors="backslashreplace", line_buffering=True)  # type: ignore[union-attr]
    sys.argv[:] = [""]
    if not hasattr(sys, "addaudithook"):
        from .audit_events import provide_audit_hooks

        provide_audit_hooks()
    service = importlib.import_module(f"{__package__}.{module}").Service(channel)
    pid = os.getpid()
    channel.end_request({"reply": None})
    for line in requests:
        method, arguments = json.loads(line)
        if method == "leave":
            break
        try:
            reply = {"reply": getattr(service, method)(**arguments)}
        except BaseException:
            import traceback

            reply = {"bug": traceback.format_exc()}
        # A cell that forks comes back here twice.
        if os.getpid() != pid:
            os._exit(0)
        channel.end_request(reply)
    leave()


@contextlib.contextmanager
def interruptible() -> Iterator[None]:
    """An interrupt stops the user's code, and never the worker's."""
    signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        yield
    finally:
        signal.signal(signal.SIGINT, _ignore)


def _ignore(*_: object) -> None:
    """Unlike SIG_IGN, child processes do not inherit this."""
