"""Runs one step. It takes what it needs from the work folder, and leaves there what later steps need."""

from __future__ import annotations

import argparse
import functools
import importlib
import inspect
import json
import numbers
import os
import sys
from pathlib import Path
from typing import Any

from .. import pipeline
from ..command import parse, plain, save
from ..steps import STEPS
from ..support.project import project_folder
from ..support.work import StepError, working

PACKAGE = __name__.partition(".")[0]
ROOT = "root"
WRAPPERS: list[str] = []


def run(name: str, work: Path | str, keywords: dict[str, Any]) -> dict[str, Any]:
    """Gives the step's results by name. A keyword that is left out has the default that it has in `run()`."""
    step = STEPS[name]
    function = importlib.import_module(f"{PACKAGE}.steps.{name}").run_step
    notebook = importlib.import_module(f"{PACKAGE}.{step['notebook']}")
    values = {**defaults_of(notebook.run), **defaults_of(pipeline.run), **keywords}
    first, *others = inspect.signature(function).parameters
    given = {keyword: values[keyword] for keyword in others}
    # The root is left out, since the project may lie elsewhere on each machine that shares the work folder.
    meant = {key: one for key, one in keywords.items() if key != ROOT}
    # A keyword that only its notebook has may mean something else in another.
    shared = defaults_of(pipeline.run)
    used = {key if key in shared else f"{step['notebook']}.{key}": given[key] for key in given if key != ROOT}
    with working(Path(work).resolve(), name, step["needs"], used, meant) as folder:
        return dict(function(**{first: folder}, **given))


def defaults_of(function: Any) -> dict[str, Any]:
    return {name: keyword.default for name, keyword in inspect.signature(function).parameters.items()}


def main(arguments: list[str]) -> int:
    parser = argparse.ArgumentParser(prog=f"{PACKAGE} step", description=__doc__, allow_abbrev=False)
    parser.add_argument("name", choices=STEPS, metavar="NAME", help="see the command `steps`")
    parser.add_argument("--work", type=Path, help=f"default: ${PACKAGE.upper()}_WORK, or .steps in the root")
    parser.add_argument("--params", type=argparse.FileType(encoding="utf-8"), help="keywords, as JSON")
    options, typed = parse(parser, pipeline.run, arguments, taken=("work", "params"))
    try:
        keywords = {**keywords_from(options.params), **typed}
        usual = project_folder(keywords.get(ROOT)) / ".steps" / PACKAGE
        work = (options.work or Path(os.environ.get(f"{PACKAGE.upper()}_WORK", usual))).resolve()
        call = functools.partial(run, options.name, work, keywords)
        for wrapper in WRAPPERS:
            call = getattr(importlib.import_module(f"{PACKAGE}.support.{wrapper}"), wrapper)(call)
        results = call()
    except StepError as error:
        print(f"error: {error}", file=sys.stderr)
        return 2
    if results:
        command_line = importlib.import_module(f"{PACKAGE}.__main__")
        save(results, work / f"{options.name}.results", command_line.SAVERS)
        metrics = {name: plain(value) for name, value in results.items() if isinstance(value, numbers.Real)}
        (work / f"{options.name}.metrics.json").write_text(json.dumps(metrics, indent=2), encoding="utf-8")
    return 0


def keywords_from(file: Any) -> dict[str, Any]:
    """Paths in this file start at the root, as in `run()`."""
    defaults = defaults_of(pipeline.run)
    try:
        found = dict(json.load(file)) if file else {}
    except (TypeError, ValueError) as error:
        raise StepError(f"{file.name} is no JSON object: {error}") from None
    for name in found.keys() - defaults.keys():
        raise StepError(f"{file.name} has {name}, which is no keyword of run().")
    return {name: typed_like(defaults[name], value) for name, value in found.items()}


def typed_like(default: Any, value: Any) -> Any:
    """JSON has no tuples, and engines write 2.0 as 2."""
    if isinstance(default, (list, tuple)) and isinstance(value, list):
        examples = [*default, *default[-1:] * len(value)] or [None] * len(value)
        return type(default)(map(typed_like, examples, value))
    return float(value) if isinstance(default, float) and type(value) is int else value
