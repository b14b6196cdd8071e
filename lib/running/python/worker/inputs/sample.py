"""Cuts a run's tables down to a sample."""

from __future__ import annotations

import functools
import itertools
from typing import Any

from .masking import Masker
from .picking import Column, columns_of, pick
from .tables import Table, open_tables

LARGEST_SEARCHED = 5_000_000


class Service:
    def __init__(self, _: object) -> None:
        self._files: dict[str, Any] = {}
        self._sizes: dict[Table, int] = {}
        self._columns: list[Column] = []

    def read(
        self, paths: dict[str, str], mask: list[str], cells: list[str], digested: list[str]
    ) -> dict[str, Any]:
        """Reads those of the inputs that hold tables. `cells` is the code that uses them."""
        masker = self._masker = Masker([*mask, *digested])
        try:
            for name, path in paths.items():
                self._files[name] = open_tables(path, name)
            self._files = {name: file for name, file in self._files.items() if file}
            tables = [(name, table) for name, file in self._files.items() for table in file.tables]
            for name, table in tables:  # noqa: B007
                self._sizes[table], columns = columns_of(table, len(tables) > 1)
                self._columns += columns
                table.masked.update(filter(masker.is_masked, table.names))
                table.has_header = bool(table.masked)
        except Exception as error:
            return {"unreadable": [name, f"{type(error).__name__}: {error}"]}
        self._links = [
            (one, two) for one, two in itertools.product(self._columns, repeat=2) if one.leads_to(two)
        ]
        # The two sides of a join need the same stand-ins.
        joins = [(one, two) for one, two in self._links if one.is_joined_to(two, cells)]
        for _, join in itertools.product(tables, joins):
            if any(column.name in column.table.masked for column in join):
                for column in join:
                    column.table.masked.add(column.name)
        for _, table in tables if mask or masker.found else []:
            for row in table.rows():
                for name, cell in zip(table.names, row):
                    if name in table.masked or type(cell) is not str:
                        masker.learn(cell, name in table.masked)
        return {
            "tables": [*self._files],
            "unknown": [name for name in mask if name.lower() not in masker.found],
        }

    def write(self, rows: int, targets: dict[str, str]) -> list[dict[str, Any]]:
        """Writes each file with about so many rows in each table, and says what those hold."""
        pick(rows, self._sizes, self._columns, self._links)
        for name, file in self._files.items():
            masked = {column for table in file.tables for column in table.masked}
            file.write(targets[name], functools.partial(self._masker.row, masked))
        return [
            {
                "name": f"{name} ({table.sheet})" if len(file.tables) > 1 else name,
                "rows": len(table.picked),
                "of": self._sizes[table],
                "real_columns": [
                    column or "(no name)" for column in table.names if column not in table.masked
                ],
                "masked_columns": [column for column in table.names if column in table.masked],
            }
            for name, file in self._files.items()
            for table in file.tables
        ]

    def search(self, path: str) -> bool | None:
        """Whether a file holds a masked value. None for one that cannot be searched: no text, or too long."""
        with open(path, "rb") as file:
            data = file.read(LARGEST_SEARCHED)
        # A notebook's JSON has escapes between the words.
        text = data.decode("utf-8", "replace").replace("\\n", " ").replace("\\t", " ")
        if b"\0" not in data and any(end - start > 4 for start, end in self._masker.spans(text)):
            return True
        return None if b"\0" in data or len(data) == LARGEST_SEARCHED else False
