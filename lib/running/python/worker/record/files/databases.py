"""Tells the journal when a run writes to an SQLite or DuckDB file. To connect to one is only a read."""

from __future__ import annotations

import contextlib
import functools
import itertools
import os
import re
import sys
from typing import Any
from urllib.parse import unquote

from ..import_hooks import after_import, listen, wrap, wrap_methods
from .audit import FileAudit
from .journal import Journal
from .native import begin_write, note_read, wrap_matching

# Of the actions that SQLite asks an authorizer about, these change nothing.
SQLITE_READS = {19, 20, 21, 22, 25, 31, 32, 33}
SQLITE_UPDATE, SQLITE_ATTACH = 23, 24
SQLITE_STORED_PRAGMAS = ("journal_mode", "user_version", "application_id", "auto_vacuum")
SQL_PATH = re.compile(r"""(?i)(?:\b(to|attach)\s+(?:database\s+)?(?:if not exists\s+)?)?(['"])(.*?)\2""")
SQL_WRITE = re.compile(
    r"(?i)(^|[;)])\s*(insert|update|delete|merge|create(?! temp)|drop|alter|truncate|copy \w+ from)\b"
)
MOST_SQL_STRINGS = 200


def watch_databases(audit: FileAudit) -> None:
    after_import("sqlite3", functools.partial(_hook_sqlite, audit))
    after_import("duckdb", functools.partial(_hook_duckdb, audit))


def _open_database(journal: Journal, name: Any) -> str | None:
    text = os.fsdecode(name)
    path = unquote(re.sub(r"^file:(//(?=/))?|\?.*", "", text)) if text.startswith("file:") else text
    is_file = path and not path.startswith(":") and "mode=memory" not in text
    real = journal.resolve_read(os.path.expanduser(path)) if is_file else None
    if real:
        journal.copies.databases.add(real)
        journal.read(real)
        # What another program has committed may still be in the log.
        for log in ("-wal", ".wal"):
            journal.consult("log", real + log)
        if not os.path.exists(real):
            journal.change("update", real)
    return real


def _write_databases(journal: Journal, paths: list[str | None], is_sqlite: bool = False) -> None:
    """DuckDB locks other programs out of its file. SQLite lets them write too."""
    side_files = ("-wal", "-shm", "-journal") if is_sqlite else (".wal",)
    for path in filter(None, paths):
        for file in (path + ending for ending in ("", *side_files)):
            journal.shared.update([file] if is_sqlite else [])
            if not journal.is_writing(file):
                journal.copies.databases.add(file)
                journal.change("update", file)


def _hook_sqlite(audit: FileAudit, sqlite3: Any) -> None:
    """SQLite asks the authorizer about each statement before it runs. A backup and a blob go past it."""
    open_database, write = audit.handler(_open_database), audit.handler(_write_databases)
    set_authorizer = sqlite3.Connection.set_authorizer

    def watch(connection: Any, paths: list[str | None], theirs: Any = None) -> None:
        def authorize(
            action: int, subject: str | None, value: object, schema: str | None, cause: object
        ) -> Any:
            # A virtual table that is only read shows as an update of the schema.
            is_read = action in SQLITE_READS or (action, subject) == (SQLITE_UPDATE, "sqlite_master")
            if action == SQLITE_ATTACH:
                paths.append(open_database(subject))
            elif schema != "temp" and (not is_read or (subject in SQLITE_STORED_PRAGMAS and value)):
                write(paths[:1] if schema == "main" else paths, True)
            return theirs(action, subject, value, schema, cause) if theirs else 0

        set_authorizer(connection, authorize)

    def files_of(connection: Any) -> list[str | None]:
        with contextlib.suppress(Exception):
            rows = sqlite3.Cursor(connection).execute("pragma database_list").fetchall()
            return [open_database(file) for _, _, file in rows]
        return []

    def connect(original: Any, database: Any, *rest: Any, **options: Any) -> Any:
        paths = [open_database(database)]
        connection = original(database, *rest, **options)
        watch(connection, paths)
        return connection

    def backup(original: Any, source: Any, target: Any, *rest: Any, **options: Any) -> Any:
        write(files_of(target)[:1], True)
        return original(source, target, *rest, **options)

    def open_blob(original: Any, connection: Any, *rest: Any, **options: Any) -> Any:
        if not options.get("readonly"):
            write(files_of(connection), True)
        return original(connection, *rest, **options)

    def share_authorizer(_: Any, connection: Any, authorizer_callback: Any) -> None:
        watch(connection, files_of(connection), authorizer_callback)

    for module in (sqlite3, sqlite3.dbapi2):
        wrap(module, "connect", connect)
    methods: dict[str, Any] = {"backup": backup, "blobopen": open_blob, "set_authorizer": share_authorizer}
    wrap_methods(sqlite3.Connection, methods)
    # A connection can also be made from its class.
    listen({"sqlite3.connect": open_database})


def _hook_duckdb(audit: FileAudit, duckdb: Any) -> None:
    databases: list[str | None] = []

    def begin(journal: Journal, sql: str) -> list[Any]:
        ends = []
        for found in itertools.islice(SQL_PATH.finditer(sql), MOST_SQL_STRINGS):
            verb, path = (found[1] or "").lower(), os.path.expanduser(found[3])
            if verb == "attach":
                databases.append(_open_database(journal, path))
            elif verb == "to" and re.search(r"(?i)\bcopy\b", sql):
                ends.append(begin_write(journal, "write", path))
            elif re.search(r"[\w*]\.\w", path):
                note_read(journal, path)
        if SQL_WRITE.search(sql):
            _write_databases(journal, databases)
        return ends

    def run(original: Any, *arguments: Any, **options: Any) -> Any:
        texts = [text for text in (*arguments, options.get("query")) if isinstance(text, str)]
        ends = audit.handler(begin)("".join(texts[:1]))
        # DuckDB looks for the tables of a query among its caller's variables.
        caller = sys._getframe(2)
        call = functools.partial(original, *arguments, **options)
        try:
            return eval("__call__()", caller.f_globals, {**caller.f_locals, "__call__": call})
        finally:
            audit.handler(lambda _: [ended() for ended in filter(None, ends or [])])()

    def connect(original: Any, *arguments: Any, **options: Any) -> Any:
        databases.append(audit.handler(_open_database)([*arguments, options.get("database")][0]))
        connection = original(*arguments, **options)
        if databases[-1]:
            audit.handler(read_views)(connection)
        return connection

    def read_views(journal: Journal, connection: Any) -> None:
        """A stored view may read files that no query of the run names."""
        with connection.cursor() as cursor:
            for (sql,) in cursor.execute("select sql from duckdb_views() where not internal").fetchall():
                for _, _, path in SQL_PATH.findall(sql):
                    if re.search(r"[\w*]\.\w", path):
                        note_read(journal, os.path.expanduser(path))

    def store(original: Any, *arguments: Any, **options: Any) -> Any:
        audit.handler(_write_databases)(databases)
        return original(*arguments, **options)

    for owner in ("", "DuckDBPyConnection."):
        wrap_matching(duckdb, f"{owner}sql|query|execute|executemany", run)
    wrap_matching(duckdb, "connect", connect)
    wrap_matching(duckdb, "DuckDBPyConnection.append|appender|query_appender", store)
    wrap_matching(duckdb, "DuckDBPyRelation.create|to_table|insert|insert_into|update", store)
