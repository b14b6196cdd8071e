"""Runs cells in a real `__main__`: on IPython's shell where the interpreter has it, else on a plain one."""

from __future__ import annotations

import io
import sys
import tokenize
from collections.abc import Coroutine
from typing import Any, Protocol, TypeVar

from .frontend import CellError, Frontend

T = TypeVar("T")


class Shell(Protocol):
    #: The cells' globals.
    user_ns: dict[str, Any]
    #: What the shell itself put there.
    user_ns_hidden: dict[str, Any]
    #: The count that the next stored cell gets.
    execution_count: int

    def execute(self, source: str, *, store: bool = True, in_loop: bool = True) -> CellError | None:
        """`store` counts the cell and keeps it in `In` and `Out`. `in_loop` gives it a running loop, as Jupyter does."""


def make_shell(frontend: Frontend) -> Shell:
    shell: Shell
    try:
        from .ipython_shell import make_ipython_shell
    except ImportError:
        from .plain_shell import PlainShell

        shell = PlainShell(frontend)
    else:
        shell = make_ipython_shell(frontend)
    # Where ipykernel puts the working directory: after the standard library, before installed packages.
    installed = (at for at, path in enumerate(sys.path) if path.endswith(("site-packages", "dist-packages")))
    sys.path.insert(next(installed, 0), "")
    return shell


_loop: Any = None


def run_in_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """Runs on the one loop that all cells share. An interrupt cancels the coroutine."""
    import asyncio

    global _loop
    if _loop is None or _loop.is_closed():
        _loop = asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    task: asyncio.Task[T] = _loop.create_task(coroutine)
    try:
        _loop.run_until_complete(task)
    except KeyboardInterrupt:
        task.cancel()
        _loop.run_until_complete(asyncio.wait([task]))
        raise
    return task.result()


def ends_with_semicolon(source: str) -> bool:
    """Such a cell shows no result."""
    if ";" not in source:
        return False
    try:
        tokens = [*tokenize.generate_tokens(io.StringIO(source).readline)]
    except (SyntaxError, tokenize.TokenError):
        return False
    words = [token.string for token in tokens if token.string.strip() and token.type != tokenize.COMMENT]
    return words[-1:] == [";"]
