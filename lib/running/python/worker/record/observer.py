"""The one observer of what code consults and changes: files, listings, stats and variables of the environment."""

from __future__ import annotations

from typing import Callable

from .files.audit import FileAudit
from .files.databases import watch_databases
from .files.lookups import watch_lookups
from .files.native import watch_native_libraries
from .files.programs import watch_programs
from .files.workers import watch_workers
from .variables import watch_variables


def install_observer(on_variable: Callable[[str, str], None] = lambda *_: None) -> FileAudit:
    """Call before any library is imported. `on_variable` gets each variable that is asked for by name."""
    audit = FileAudit()
    watch_programs(audit)
    watch_workers(audit)
    watch_native_libraries(audit)
    watch_databases(audit)
    watch_lookups(audit)
    watch_variables(audit, on_variable)
    return audit
