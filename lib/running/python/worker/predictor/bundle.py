"""In the package's own run: saves its predictor and the rows to try it on, for a fresh Python."""

from __future__ import annotations

import importlib
import os
import pickle
import sys
from typing import Any, Mapping

# So that the proof takes the same time however many rows there are.
MOST_ROWS = 5000
MOST_SINGLE_ROWS = 16


def save_bundle(results: Mapping[str, Any], name: str, folder: str) -> dict[str, Any]:
    """Gives the path that the fresh Python needs, or the `problem` that stands in the way."""
    predictor: Any = results.get("predictor")
    if not hasattr(predictor, "predict") or not hasattr(predictor, "own_rows"):
        return {"problem": "`run()` returns no `predictor` with the methods `predict` and `own_rows`"}
    try:
        rows, expected = predictor.own_rows(), as_table(results[name])
        made_up: Any = predictor.made_up() if hasattr(predictor, "made_up") else ()
        expected = expected[~made_up] if len(made_up) == len(expected) else expected
        if len(rows) != len(expected) or not len(rows):
            return {"problem": f"`{name}` has {len(expected)} predictions, for {len(rows)} rows of the input"}
        chosen, singles = _sample(rows)
        with open(os.path.join(folder, "rows.pickle"), "wb") as file:
            pickle.dump((rows.iloc[chosen], expected[chosen], singles, len(rows)), file)
        importlib.import_module("joblib").dump(predictor, os.path.join(folder, "predictor.joblib"))
    except Exception as error:
        return {"problem": str(error) or type(error).__name__}
    return {"folder": folder, "path": [os.path.abspath(entry) for entry in sys.path]}


def as_table(values: Any) -> Any:
    """An array with a row for each prediction."""
    array = importlib.import_module("numpy").asarray(values)
    return array.reshape(len(array), -1) if array.size else array.reshape(0, 1)


def _sample(rows: Any) -> tuple[Any, list[int]]:
    """The positions of the rows to try, and which of those to try alone: rows with gaps and rare values come first."""
    numpy = importlib.import_module("numpy")
    chance = numpy.random.RandomState(0)
    order = chance.permutation(len(rows))
    pool = rows.iloc[order[: 20 * MOST_ROWS]]
    gaps, rare = [], []
    for at in chance.permutation(rows.shape[1])[:200]:
        missing = numpy.flatnonzero(rows.iloc[:, at].isna())
        gaps += list(missing[:1])
        column = pool.iloc[:, at]
        if column.dtype.kind != "f":
            text = column.astype(str) if column.dtype.kind == "O" else column
            counts = text.value_counts()
            if 1 < len(counts) <= max(50, len(pool) // 20):
                rare.append((counts.iloc[-1], order[numpy.argmax(numpy.asarray(text == counts.index[-1]))]))
    special = [*gaps, *(position for _, position in sorted(rare))]
    chosen = list(dict.fromkeys([*special, *order[:MOST_ROWS]]))
    half = MOST_SINGLE_ROWS // 2
    singles = list(dict.fromkeys([*gaps[:half], *special[len(gaps) :][:half], *chosen]))[:MOST_SINGLE_ROWS]
    ordered = numpy.sort(chosen)
    return ordered, [int(numpy.searchsorted(ordered, position)) for position in singles]
