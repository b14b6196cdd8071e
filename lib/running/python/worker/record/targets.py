"""Runs a pipeline: a function, a script or a module."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import importlib.util
import inspect
import os
import sys
import types
from collections.abc import Mapping
from importlib.machinery import SourceFileLoader
from typing import Any, Callable

from ..event_loop import run_in_loop
from .import_hooks import after_import, wrap


def run_target(
    where: str,
    is_file: bool,
    function: str | None,
    parameters: dict[str, Any],
    on_keywords: Callable[[list[str]], None],
) -> Mapping[str, Any]:
    """The pipeline's results by name."""
    module = _module_name(where) if is_file else where
    if function is None:
        return _run_as_main(where if is_file else None, module)
    loaded = importlib.import_module(module) if not is_file or "." in module else _import_file(where, module)
    call: Any = loaded
    for name in function.split("."):
        call = getattr(call, name)
    with contextlib.suppress(TypeError, ValueError):
        on_keywords(_keywords_of(call))
    results = call(**parameters)
    if inspect.iscoroutine(results):
        results = run_in_loop(results)
    if hasattr(results, "_asdict"):
        results = results._asdict()
    elif dataclasses.is_dataclass(results) or isinstance(results, types.SimpleNamespace):
        results = vars(results)
    if not isinstance(results, Mapping):
        raise TypeError(
            f"{function}() returned {type(results).__name__}; it must return a dict of name to value"
        )
    return results


def when_parts_start(where: str, is_file: bool, parts: list[str], restart: Callable[[], None]) -> None:
    """Each part of a package stands for a notebook, which ran in a Python of its own."""

    def run(original: Any, *arguments: Any, **options: Any) -> Any:
        restart()
        return original(*arguments, **options)

    for name in parts:
        package = (_module_name(where) if is_file else where).rpartition(".")[0]
        after_import(
            f"{package}.{name}", lambda part: wrap(part, "run", run) if hasattr(part, "run") else None
        )


def _keywords_of(call: Any) -> list[str]:
    return [
        "**" if one.kind is one.VAR_KEYWORD else name
        for name, one in inspect.signature(call).parameters.items()
        if one.kind not in (one.POSITIONAL_ONLY, one.VAR_POSITIONAL)
    ]


def _module_name(path: str) -> str:
    """Its dotted name within its package. The folder above that goes on the path."""
    folder, names = os.path.dirname(path), [os.path.splitext(os.path.basename(path))[0]]
    while os.path.isfile(os.path.join(folder, "__init__.py")) and os.path.basename(folder).isidentifier():
        folder, package = os.path.split(folder)
        names.insert(0, package)
    if sys.path[0] != folder:
        sys.path.insert(0, folder)
    return ".".join(names)


def _import_file(path: str, name: str) -> types.ModuleType:
    """By its path, since an import by name could find another module of that name."""
    name = f"{name}_pipeline" if name in sys.modules else name
    spec: Any = importlib.util.spec_from_file_location(name, path)
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


def _run_as_main(path: str | None, name: str) -> dict[str, Any]:
    if path is None:
        spec = importlib.util.find_spec(name)
        if spec and spec.submodule_search_locations:
            name += ".__main__"
            spec = importlib.util.find_spec(name)
        if not spec or not spec.origin:
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)
        path = spec.origin
    main = sys.modules["__main__"] = types.ModuleType("__main__")
    main.__file__, main.__package__, sys.argv[:] = path, name.rpartition(".")[0], [path]
    code: Any = SourceFileLoader("__main__", path).get_code("__main__")
    try:
        exec(code, vars(main))
    except SystemExit as stop:
        if stop.code:
            raise
    return vars(main)
