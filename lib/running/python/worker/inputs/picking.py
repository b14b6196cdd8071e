"""Chooses the rows of a sample so that tables still join, and each category is still there."""

from __future__ import annotations

import itertools
import random
import re
import sys

from .masking import NUMBER, key_of
from .tables import HEAD, Table

MOST_CATEGORIES = 30
LONGEST_KEY = 100


class Column:
    """One that may hold categories, or keys to another table."""

    def __init__(self, table: Table, name: str, keys: list[str]) -> None:
        self.table, self.name, self.keys = table, name, keys
        #: The first row with each value.
        self.first = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
        self.is_unique = len(self.first) > 0.9 * (len(keys) - keys.count(""))

    def leads_to(self, other: Column) -> bool:
        """Whether code may look its values up in the other column."""
        some = [*filter(None, itertools.islice(self.first, HEAD))]
        may_join = self.table is not other.table and (other.is_unique or self.name == other.name)
        return may_join and 2 * sum(key in other.first for key in some) > len(some)

    def is_joined_to(self, other: Column, cells: list[str]) -> bool:
        """Any small numbers lie among a table's ids, so for numbers the names must say so too."""
        one, two = re.escape(self.name), re.escape(other.name)
        together = re.compile(rf"(?s)\b{one}\b.{{0,120}}\b{two}\b|\b{two}\b.{{0,120}}\b{one}\b")
        return (
            not NUMBER.fullmatch(next(filter(None, self.first)))
            or f"_{self.name}".lower().endswith(
                "id" if other.name.lower() in ("id", "") else f"_{other.name}".lower()
            )
            or any(map(together.search, cells))
        )


def columns_of(table: Table, has_others: bool) -> tuple[int, list[Column]]:
    """The number of rows, and the columns that bear on the choice. Only those are held in memory."""

    def matters(at: int) -> bool:
        keys = {key_of(row[at]) for row in table.head if at < len(row)}
        is_key = has_others and not any(
            len(key) > LONGEST_KEY or re.fullmatch(r"-?\d+\.\d+", key) for key in keys
        )
        return is_key or len(keys) <= MOST_CATEGORIES

    kept: dict[int, list[str]] = {at: [] for at in range(len(table.names)) if matters(at)}
    size = 0
    for row in table.rows():
        size += 1
        for at, keys in kept.items():
            keys.append(sys.intern(key_of(row[at])) if at < len(row) else "")
    return size, [Column(table, table.names[at], keys) for at, keys in kept.items()]


def pick(
    rows: int, sizes: dict[Table, int], columns: list[Column], links: list[tuple[Column, Column]]
) -> None:
    """Fills each table's `picked`, the longest first, since it is likely to look up the others."""
    # Tables of one length may belong together row by row.
    picked = {size: {0} if size else set() for size in sizes.values()}
    for table, size in sizes.items():
        table.picked = picked[size]
    for column in columns:
        if len(column.first) <= min(MOST_CATEGORIES, (rows - len(column.table.picked)) // 2):
            column.table.picked.update(column.first.values())
    for size in sorted(picked, reverse=True):
        for place in random.Random(0).sample(range(size), min(rows, size)):
            if len(picked[size]) < rows:
                picked[size].add(place)
        for _ in sizes:
            for one, other in links:
                wanted = {one.keys[place] for place in one.table.picked}
                wanted -= {"", *(other.keys[place] for place in other.table.picked)}
                other.table.picked.update(other.first[key] for key in wanted if key in other.first)
