"""Runs stages that are scripts, all in one namespace, as Jupyter runs cells."""

import ast
import inspect
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from types import ModuleType
from typing import Any

SCRIPTS = Path(__file__).resolve().parent.parent / "scripts"


@contextmanager
def main_namespace(variables: dict[str, Any]) -> Iterator[dict[str, Any]]:
    """A new `__main__` module, which is where pickle looks for the scripts' classes and functions."""
    outer, main = sys.modules["__main__"], ModuleType("__main__")
    vars(main).update(variables)
    sys.modules["__main__"] = main
    try:
        yield vars(main)
    finally:
        sys.modules["__main__"] = outer


def run_script(stage: str, namespace: dict[str, Any]) -> Any:
    """Run `scripts/<stage>.py`. If it uses `await`, the result must be awaited."""
    path = SCRIPTS / f"{stage}.py"
    return eval(compile(path.read_bytes(), path, "exec", ast.PyCF_ALLOW_TOP_LEVEL_AWAIT), namespace)


def results_in(namespace: dict[str, Any], *also: str) -> dict[str, Any]:
    return {
        name: value
        for name, value in namespace.items()
        if name in also or not (name.startswith("_") or inspect.ismodule(value) or inspect.isroutine(value))
    }
