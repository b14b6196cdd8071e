"""Tells the journal which variables of the environment a run reads."""

from __future__ import annotations

import hashlib
import os
import sys
from typing import Any, Callable

from .callers import caller_of
from .files.audit import FileAudit
from .files.journal import Journal
from .import_hooks import wrap


def watch_variables(audit: FileAudit, on_read: Callable[[str, str], None]) -> None:
    set_by_the_run: set[str] = set()
    noted: set[tuple[int, str, str]] = set()

    @audit.handler
    def note(journal: Journal, name: str, value: Any, frame: Any) -> None:
        caller = caller_of(frame).kind
        if caller != "nbproof" and (id(journal), name, caller) not in noted:
            noted.add((id(journal), name, caller))
            digest = None if value is None else hashlib.sha256(os.fsencode(value)).hexdigest()
            facts = {"digest": digest, "byUser": caller == "user", "setByTheRun": name in set_by_the_run}
            journal.note("variable", name, facts)

    @audit.handler
    def note_all(journal: Journal, frame: Any) -> None:
        if caller_of(frame).kind != "nbproof":
            journal.consult("environment", "")

    def get(original: Any, environment: Any, name: Any) -> Any:
        frame, value = sys._getframe(2), None
        try:
            value = original(environment, name)
            return value
        finally:
            is_by_name = frame.f_code.co_name not in ("__iter__", "copy") and type(name) in (str, bytes)
            if is_by_name:
                note(os.fsdecode(name), value, frame)
            if is_by_name and type(value) is str:
                on_read(name, value)

    def put(original: Any, environment: Any, name: Any, value: Any) -> None:
        original(environment, name, value)
        set_by_the_run.add(os.fsdecode(name))

    def go_through(original: Any, environment: Any) -> Any:
        note_all(sys._getframe(2))
        return original(environment)

    for method, around in {"__getitem__": get, "__setitem__": put, "__iter__": go_through}.items():
        wrap(type(os.environ), method, around)  # type: ignore[arg-type]
