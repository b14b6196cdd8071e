"""Sees the statements that a run sends to a database server, also where the driver connects in native code."""

from __future__ import annotations

import contextlib
import re
from importlib.machinery import ExtensionFileLoader
from typing import Any, Callable

from .import_hooks import after_import, wrap, wrap_methods

# Those that are one native module are found by their `apilevel`.
DRIVERS = (
    "psycopg2",
    "psycopg",
    "pg8000",
    "pymysql",
    "MySQLdb",
    "mysql.connector",
    "mariadb",
    "pymssql",
    "oracledb",
    "snowflake.connector",
    "databricks.sql",
    "redshift_connector",
    "trino.dbapi",
    "pyathena",
    "vertica_python",
)
SENDS_SQL = ("execute", "executemany", "copy", "copy_expert")
TEXT_OR_COMMENT = re.compile(r"""(?s)'(?:[^'\\]|\\.)*'|"[^"]*"|`[^`]*`|\$\$.*?\$\$|--[^\n]*|/\*.*?\*/""")
# How the statements start that change nothing, or only the session.
HARMLESS_STATEMENT = re.compile(
    r"(?is)[\s(]*(\Z|(select|with|values|table|show|desc|describe|explain|list|help|pragma|set|reset|use|discard"
    r"|begin|start|commit|rollback|end|savepoint|release|declare|fetch|close|prepare|deallocate"
    r"|alter\s+session|create\s+(temp|temporary)|copy\b.*\bto\s+stdout)\b)"
)
# A write can also follow such a start, as in `with old as (select 1) delete from t`.
INNER_WRITE = re.compile(
    r"(?i)(?:[()\n]|\bbegin|\banalyze)\s*(insert|update|delete|merge|create(?!\s+temp)|drop|alter|truncate)\s+\w"
)


def may_write(sql: str) -> bool:
    """Whether any of the statements is not known to be harmless. A stored procedure may do anything."""
    bare = TEXT_OR_COMMENT.sub(lambda found: " " if found[0][0] in "-/" else "x", sql)
    return not all(map(HARMLESS_STATEMENT.match, bare.split(";"))) or bool(INNER_WRITE.search(bare))


def watch_drivers(on_connect: Callable[[], None], on_statement: Callable[[str, str], None]) -> None:
    """`on_statement` gets the driver's name and the SQL."""

    def watch(driver: Any) -> None:
        watched: set[type] = set()

        def send(original: Any, sender: Any, *arguments: Any, **options: Any) -> Any:
            with contextlib.suppress(Exception):
                sql = [*arguments, *options.values()][0]
                sql = sql.as_string(sender) if hasattr(sql, "as_string") else sql
                on_statement(driver.__name__, sql.decode("latin-1") if isinstance(sql, bytes) else str(sql))
            return original(sender, *arguments, **options)

        def make(original: Any, *arguments: Any, **options: Any) -> Any:
            """Only the connections and cursors that a driver gives show their classes."""
            on_connect()
            made = original(*arguments, **options)
            for kind in set(type(made).__mro__) - watched:
                watched.add(kind)
                wrap_methods(kind, {"cursor": make, **dict.fromkeys(SENDS_SQL, send)})
            return made

        if hasattr(driver, "connect"):
            wrap(driver, "connect", make)

    def load_native(original: Any, loader: Any, module: Any) -> None:
        original(loader, module)
        if "apilevel" in vars(module) and "." not in module.__name__ and not module.__name__.startswith("_"):
            watch(module)

    for name in DRIVERS:
        after_import(name, watch)
    wrap(ExtensionFileLoader, "exec_module", load_native)
