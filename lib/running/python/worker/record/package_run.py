"""A generated package is only observed: it gets nothing that a plain Python would lack, but the pinned seed."""

from __future__ import annotations

import builtins
import sys
import types
from contextlib import AbstractContextManager
from typing import Any, Callable

from ..values.media import RawDisplay
from .import_hooks import after_import, wrap


def withdraw_help(added_to_path: list[str], where: str) -> None:
    """Takes back what the worker gives to a script, before it knows what it will run."""
    for name in ("display", "__parameters__"):
        vars(builtins).pop(name, None)
    for folder in added_to_path:
        sys.path.remove(folder)
    after_import("pandas", lambda pandas: pandas.reset_option("display.max_columns"))
    # Some libraries take a `__main__` that has no file for an interactive session.
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__ = where
    main.__spec__ = types.SimpleNamespace(name="__main__")  # type: ignore[assignment]


def watch_display(
    package: str, show: Callable[[object], None], quietly: Callable[[], AbstractContextManager[None]]
) -> None:
    """Records what the package's own `display` is given. What that prints is no part of the notebook's printout."""

    def display(original: Any, *values: object, **options: Any) -> Any:
        for value in values:
            show(RawDisplay(value) if options.get("raw") else value)
        with quietly():
            return original(*values, **options)

    after_import(f"{package}.support.display", lambda module: wrap(module, "display", display))
