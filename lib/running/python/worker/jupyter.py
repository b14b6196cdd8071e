"""What a cell can see of Jupyter, whichever shell runs it."""

from __future__ import annotations

import builtins
import getpass
import io
import os
import re
import sys
import tokenize
import types
from typing import Any

from .frontend import Frontend


class StdinNotImplementedError(NotImplementedError):
    """What ipykernel raises where nobody can type."""


def act_as_kernel(source: str) -> None:
    """Called before each cell of a notebook. A script keeps Python's own ways."""
    if builtins.input is _PYTHONS_INPUT:
        builtins.input, getpass.getpass = _refusal("raw_input"), _refusal("getpass")
        os.environ.update(PAGER="cat", GIT_PAGER="cat")
    # Notebooks test `"ipykernel" in sys.modules`. The import is slow, so it waits for such a cell.
    if re.search(r"""ipykernel["']\s+(not\s+)?in\s+sys\.modules""", source):
        try:
            __import__("ipykernel")
        except ImportError:
            sys.modules["ipykernel"] = types.ModuleType("ipykernel")


_PYTHONS_INPUT = builtins.input


def _refusal(name: str) -> Any:
    def refuse(*_: object, **__: object) -> None:
        raise StdinNotImplementedError(
            f"{name} was called, but this frontend does not support input requests."
        )

    return refuse


def sees_jupyter(frontend: Frontend) -> bool:
    """Whether the code that asks where it runs, two frames up, is told "in Jupyter".

    A library asks only to choose between printing and widgets. In a recording it prints, as it will in the package.
    """
    path = sys._getframe(2).f_code.co_filename
    return frontend.shows_widgets or not ("site-packages" in path or "dist-packages" in path)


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
