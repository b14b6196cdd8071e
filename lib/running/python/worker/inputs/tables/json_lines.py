"""A JSON object on each line."""

from __future__ import annotations

import json
from collections.abc import Iterator, Sequence
from typing import Any

from .table import Rewrite, Table, TableFile, rewritten
from .text_file import TextFile


class JsonLines(TableFile):
    def __init__(self, path: str, name: str) -> None:
        self._file = TextFile(path, name)
        records = (json.loads(line) for line in self._lines())
        self._names = [*dict.fromkeys(key for record in records for key in _fields(record))]
        self.tables = [Table(lambda: map(self._row, self._lines()), self._names)]

    def write(self, target: str, rewrite: Rewrite) -> None:
        """A row that does not change keeps its text."""
        table = self.tables[0]
        row_at = rewritten(table, rewrite)
        names = dict(zip(self._names, rewrite.heading(table, self._names)))
        places = set(rewrite.places(table))
        with self._file.create(target) as file:
            for at, line in enumerate(self._lines()):
                if at not in places:
                    file.write("" if row_at(at, ()) is None else line)
                    continue
                record = json.loads(line)
                cells = dict(zip(self._names, rewrite.row(table, at, self._row(line))))
                changed = (
                    {names[key]: cells[key] for key in record} if isinstance(record, dict) else cells[""]
                )
                text = json.dumps(changed, ensure_ascii=line.isascii())
                file.write(line if repr(changed) == repr(record) else text + "\n")

    def _lines(self) -> Iterator[str]:
        return filter(str.strip, self._file.lines())

    def _row(self, line: str) -> Sequence[Any]:
        return [*map(_fields(json.loads(line)).get, self._names)]


def _fields(record: Any) -> dict[str, Any]:
    """A line with a list or a plain value is one cell, in a column with no name."""
    return record if isinstance(record, dict) else {"": record}
