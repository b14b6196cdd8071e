"""Notices writes that nobody can take back: HTTP requests other than reads, mail, FTP, database servers."""

from __future__ import annotations

import re
import sys
from typing import Any, Callable

from .drivers import may_write, watch_drivers
from .import_hooks import after_import, listen, wrap

READS = ("GET", "HEAD", "OPTIONS", "TRACE", "CONNECT")
REQUEST_LINE = re.compile(rb"([A-Z]+) \S+ HTTP/1\.[01]\r\n")
DATABASES_IN_FILES = ("sqlite3", "_sqlite3", "duckdb", "_duckdb", "sqlalchemy", "adbc_driver_sqlite")


def loaded_drivers() -> list[str]:
    """The clients of database servers, which may connect in compiled code. PEP 249 gives each an `apilevel`."""
    packages = {
        name.partition(".")[0]
        for name, module in list(sys.modules.items())
        if type(module) is type(sys) and "apilevel" in vars(module)
    }
    return sorted(packages.difference(DATABASES_IN_FILES))


def _is_making_socket_pair() -> bool:
    """Each event loop makes one. On Windows that is a connection to itself, over loopback."""
    frame: Any = sys._getframe()
    while frame and frame.f_globals.get("__name__") != "socket":
        frame = frame.f_back
    return bool(frame and frame.f_code.co_name.endswith("socketpair"))


def watch_effects(on_write: Callable[[str], None], on_connect: Callable[[], None]) -> None:
    def request(method: str, host: object) -> None:
        if method.upper() not in READS:
            on_write(f"an HTTP {method.upper()} request to {host}")

    def sent(connection: Any, data: object) -> None:
        line = REQUEST_LINE.match(data) if isinstance(data, bytes) else None
        if line:
            request(line[1].decode(), connection.host)

    def connected(_: object, address: object) -> None:
        if isinstance(address, tuple) and not _is_making_socket_pair():
            on_connect()

    def on_command(pattern: str, what: str) -> Callable[[object, Any], None]:
        return lambda _, line: on_write(what) if re.match(pattern, str(line[:16])) else None

    handlers: dict[str, Callable[..., object]] = {
        "socket.connect": connected,
        "http.client.send": sent,
        "smtplib.send": on_command("(?i)b?'?mail from:", "a mail"),
        "ftplib.sendcmd": on_command("STOR|APPE|DELE|MKD|RMD|RNTO", "an FTP upload"),
    }
    listen(handlers)

    # These speak to their sockets themselves.
    def httpx_send(send: Any, client: Any, outgoing: Any, *rest: Any, **options: Any) -> Any:
        request(outgoing.method, outgoing.url.host)
        return send(client, outgoing, *rest, **options)

    def aiohttp_request(send: Any, session: Any, method: str, *rest: Any, **options: Any) -> Any:
        request(method, "a server")
        return send(session, method, *rest, **options)

    def statement(connection: Any, _: object, sql: str, *__: object) -> None:
        if connection.dialect.name not in ("sqlite", "duckdb") and may_write(sql):
            on_write(f"a write to a {connection.dialect.name} database")

    def driver_statement(driver: str, sql: str) -> None:
        if may_write(sql):
            on_write(f"a write to a database, through {driver}")

    watch_drivers(on_connect, driver_statement)

    # Windows' event loop connects without an audit event.
    def overlapped_connect(connect: Any, *arguments: Any) -> Any:
        on_connect()
        return connect(*arguments)

    after_import(
        "asyncio.windows_events", lambda loop: wrap(loop.IocpProactor, "connect", overlapped_connect)
    )
    after_import("httpx", lambda httpx: wrap(httpx.Client, "send", httpx_send))
    after_import("httpx", lambda httpx: wrap(httpx.AsyncClient, "send", httpx_send))
    after_import("aiohttp", lambda aiohttp: wrap(aiohttp.ClientSession, "_request", aiohttp_request))
    after_import(
        "sqlalchemy", lambda sql: sql.event.listen(sql.engine.Engine, "before_cursor_execute", statement)
    )
