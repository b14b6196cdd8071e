"""For the command line, which also saves the figures and charts that a run only shows."""

from __future__ import annotations

import functools
from typing import Any, Callable

from .display import figure_watchers


def shown_figures(run: Callable[..., Any]) -> Callable[..., dict[str, Any]]:
    """Adds them to the results, as `shown_1` and so on."""

    @functools.wraps(run)
    def run_watched(**keywords: Any) -> dict[str, Any]:
        shown: list[Any] = []
        figure_watchers.append(shown.append)
        try:
            found = run(**keywords)
        finally:
            figure_watchers.pop()
        results = dict(getattr(found, "__dict__", found))
        others = [one for one in shown if not any(one is value for value in results.values())]
        return {**results, **{f"shown_{number}": one for number, one in enumerate(others, 1)}}

    return run_watched
