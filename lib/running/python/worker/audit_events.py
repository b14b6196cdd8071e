"""Audit hooks for Python 3.7, which has none: wrappers raise the events that 3.8 raises for the same calls."""

from __future__ import annotations

import functools
import importlib
import os
import sys
from typing import Any, Callable

MODE_FLAGS = {"w": os.O_WRONLY | os.O_TRUNC, "x": os.O_WRONLY | os.O_EXCL, "a": os.O_WRONLY, "+": os.O_RDWR}


def _of_open(file: object, mode: str = "r", *_: object, **__: object) -> tuple[object, ...]:
    return file, mode, functools.reduce(int.__or__, (MODE_FLAGS.get(letter, 0) for letter in mode), 0)


def _first_two(first: object, second: object, *_: object, **__: object) -> tuple[object, ...]:
    return first, second


#: Each function's event, and how the event's arguments come from the call's.
EVENTS: dict[str, tuple[str, Callable[..., tuple[object, ...]]]] = {
    "builtins:open io:open": ("open", _of_open),
    "os:open": ("open", lambda path, flags, *_, **__: (path, None, flags)),
    "importlib.machinery:SourceFileLoader.get_data": ("open", lambda _, path: (path, "r", os.O_RDONLY)),
    "os:rename os:replace": (
        "os.rename",
        lambda src, dst, src_dir_fd=-1, dst_dir_fd=-1: (src, dst, src_dir_fd, dst_dir_fd),
    ),
    "os:remove os:unlink": ("os.remove", lambda path, dir_fd=-1: (path, dir_fd)),
    "os:listdir": ("os.listdir", lambda path=".": (path,)),
    "os:scandir": ("os.scandir", lambda path=".": (path,)),
    "os:truncate": ("os.truncate", _first_two),
    "os:chmod": ("os.chmod", lambda path, mode, dir_fd=-1, **_: (path, mode, dir_fd)),
    "os:utime": ("os.utime", lambda path, times=None, ns=None, dir_fd=-1, **_: (path, times, ns, dir_fd)),
    "os:mkdir": ("os.mkdir", lambda path, mode=0o777, dir_fd=-1: (path, mode, dir_fd)),
    "os:rmdir": ("os.rmdir", lambda path, dir_fd=-1: (path, dir_fd)),
    "os:link os:symlink": ("os.link", lambda src, dst, *_, **__: (src, dst, -1, -1)),
    "shutil:rmtree": ("shutil.rmtree", lambda path, *_, **__: (path,)),
    "socket:socket.connect": ("socket.connect", _first_two),
    "http.client:HTTPConnection.send": ("http.client.send", _first_two),
    "smtplib:SMTP.send": ("smtplib.send", _first_two),
    "ftplib:FTP.putline": ("ftplib.sendcmd", _first_two),
}

_hooks: list[Callable[[str, tuple[object, ...]], object]] = []


def provide_audit_hooks() -> None:
    sys.addaudithook = _hooks.append  # type: ignore[assignment]
    for places, (event, arguments_of) in EVENTS.items():
        for module, _, path in (place.partition(":") for place in places.split()):
            *above, name = path.split(".")
            owner = functools.reduce(getattr, above, importlib.import_module(module))
            announced = _announcing(getattr(owner, name), event, arguments_of)
            # pathlib keeps these functions in a class, where a plain function would become a method.
            setattr(
                owner,
                name,
                announced if above else functools.update_wrapper(functools.partial(announced), announced),
            )
    sys.modules.pop("pathlib", None)
    # These two events name what the call made.
    tempfile: Any = importlib.import_module("tempfile")
    make_file, make_folder = tempfile._mkstemp_inner, tempfile.mkdtemp
    tempfile._mkstemp_inner = lambda *given: _made("tempfile.mkstemp", make_file(*given))
    tempfile.mkdtemp = lambda *given, **options: _made("tempfile.mkdtemp", make_folder(*given, **options))


def _announcing(function: Any, event: str, arguments_of: Callable[..., tuple[object, ...]]) -> Any:
    @functools.wraps(function)
    def call(*given: object, **options: object) -> object:
        try:
            arguments = arguments_of(*given, **options)
        except TypeError:
            return function(*given, **options)
        for hook in _hooks:
            hook(event, arguments)
        return function(*given, **options)

    return call


def _made(event: str, made: Any) -> Any:
    for hook in _hooks:
        hook(event, (made[1] if isinstance(made, tuple) else made,))
    return made
