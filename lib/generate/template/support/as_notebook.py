"""For the command line of a package whose `run()` has no root, and reads from the working directory."""

from __future__ import annotations

import functools
import inspect
from pathlib import Path
from typing import Any, Callable

from .project import project_folder
from .working_folder import working_folder


def as_notebook(run: Callable[..., Any], keyword: str = "cwd") -> Callable[..., Any]:
    """Runs in the notebook's folder, or in the one that the new keyword gives."""

    @functools.wraps(run)
    def run_there(**keywords: Any) -> Any:
        with working_folder(project_folder(keywords.pop(keyword, None))):
            return run(**keywords)

    signature = inspect.signature(run)
    folder = inspect.Parameter(keyword, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=Path)
    vars(run_there)["__signature__"] = signature.replace(parameters=[*signature.parameters.values(), folder])
    return run_there
