"""Names the line of a package that keeps a predictor from being proven."""

from __future__ import annotations

import contextlib
import importlib
import linecache
import os
import sys
import traceback
from typing import Any, Callable

MOST_LINES = 3000


def _is_own(path: str, package: str) -> bool:
    """The package's code, but for its helpers."""
    return path.startswith(os.path.join(package, "")) and os.path.basename(os.path.dirname(path)) != "support"


def _shown(path: str, number: int) -> str:
    return f"`{linecache.getline(path, number).strip()[:120]}` ({os.path.basename(path)}, line {number})"


def line_that_raised(error: BaseException, package: str) -> str | None:
    places = [(frame.f_code.co_filename, number) for frame, number in traceback.walk_tb(error.__traceback__)]
    own = [place for place in places if _is_own(place[0], package)]
    return _shown(*own[-1]) if own else None


def first_difference(
    predict: Callable[[Any], Any], batches: list[Any], package: str, targets: list[Any]
) -> str | None:
    """Two batches end with the same row. This is the first line after which that row differs between them."""
    one, other = (_trace(predict, batch, package, targets) for batch in batches)
    for (place, rows), (other_place, other_rows) in zip(one, other):
        if place != other_place:
            break
        if any(rows[name] != other_rows[name] for name in rows if name in other_rows):
            return _shown(*place)
    return None


def _trace(predict: Callable[[Any], Any], batch: Any, package: str, targets: list[Any]) -> list[Any]:
    """For each line that runs, the last row of each table after it."""
    seen: list[Any] = []
    running: dict[Any, int] = {}

    def on_line(frame: Any, event: str, value: Any) -> Any:
        if frame in running and len(seen) < MOST_LINES:
            values = {**frame.f_locals, "return": value if event == "return" else None}
            rows = {name: _last_row(one, targets) for name, one in values.items()}
            seen.append(((frame.f_code.co_filename, running[frame]), {k: v for k, v in rows.items() if v}))
        # A statement over several lines goes by its first.
        if event == "line":
            running[frame] = _first_line(frame.f_code.co_filename, frame.f_lineno)
        return on_line

    def on_call(frame: Any, event: str, _: Any) -> Any:
        # A function that pandas calls for each value runs more often for a larger batch.
        is_called_by_own = frame.f_code.co_name == "apply" or _is_own(
            frame.f_back.f_code.co_filename, package
        )
        return on_line if _is_own(frame.f_code.co_filename, package) and is_called_by_own else None

    sys.settrace(on_call)
    try:
        with contextlib.suppress(Exception):
            predict(batch)
    finally:
        sys.settrace(None)
    return seen


def _first_line(path: str, number: int) -> int:
    def depth(text: str) -> int:
        return sum(map(text.count, "([{")) - sum(map(text.count, ")]}"))

    lines = linecache.getlines(path)
    while number > 1 and depth("".join(lines[: number - 1])) > 0:
        number -= 1
    return number


def _last_row(value: Any, targets: list[Any]) -> str | None:
    pandas = importlib.import_module("pandas")
    if not getattr(value, "shape", None) or not value.shape[0] or hasattr(value, "tocsr"):
        return None
    with contextlib.suppress(Exception):
        row = pandas.DataFrame(value[-1:] if not hasattr(value, "iloc") else value.iloc[-1:])
        cells = [row.iat[0, at] for at, name in enumerate(row.columns) if name not in targets]
        return repr(
            [
                f"{one:.6g}" if isinstance(one, (int, float)) or hasattr(one, "dtype") else str(one)
                for one in cells
            ]
        )
    return None
