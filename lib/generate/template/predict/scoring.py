"""What every predictor does around its own preparation: checking the rows, and labelling the predictions."""

from __future__ import annotations

import importlib
import pickle
import re
from typing import Any, Sequence

import numpy as np
import pandas as pd

from .learned import Learned
from .rows import ELSEWHERE, MADE_UP, NoRowsLeft, Progress, RowsError, Table, fits, is_whole


class BasePredictor:
    #: The name of the predictions.
    name: str
    #: The columns that new rows lack. `(0, "id")` is the first column but for `id`.
    targets: Sequence[Any] = ()
    #: Whether the model was trained on the table that it scores, which then must hold a target.
    trained_on_input = False
    #: The code seems to make no use of these columns, or of any but those of `only_uses`.
    drops: Sequence[str] = ()
    only_uses: Sequence[str] | None = None

    def __init__(self, learned: Learned) -> None:
        self._values, self._training = learned._values, learned._progress
        self._table: Table = self._training.source
        table, scored = self._training.table, self._training.positions
        # Those rows came through the whole preparation, so their targets can.
        scored = scored[scored >= 0][:10_000]
        #: The preparation may drop or convert a target, so new rows get a typical one. No prediction depends on it.
        self.stand_ins = {
            name: _typical(table[name].iloc[scored]) for name in _columns_named(self.targets, list(table))
        }
        self._ignored: dict[Any, Any] = {}
        self._ignored = self._idle_columns(table.iloc[scored[:1000]])

    def _idle_columns(self, rows: pd.DataFrame) -> dict[Any, Any]:
        """Text that is encoded and then dropped, such as an id. A value that training never saw is no error there."""

        def is_idle(name: Any) -> bool:
            # `plan_pro` is made from `plan`.
            is_used = self.only_uses is None or any(
                _plain(one).startswith(_plain(name)) for one in self.only_uses
            )
            return name in self.drops or not is_used

        idle = {name: _typical(rows[name]) for name in self._table.texts if is_idle(name)}
        try:
            if not idle or not self.predict(rows).equals(
                self.predict(_replaced(rows, {name: (one, ()) for name, one in idle.items()}))
            ):
                return {}
            return {name: (one, self._training.table[name].unique()) for name, one in idle.items()}
        except Exception:
            # Training goes on. The proof of the predictor says what is wrong with it.
            return {}

    def apply(self, rows: pd.DataFrame, learned: Learned) -> Any:
        raise NotImplementedError

    def predict(self, rows: pd.DataFrame) -> Any:
        """The predictions for raw rows, with their labels. A row that the preparation drops is absent."""
        table = self._completed(_replaced(rows, self._ignored))
        scored = [self._scored(table, batch) for batch in self._batches(table)]
        found = [one for one in scored if len(one)]
        if not found:
            return pd.Series([], rows.index[:0], dtype=float, name=self.name)
        result = pd.concat(found) if len(found) > 1 else found[0]
        if not result.index.is_unique:
            raise RowsError("A join gave some rows several matches, so they have no one prediction.")
        if not result.index.is_monotonic_increasing:
            result = result.sort_index()
        result.index = rows.index if len(result) == len(rows) else rows.index[result.index]
        return result

    def read(self, path: Any, as_text: bool = False) -> pd.DataFrame:
        """A file of new rows, read as the training file was, or with its cells as they are spelled."""
        return self._table.read(path, as_text=as_text)

    def own_rows(self) -> pd.DataFrame:
        """The raw rows that training itself scored, in its order, with their targets. A saved predictor has none."""
        if self.trained_on_input and not self.stand_ins:
            raise RowsError("no column of the input could be told to be the target")
        positions = self._training.positions
        if (positions == ELSEWHERE).any():
            raise RowsError("some of the rows that are scored are not rows of the input table")
        return self._training.table.iloc[positions[positions >= 0]]

    def made_up(self) -> Any:
        """For each prediction of training, whether its row was made up by a resampler. `own_rows` lacks those."""
        return self._training.positions == MADE_UP

    def _completed(self, rows: pd.DataFrame) -> pd.DataFrame:
        index = self._table.index
        if index and all(name in rows.columns for name in index):
            dates = {
                name: self._table.as_dates(rows[name]) for name in index if name in self._table.date_formats
            }
            table = rows.assign(**dates).set_index(index)
        else:
            table = (
                rows.copy(deep=False) if index and rows.index.names == index else rows.reset_index(drop=True)
            )
        for name, value in self.stand_ins.items():
            if name in table and table[name].notna().any():
                table[name] = table[name].fillna(value)
            else:
                table[name] = pd.Series(value, table.index, dtype=self._table.types[name])
        return table

    def _batches(self, table: pd.DataFrame) -> list[Any]:
        """One gap turns a column of integers into floats. So that it changes no other row, such rows go apart."""
        misfits = [
            ~fits(table[name], kind)
            for name, kind in self._table.types.items()
            if is_whole(kind) and name in table and table[name].dtype != kind
        ]
        if not np.any(misfits):
            return [np.arange(len(table))] if len(table) else []
        _, patterns = np.unique(np.column_stack(misfits), axis=0, return_inverse=True)
        return [np.flatnonzero(patterns.ravel() == pattern) for pattern in range(patterns.max() + 1)]

    def _scored(self, table: pd.DataFrame, batch: Any) -> Any:
        """The predictions for the rows at these positions, by position."""
        if len(batch) < len(table):
            table = table.iloc[batch] if table.index.names[0] else table.iloc[batch].reset_index(drop=True)
        progress = Progress(fitting=False)
        progress.start(self._table.conformed(table))
        try:
            values = self.apply(progress.table, Learned(self._values, progress))
        except NoRowsLeft:
            return ()
        result = values.copy(deep=False) if hasattr(values, "iloc") else pd.DataFrame(np.asarray(values))
        if len(result) != len(progress.positions):
            raise RowsError(f"{len(progress.positions)} rows gave {len(result)} predictions.")
        result.index = batch[progress.positions]
        if isinstance(result, pd.DataFrame) and result.shape[1] == 1:
            result = result.iloc[:, 0]
        return result.rename(self.name) if isinstance(result, pd.Series) else result

    def __getstate__(self) -> dict[str, Any]:
        state, learned = {**vars(self), "_training": None, "_table": None}, (self._values, self._table)
        try:
            return {**state, "_values": pickle.dumps(learned, pickle.HIGHEST_PROTOCOL)}
        except (AttributeError, pickle.PicklingError):
            # A model may hold a lambda.
            return {**state, "_values": _cloudpickle().dumps(learned)}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        self._values, self._table = pickle.loads(state["_values"])


def _cloudpickle() -> Any:
    try:
        return importlib.import_module("cloudpickle")
    except ImportError:
        return importlib.import_module("joblib.externals.cloudpickle")


def _replaced(rows: pd.DataFrame, values: dict[Any, Any]) -> pd.DataFrame:
    """Each column gets one value for all that it does not know. A gap stays one, since it may decide whether the row is kept."""
    rows = rows.copy(deep=False) if values else rows
    for name in values.keys() & set(rows.columns):
        value, known = values[name]
        rows[name] = (
            rows[name].astype(object).where(np.asarray(rows[name].isna() | rows[name].isin(known)), value)
        )
    return rows


def _plain(name: Any) -> str:
    """The code may have tidied the names before it used them."""
    return re.sub(r"[\W_]", "", str(name).lower())


def _columns_named(targets: Sequence[Any], columns: list[Any]) -> list[Any]:
    found = []
    for target in targets:
        if isinstance(target, tuple):
            position, *dropped = target
            # A place beyond the input's columns is one that the code added, from a column that it then dropped.
            rest = [name for name in columns if name not in dropped]
            found += rest[position:][:1] or [name for name in columns if name in dropped]
        else:
            found += (
                [target]
                if target in columns
                else [name for name in columns if _plain(name) == _plain(target)]
            )
    return found


def _typical(values: pd.Series) -> Any:
    known = values.dropna()
    if not len(known):
        return np.nan
    if known.dtype.kind == "f" or known.nunique() > 20:
        return known.sort_values().iloc[len(known) // 2]
    return known.value_counts().index[0]
