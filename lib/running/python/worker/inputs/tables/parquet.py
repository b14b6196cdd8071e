"""Parquet files. A column that does not change never passes through Python's types, which hold less."""

from __future__ import annotations

import importlib.util
from collections.abc import Iterator, Sequence
from typing import Any

from .parquet_columns import ArrowColumns, Columns, PolarsColumns
from .table import Rewrite, Table, TableFile

BATCH = 20_000


class Parquet(TableFile):
    def __init__(self, path: str, _: str = "") -> None:
        has_arrow = importlib.util.find_spec("pyarrow")
        self.columns: Columns = ArrowColumns.read(path) if has_arrow else PolarsColumns.read(path)
        self.tables = [Table(lambda: _rows_of(self.columns), self.columns.names)]

    def write(self, target: str, rewrite: Rewrite) -> None:
        table = self.tables[0]
        places, rest = rewrite.places(table), rewrite.rest(table)
        cut = self.columns.taken(places, len(self.columns) if rest is None else rest)
        rows = [rewrite.row(table, place, row) for place, row in zip(places, _rows_of(cut))]
        for at in range(len(table.names)):
            values = [row[at] for row in rows]
            if rewrite.trims_categories and cut.has_categories(at):
                order = [rewrite.category(table, at, value) for value in cut.ordered_categories(at)]
                cut.replace_categories(at, values, order)
            elif repr(values) != repr(cut.values(at, 0, len(values))):
                cut.replace_start(at, values)
        cut.write(target, [*rewrite.heading(table, table.names)], rewrite.label)


def _rows_of(columns: Columns) -> Iterator[Sequence[Any]]:
    for start in range(0, len(columns), BATCH):
        yield from zip(*(columns.values(at, start, start + BATCH) for at in range(len(columns.names))))
