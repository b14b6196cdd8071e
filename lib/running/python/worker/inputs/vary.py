"""Writes a Parquet file again with other values, by the rules of challenge/vary/columns.ts."""

from __future__ import annotations

import math
import re
from collections import Counter
from typing import Any

from .parquet import Parquet

MOST_VARIED = 100_000


class Service:
    def __init__(self, _: object) -> None:
        pass

    def rows(self, path: str) -> int | None:
        """None where this Python cannot read it."""
        try:
            return len(Parquet(path).table)
        except Exception:
            return None

    def vary(self, path: str, target: str, values: bool, drop: str | None, key_name: str) -> bool:
        """Whether it wrote a file that differs."""
        file = Parquet(path)
        original = file.table
        for name in file.names if values else []:
            is_key = re.search(key_name, re.sub("([a-z])([A-Z])", r"\1_\2", name).lower())
            if (
                not is_key
                and not name.startswith("__")
                and re.match(r"u?int\d|float|double", file.type_of(name))
            ):
                file.replace(name, _varied(file.values(name, 0, MOST_VARIED)))
        if drop and len(file.table) > 1:
            file.table = file.table[1:] if drop == "first" else file.table[:-1]
        if file.table is not original:
            file.write(target)
        return file.table is not original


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
