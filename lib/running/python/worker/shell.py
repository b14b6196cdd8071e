"""Runs cells in a real `__main__`: on IPython's shell where the interpreter has it, else on a plain one."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Any

from .frontend import CellError, Frontend

if TYPE_CHECKING:
    from typing import Protocol
else:
    Protocol = object


class Shell(Protocol):
    #: The cells' globals.
    user_ns: dict[str, Any]
    #: What the shell itself put there.
    user_ns_hidden: dict[str, Any]
    #: The count that the next stored cell gets.
    execution_count: int

    def execute(self, source: str, *, store: bool = True, in_loop: bool = True) -> CellError | None:
        """`store` counts the cell and keeps it in `In` and `Out`. Without `in_loop` it runs as part of a script."""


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
