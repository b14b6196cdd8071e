"""Puts a fault in a table, of a kind that checks on data look for."""

from __future__ import annotations

import decimal
from collections.abc import Sequence
from typing import Any

from .tables.table import Misaligned, Rewrite, Table
from .varied_numbers import NUMBER, is_key

NUMBERS = {"negative": -1, "zero": 0, "huge": 1_000_000_000}


class Spoiled(Rewrite):
    """The fault is in each table's second row. With `few`, only the first is left."""

    def __init__(self, way: str, heads: dict[Table, list[Sequence[Any]]], reads_text: bool) -> None:
        self._way, self._reads_text = way, reads_text
        self._seconds = {
            table: self._second_row(table, *head[:2])
            for table, head in heads.items()
            if len(head) > 1 and not isinstance(head[1], Misaligned)
        }
        self.has_fault = any(
            way == "few" or row != [*heads[table][1]] for table, row in self._seconds.items()
        )

    def places(self, table: Table) -> list[int]:
        return [] if table not in self._seconds else [0] if self._way == "few" else [0, 1]

    def rest(self, table: Table) -> int | None:
        return 0 if table not in self._seconds else None if self._way == "few" else 2

    def row(self, table: Table, place: int, cells: Sequence[Any]) -> Sequence[Any]:
        return self._seconds[table] if place else cells

    def _second_row(self, table: Table, first: Sequence[Any], second: Sequence[Any]) -> list[Any]:
        if self._way == "twice":
            return [*first]
        # Other keys would only break the joins.
        return [
            cell if not name or is_key(name) else self._cell(cell) for cell, name in zip(second, table.names)
        ]

    def _cell(self, cell: Any) -> Any:
        is_number = (
            NUMBER.fullmatch(cell.strip())
            if self._reads_text
            else type(cell) in (int, float, decimal.Decimal)
        )
        if self._way == "gap":
            return "" if self._reads_text else None
        if self._way == "unknown":
            return (
                "other value" if isinstance(cell, str) and not is_number and not cell[:1].isdigit() else cell
            )
        return type(cell)(NUMBERS[self._way]) if is_number and self._way in NUMBERS else cell
