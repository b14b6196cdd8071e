"""For a `run()` whose code does not take all its paths from keywords."""

import functools
from typing import Any, Callable, TypeVar, cast

from .project import project_folder
from .working_folder import working_folder

Run = TypeVar("Run", bound=Callable[..., Any])


def works_in(folder: str, keyword: str = "root") -> Callable[[Run], Run]:
    """Makes that folder, below the root, the working directory during a run."""

    def decorate(run: Run) -> Run:
        @functools.wraps(run)
        def run_there(**keywords: Any) -> Any:
            root = keywords[keyword] = project_folder(keywords.get(keyword))
            with working_folder(root / folder):
                return run(**keywords)

        return cast(Run, run_there)

    return decorate
