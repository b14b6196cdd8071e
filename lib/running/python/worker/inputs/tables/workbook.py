"""Excel workbooks, with openpyxl."""

from __future__ import annotations

import itertools
from collections.abc import Iterator
from typing import Any

from .table import Rewrite, Table, TableFile, rewritten


class Workbook(TableFile):
    """Only the values and their number formats are written again: comments, formulas and caches may hold data."""

    def __init__(self, path: str, _: str) -> None:
        self._path = path
        self.tables = []
        for sheet in self._sheets():
            rows = [*sheet.values]
            # A format on whole columns makes a million empty rows.
            while rows and all(cell is None for cell in rows[-1]):
                rows.pop()
            self.tables.append(Table(rows.__iter__))
            self.tables[-1].sheet = sheet.title

    def write(self, target: str, rewrite: Rewrite) -> None:
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for source, table in zip(self._sheets(), self.tables):
            book.epoch = source.parent.epoch
            sheet, row_at = book.create_sheet(rewrite.label(table.sheet)), rewritten(table, rewrite)
            filled = itertools.islice(source.rows, len(table.headings) + sum(1 for _ in table.rows()))
            rows = ((row, row_at(at, [cell.value for cell in row])) for at, row in enumerate(filled))
            kept = ((row, values) for row, values in rows if values is not None)
            for number, (row, values) in enumerate(kept, 1):
                for column, (old, value) in enumerate(zip(row, values), 1):
                    if value is not None:
                        _fill(sheet.cell(number, column), value, old)
        book.save(target)

    def _sheets(self) -> Iterator[Any]:
        import openpyxl

        with open(self._path, "rb") as file:
            for sheet in openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets:
                sheet.reset_dimensions()
                yield sheet


def _fill(cell: Any, value: Any, old: Any) -> None:
    cell.value = value
    if old.value is not None:
        cell.number_format = old.number_format
    # openpyxl takes a text that starts with `=` for a formula, and `#N/A` for an error.
    if isinstance(value, str) and old.data_type != "e":
        cell.data_type = "s"
