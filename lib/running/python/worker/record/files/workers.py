"""Carries the observer into the fresh interpreters that a run starts. A forked child has it already."""

from __future__ import annotations

import contextlib
import os
import re
import sys
import threading
from collections.abc import Mapping
from typing import Any

from ..import_hooks import after_import, wrap
from .audit import FileAudit
from .journal import Journal
from .log import Log

# Each sends a new worker a pickled dict to prepare it, and ignores the keys that it does not know.
POOLS = ("multiprocessing", "multiprocess", "loky.backend", "joblib.externals.loky.backend")
STARTS_A_WORKER = re.compile(
    rf"[^;&|]* -[cm] (import sys; )?(from )?({'|'.join(POOLS)})\.(spawn|forkserver|popen_loky_\w+)\b.*",
    re.DOTALL,
)
# A program's Python imports this as `sitecustomize`, whatever its version. It then leaves no trace on the path.
ON_START = """
import os, sys
folder = os.path.dirname(os.path.abspath(__file__))
sys.path[:] = [entry for entry in sys.path if entry != folder]
rest = [entry for entry in os.environ.pop("PYTHONPATH", "").split(os.pathsep) if entry != folder]
if rest:
    os.environ["PYTHONPATH"] = os.pathsep.join(rest)
if sys.version_info >= (3, 7):
    with open(os.path.join(folder, "join"), "rb") as file:
        exec(file.read(), {})
this = sys.modules.pop("sitecustomize")
try:
    import sitecustomize
except ImportError:
    sys.modules["sitecustomize"] = this
"""
JOIN = """
import sys
if "_nbproof" not in sys.modules:
    exec(SOURCES["boot"], globals())
    sys.meta_path.insert(0, SourceImporter(SOURCES))
    __import__(MODULE, fromlist=["join"]).join(**ARGUMENTS)
"""


class _Joining:
    """Starts the observer where it is unpickled."""

    def __init__(self, folder: str) -> None:
        self._path = os.path.join(folder, "join")

    def __reduce__(self) -> tuple[object, ...]:
        return exec, (f"with open({self._path!r}, 'rb') as file: exec(file.read(), {{}})", {})


def watch_workers(audit: FileAudit) -> None:
    @audit.handler
    def joining(journal: Journal) -> _Joining:
        journal.note_once("worker", "")
        return _Joining(_start_up_folder(journal))

    def prepare(original: Any, *arguments: Any, **options: Any) -> Any:
        return {"nbproof": joining(), **original(*arguments, **options)}

    for pool in POOLS:
        after_import(f"{pool}.spawn", lambda spawn: wrap(spawn, "get_preparation_data", prepare))


def python_path(journal: Journal, environment: Mapping[str, str] | None) -> str:
    """The PYTHONPATH under which any Python that a program starts is observed."""
    given = (os.environ if environment is None else environment).get("PYTHONPATH")
    return os.pathsep.join(filter(None, [_start_up_folder(journal), given]))


def _start_up_folder(journal: Journal) -> str:
    folder = os.path.join(journal.folder, "start-up")
    if not os.path.exists(folder):
        sources = next(finder.sources for finder in sys.meta_path if hasattr(finder, "sources"))
        constants = {
            "SOURCES": {name.partition(".")[2]: text for name, text in sources.items()},
            "MODULE": __name__,
            "ARGUMENTS": {
                "folder": journal.folder,
                "scope": journal.scope.arguments,
                "is_log": isinstance(journal, Log),
            },
        }
        join = "".join(f"{name} = {value!r}\n" for name, value in constants.items()) + JOIN
        # Forked children may get here at the same time.
        part = f"{folder}.{os.getpid()}.{threading.get_ident()}"
        os.mkdir(part)
        for name, text in {"join": join, "sitecustomize.py": ON_START}.items():
            with open(os.path.join(part, name), "w", encoding="utf-8") as file:
                file.write(text)
        with contextlib.suppress(OSError):
            os.rename(part, folder)
    return folder


def join(folder: str, scope: dict[str, Any], is_log: bool) -> None:
    """Makes this process write to the journal of the run that started it."""
    if not hasattr(sys, "addaudithook"):
        from ...audit_events import provide_audit_hooks

        provide_audit_hooks()
    from ..effects import watch_effects
    from ..import_hooks import compile_project_from_source
    from ..observer import install_observer
    from .scope import Scope

    journal = install_observer().journal = (Log if is_log else Journal)(folder, Scope(**scope))
    watch_effects(lambda what: journal.note_once("effect", what), lambda: journal.note_once("connected", ""))
    compile_project_from_source()
