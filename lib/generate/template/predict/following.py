"""Follows which row is which through filters, splits, joins and files, so that each prediction gets its row's label."""

from __future__ import annotations

import copy
import io
from typing import Any

import numpy as np
import pandas as pd

from .memory import Memory
from .rows import MADE_UP, Table, is_text, positions_in, refuse_unseen

POSITION = "__position__"


class Following(Memory):
    def input(self, table: Any, format: str, **options: Any) -> Any:
        """Notes the training table as it was read."""
        self._progress.start(table)
        self._progress.source = Table(table, format, options)
        return table

    @property
    def rows(self) -> Any:
        """The new rows."""
        return self._progress.table

    def kept(self, before: Any, after: Any) -> Any:
        """Notes that of the rows `before`, those of `after` go on."""
        if self._progress.follows(before):
            self._progress.keep(positions_in(before, after))
        return after

    def split(self, split: Any, *tables: Any, sides: int = 2, scored: int = 1, **options: Any) -> Any:
        """`train_test_split`, noting which rows are on the side that is scored."""
        rows = np.shape(tables[0])[0]
        parts = split(*tables, np.arange(rows), **options)
        if self._progress.follows(tables[0]):
            self._progress.keep(parts[-sides:][scored])
        return parts[:-sides]

    def resampled(self, before: Any, tables: Any) -> Any:
        """Notes what `fit_resample` gave. The rows that it made up are no rows of the input."""
        if self._progress.follows(before):
            positions = positions_in(np.asarray(before), np.asarray(tables[0]), repeats=True)
            self._progress.keep(np.where(positions < 0, MADE_UP, positions))
        return tables

    def merge(
        self, name: str, rows: Any, table: Any, *arguments: Any, complete: bool = False, **options: Any
    ) -> Any:
        """`rows.merge(table)`. If it was `complete` in training, a row with no match is an error."""
        merged = rows.assign(**{POSITION: np.arange(len(rows))}).merge(
            table.to_frame() if isinstance(table, pd.Series) else table, *arguments, **options
        )
        positions = merged.pop(POSITION).fillna(-1).to_numpy(dtype=int)
        if complete:
            key = options.get("on") or options.get("left_on") or [one for one in rows if one in table]
            matched = rows.assign(**{POSITION: np.arange(len(rows))}).merge(
                table, **{**options, "how": "inner"}
            )[POSITION]
            unseen = ~np.isin(np.arange(len(rows)), matched)
            if self.once(name, lambda: not unseen.any()):
                refuse_unseen(rows[key], unseen)
        # An outer join adds rows, and before version 2.2 an inner one sorted them by key.
        if not self.fitting and ((positions < 0).any() or (np.diff(positions) < 0).any()):
            order = np.argsort(positions, kind="stable")[(positions < 0).sum() :]
            merged, positions = merged.iloc[order].reset_index(drop=True), positions[order]
        if self._progress.follows(rows):
            self._progress.keep(positions)
        return merged

    def concat(self, name: str, tables: Any, own: int, *arguments: Any, **options: Any) -> Any:
        """`pd.concat`, where the rows to score are those of table number `own`."""
        result = pd.concat(tables, *arguments, **options)
        setattr(self, name, result.iloc[:0])
        if self._progress.follows(tables[own]):
            self._progress.keep(
                np.concatenate(
                    [
                        np.arange(len(one)) if at == own else np.full(len(one), -1)
                        for at, one in enumerate(tables)
                    ]
                )
            )
        return result

    def as_concatenated(self, name: str, table: Any) -> Any:
        """New rows with the columns and types that `concat` gave in training."""
        like = self._values[name]
        if isinstance(like, pd.Series):
            return table
        table = table.reindex(columns=like.columns)
        wider = {one: kind for one, kind in like.dtypes.items() if is_text(kind) or kind.kind == "f"}
        return table.astype({one: kind for one, kind in wider.items() if table[one].dtype != kind})

    def reloaded(self, name: str, table: Any, format: str, **options: Any) -> Any:
        """Notes a table that the code wrote to a file, as it was read back."""
        self._values[name] = Table(table, format, options) if format == "csv" else None
        return table

    def hand_over(self, file: str, data: Any, format: str, **options: Any) -> None:
        """Stands in for writing `file`. Text really is written, in memory, since reading it back changes types."""
        if format == "csv":
            options.pop("compression", None)
            data = data.to_csv(**options)
        elif format == "numpy":
            data = np.array(data)
        elif format == "feather" or options.get("index") is False:
            data = data.reset_index(drop=True)
        self._progress.files[file] = copy.copy(data)

    def take_over(self, name: str, file: str) -> Any:
        data, table = self._progress.files[file], self._values[name]
        return table.conformed(table.read(io.StringIO(data), "csv")) if table else copy.copy(data)
