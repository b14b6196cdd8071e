"""Runs a pipeline: a function, a script or a module."""

from __future__ import annotations

import contextlib
import dataclasses
import importlib
import importlib.util
import inspect
import os
import pathlib
import sys
import tempfile
import types
from collections.abc import Iterator, Mapping
from importlib.machinery import SourceFileLoader
from typing import Any, Callable

from ..event_loop import run_in_loop
from .import_hooks import after_import, wrap


@dataclasses.dataclass
class Target:
    """As `Subject` in subject.ts."""

    where: str
    is_file: bool
    function: str | None
    parts: list[str]
    stands_alone: bool
    root: str | None
    takes_any_result: bool
    step: dict[str, str] | None

    @property
    def module(self) -> str:
        return _module_name(self.where) if self.is_file else self.where

    @property
    def package(self) -> str:
        return self.module.rpartition(".")[0]


def run_target(
    target: Target, parameters: dict[str, Any], on_keywords: Callable[[list[str]], None], scratch: str
) -> Mapping[str, Any]:
    """The pipeline's results by name."""
    where, module = target.where, target.module
    if target.function is None:
        return _run_as_main(where if target.is_file else None, module)
    root = target.root and pathlib.Path(os.path.abspath(target.root))
    # A package that has a root must work from any folder.
    with _inside(tempfile.mkdtemp(dir=scratch) if target.stands_alone and root else None):
        is_imported = not target.is_file or "." in module
        call: Any = importlib.import_module(module) if is_imported else _import_file(where, module)
        for name in target.function.split("."):
            call = getattr(call, name)
        keywords = _keywords_of(call)
        on_keywords(list(keywords))
        keyword = root and _root_keyword(keywords, target.stands_alone)
        given = {keyword: root, **parameters} if keyword else parameters
        if target.step:
            command = importlib.import_module(f"{target.package}.commands.step")
            return dict(command.run(target.step["name"], target.step["work"], given))
        results = call(**given)
        if inspect.iscoroutine(results):
            results = run_in_loop(results)
    return _by_name(results, target)


def _root_keyword(keywords: dict[str, object], stands_alone: bool) -> str | None:
    """A `root` with a default of its own means something else. A package then calls ours `root_`."""
    names = ["root_", "root"] if stands_alone else ["root"]
    return next((name for name in names if name in keywords and keywords[name] is None), None)


@contextlib.contextmanager
def _inside(folder: str | None) -> Iterator[None]:
    before = os.getcwd()
    if folder:
        os.chdir(folder)
    try:
        yield
    finally:
        if folder:
            os.chdir(before)


def _by_name(results: Any, target: Target) -> Mapping[str, Any]:
    if hasattr(type(results), "_asdict"):
        return dict(results._asdict())
    if dataclasses.is_dataclass(results) and not hasattr(results, "__dict__"):
        return {field.name: getattr(results, field.name) for field in dataclasses.fields(results)}
    if dataclasses.is_dataclass(results) or isinstance(results, types.SimpleNamespace):
        return vars(results)
    has_names = isinstance(results, Mapping) and all(isinstance(key, str) for key in results)
    if target.takes_any_result and not has_names:
        return {} if results is None else {"result": results}
    if isinstance(results, Mapping):
        return results
    raise TypeError(
        f"{target.function}() returned {type(results).__name__}; it must return a dict of name to value"
    )


def when_parts_start(target: Target, restart: Callable[[], None]) -> None:
    """Each part of a package stands for a notebook, which ran in a Python of its own."""

    def run(original: Any, *arguments: Any, **options: Any) -> Any:
        restart()
        return original(*arguments, **options)

    for name in target.parts:
        after_import(
            f"{target.package}.{name}", lambda part: wrap(part, "run", run) if hasattr(part, "run") else None
        )


def _keywords_of(call: Any) -> dict[str, object]:
    """Each with its default, or None."""
    try:
        parameters = inspect.signature(call).parameters
    except (TypeError, ValueError):
        return {}
    return {
        "**" if one.kind is one.VAR_KEYWORD else name: None if one.default is one.empty else one.default
        for name, one in parameters.items()
        if one.kind not in (one.POSITIONAL_ONLY, one.VAR_POSITIONAL)
    }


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
