"""Writes a Parquet file again with other values, by the rules of columns.ts."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any

MOST_VARIED = 100_000


class Service:
    def __init__(self, _: object) -> None:
        pass

    def rows(self, path: str) -> int | None:
        """None where this Python cannot read it."""
        try:
            return len(_read(path))
        except Exception:
            return None

    def vary(self, path: str, target: str, values: bool, drop: str | None, key_name: str) -> bool:
        """Whether it wrote a file that differs."""
        table = original = _read(path)
        is_arrow = hasattr(table, "column_names")
        for at, name in enumerate(table.column_names if is_arrow else table.columns):
            column = table[name]
            kind = str(column.type if is_arrow else column.dtype).lower()
            is_key = re.search(key_name, re.sub("([a-z])([A-Z])", r"\1_\2", name).lower()) or name.startswith(
                "__"
            )
            if not values or is_key or not re.match(r"u?int\d|float|double", kind):
                continue
            head, rest = column[:MOST_VARIED], column[MOST_VARIED:]
            if is_arrow:
                import pyarrow

                pieces = [pyarrow.array(_varied(head.to_pylist()), column.type), *rest.chunks]
                table = table.set_column(at, table.field(at), pyarrow.chunked_array(pieces))
            else:
                table = table.with_columns(
                    type(column)(name, _varied(head.to_list()), column.dtype).append(rest)
                )
        if drop and len(table) > 1:
            table = table[1:] if drop == "first" else table[:-1]
        if table is original:
            return False
        if is_arrow:
            import pyarrow.parquet

            pyarrow.parquet.write_table(table, target)
        else:
            table.write_parquet(target)
        return True


def _read(path: str) -> Any:
    try:
        import pyarrow.parquet

        return pyarrow.parquet.ParquetFile(path).read()
    except ImportError:
        import polars

        return polars.read_parquet(path, glob=False)


def _varied(column: list[Any]) -> list[Any]:
    places = [at for at, value in enumerate(column) if value is not None and math.isfinite(value)]
    counts = Counter(column[at] for at in places)
    if len(counts) < 2:
        return column
    is_category = len(counts) * 2 <= len(places)
    if all(value == int(value) for value in counts) or (is_category and len(counts) <= 20):
        steps = [(at, after) for at, after in zip(places, places[1:]) if column[at] != column[after]]
        for at, after in steps[::3]:
            if not is_category or counts[column[at]] > 1:
                counts[column[at]] -= 1
                column[at] = column[after]
        return column
    low, high = min(counts), max(counts)
    for at in places:
        share = (column[at] - low) / (high - low)
        moved = low + (high - low) * (0.06 + share * (0.7 + 0.15 * share))
        if moved * column[at] > 0:
            column[at] = moved
    return column
