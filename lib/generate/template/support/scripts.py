"""Runs stages that are scripts, all in one namespace, as Jupyter runs cells."""

from __future__ import annotations

import ast
import builtins
import inspect
import re
import sys
from collections.abc import Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"


@contextmanager
def main_namespace(variables: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A new `__main__` module, which is where pickle looks for the scripts' classes and functions."""
    outer, main = sys.modules["__main__"], ModuleType("__main__")
    vars(main).update(variables, __builtins__=builtins)
    sys.modules["__main__"] = main
    try:
        yield vars(main)
    finally:
        sys.modules["__main__"] = outer


def run_script(stage: str, namespace: dict[str, Any]) -> Any:
    """Run `scripts/<stage>.py`. If it uses `await`, the result must be awaited."""
    path = SCRIPTS / f"{stage}.py"
    flags = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)  # New in Python 3.8.
    return eval(compile(path.read_bytes(), str(path), "exec", flags), namespace)


def results_in(namespace: dict[str, Any], *also: str) -> dict[str, Any]:
    return {
        name: value
        for name, value in namespace.items()
        if name in also or not (name.startswith("_") or inspect.ismodule(value) or inspect.isroutine(value))
    }


def forget(namespace: dict[str, Any], pattern: str = "", keep: Container[str] = ()) -> None:
    """IPython's `%reset`. What this package put there stays."""
    for name, value in list(namespace.items()):
        is_helper = inspect.isroutine(value) and str(value.__module__).startswith(str(__package__))
        is_result = name in keep or re.match(r"__|(displayed|error)_cell_|Out$", name)
        if re.search(pattern, name) and not (is_helper or is_result):
            del namespace[name]
