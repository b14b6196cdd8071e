"""Carries the observer into the fresh interpreters of multiprocessing and joblib. A forked child has it already."""

from __future__ import annotations

import io
import json
import os
import re
import sys
from typing import Any

from ..import_hooks import after_import, wrap
from .audit import FileAudit
from .journal import Journal

# Each sends a new worker a pickled dict to prepare it, and ignores the keys that it does not know.
POOLS = ("multiprocessing", "multiprocess", "loky.backend", "joblib.externals.loky.backend")
STARTS_A_WORKER = re.compile(
    rf"[^;&|]* -[cm] (import sys; )?(from )?({'|'.join(POOLS)})\.(spawn|forkserver|popen_loky_\w+)\b.*",
    re.DOTALL,
)
# It runs in the worker, where a failure would break the user's pool.
JOIN = """
import json, sys
try:
    with open(path, encoding="utf-8") as file:
        sources = json.load(file)
except OSError:
    pass
else:
    if "_nbproof" not in sys.modules:
        exec(sources["boot"], globals())
        sys.meta_path.insert(0, SourceImporter(sources))
        __import__(module, fromlist=["join"]).join(**arguments)
"""


class _Joining:
    """Starts the observer where it is unpickled."""

    def __init__(self, **names: object) -> None:
        self._names = names

    def __reduce__(self) -> tuple[object, ...]:
        return exec, (JOIN, self._names)


def watch_workers(audit: FileAudit) -> None:
    def prepare(original: Any, *arguments: Any, **options: Any) -> Any:
        return {"nbproof": audit.handler(_joining)(), **original(*arguments, **options)}

    for pool in POOLS:
        after_import(f"{pool}.spawn", lambda spawn: wrap(spawn, "get_preparation_data", prepare))


def _joining(journal: Journal) -> _Joining:
    path = os.path.join(journal.folder, "sources.json")
    if not os.path.exists(path):
        sources = next(finder.sources for finder in sys.meta_path if hasattr(finder, "sources"))
        part = f"{path}.{os.getpid()}"
        with io.BufferedWriter(io.FileIO(part, "w")) as file:
            file.write(json.dumps({name.partition(".")[2]: text for name, text in sources.items()}).encode())
        os.replace(part, path)
    journal.note_once("worker", "")
    arguments = {"folder": journal.folder, "scope": journal.scope.arguments}
    return _Joining(path=path, module=__name__, arguments=arguments)


def join(folder: str, scope: dict[str, Any]) -> None:
    """Makes this process write to the journal of the run that started it."""
    if not hasattr(sys, "addaudithook"):
        from ...audit_events import provide_audit_hooks

        provide_audit_hooks()
    from ..import_hooks import compile_project_from_source
    from ..observer import install_observer
    from .scope import Scope

    install_observer().journal = Journal(folder, Scope(**scope))
    compile_project_from_source(lambda _: None)
