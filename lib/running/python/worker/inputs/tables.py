"""Reads the tables in a file, and writes the file again with some of their rows."""

from __future__ import annotations

import bz2
import copy
import csv
import gzip
import io
import itertools
import json
import lzma
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable

from .parquet import Parquet

HEAD = 1000
BATCH = 20_000
PACKERS: dict[str, Any] = {"gz": gzip, "bz2": bz2, "xz": lzma}
# Takes a row and the names of its cells, and gives it as the sample may show it.
Mask = Callable[["Sequence[str]", "Sequence[Any]"], "list[Any]"]


class Table:
    def __init__(self, rows: Callable[[], Iterable[Sequence[Any]]], names: list[str] | None = None) -> None:
        """Without `names`, the header is the first row that is about as full as any. Titles may come before it."""
        self._rows, self.sheet = rows, ""
        head = [*itertools.islice(rows(), HEAD)]
        #: How many rows come before the data.
        self.start = 0
        if names is None:
            filled = [sum(cell not in (None, "") for cell in row) for row in head] or [0]
            enough = min(max(filled), max(2, max(filled) - 1))
            self.start = next(at for at, cells in enumerate(filled) if cells >= enough) + 1
            names = [str(cell or "").strip() for cell in head[self.start - 1]] if head else []
            # R writes no name for the first column.
            if head[self.start :] and all(
                len(row) == len(names) + 1 and row[-1] for row in head[self.start :]
            ):
                names.insert(0, "")
        self.names, self.head = names, head[self.start :]
        self.masked: set[str] = set()
        #: What passes for a header may be data, unless the user has named a column of it.
        self.has_header = False
        #: The places of the rows that the sample keeps.
        self.picked: set[int] = set()

    def rows(self) -> Iterator[Sequence[Any]]:
        return itertools.islice(self._rows(), self.start, None)

    def shown(self, at: int, row: Sequence[Any], mask: Mask) -> list[Any] | None:
        """The row that stands `at` this place in the file, as the sample has it."""
        if at >= self.start:
            return mask(self.names, row) if at - self.start in self.picked else None
        return [*row] if at == self.start - 1 and self.has_header else mask([""] * len(row), row)


class TextFile:
    def __init__(self, path: str, name: str) -> None:
        self._path, self._packer = path, PACKERS.get(name.rpartition(".")[2], io)
        with self._packer.open(path, "rb") as file:
            start = file.read(1 << 16)
        # Either way, bytes that are not text pass through as they are.
        is_utf8 = "\ufffd" not in start.decode("utf-8", "replace")[:-1]
        self._encoding = "utf-8" if is_utf8 else "latin-1"
        if start.startswith((b"\xff\xfe", b"\xfe\xff", b"\xef\xbb\xbf")):
            self._encoding = "utf-8-sig" if start[0] == 0xEF else "utf-16"

    def lines(self) -> Iterator[str]:
        with self.open(self._path, "rt") as file:
            yield from file

    def open(self, path: str, mode: str) -> Any:
        return self._packer.open(path, mode, encoding=self._encoding, errors="surrogateescape", newline="")


class Delimited(TextFile):
    def __init__(self, path: str, name: str) -> None:
        super().__init__(path, name)
        csv.field_size_limit(2**31 - 1)

        def usual_width(delimiter: str) -> int:
            head = itertools.islice(filter(None, csv.reader(self.lines(), delimiter=delimiter)), 100)
            widths = sorted(map(len, head)) or [0]
            return widths[len(widths) // 2]

        # Where two tie, the commas are decimal ones.
        self._delimiter = max("\t;|,", key=usual_width)
        self.tables = [Table(lambda: filter(None, csv.reader(self.lines(), delimiter=self._delimiter)))]

    def write(self, target: str, mask: Mask) -> None:
        """A row that needs no mask keeps its text, and so do the blank lines above the data."""
        table, at = self.tables[0], 0
        lines, again = itertools.tee(self.lines())
        reader, done = csv.reader(lines, delimiter=self._delimiter), 0
        with self.open(target, "wt") as file:
            for row in reader:
                text, done = "".join(itertools.islice(again, reader.line_num - done)), reader.line_num
                shown = table.shown(at, row, mask) if row or at < table.start else None
                at += bool(row)
                if shown == row:
                    file.write(text)
                elif shown is not None:
                    end = "\r\n" if text.endswith("\r\n") else "\n"
                    csv.writer(file, delimiter=self._delimiter, lineterminator=end).writerow(shown)


class JsonLines(TextFile):
    def __init__(self, path: str, name: str) -> None:
        super().__init__(path, name)
        names = [*dict.fromkeys(key for record in self._records() for key in record)]
        self.tables = [Table(lambda: ([*map(record.get, names)] for record in self._records()), names)]

    def _records(self) -> Iterator[dict[str, Any]]:
        return (dict(json.loads(line).items()) for line in self.lines() if line.strip())

    def write(self, target: str, mask: Mask) -> None:
        with self.open(target, "wt") as file:
            for at, record in enumerate(self._records()):
                if at in self.tables[0].picked:
                    file.write(json.dumps(dict(zip(record, mask([*record], [*record.values()])))) + "\n")


class ParquetFile:
    def __init__(self, path: str, _: str) -> None:
        self._file = Parquet(path)
        self.tables = [Table(lambda: _rows_of(self._file), self._file.names)]

    def write(self, target: str, mask: Mask) -> None:
        cut = copy.copy(self._file)
        cut.table = cut.rows_at(sorted(self.tables[0].picked))
        columns = zip(*(mask(cut.names, row) for row in _rows_of(cut)))
        for name, shown in zip(cut.names, map(list, columns)):
            # A dictionary would still list the values of the rows that are left out.
            if "ordered=0" in cut.type_of(name) or repr(shown) != repr(cut.values(name, 0, len(shown))):
                cut.replace(name, shown)
        cut.write(target)


def _rows_of(file: Parquet) -> Iterator[Sequence[Any]]:
    for start in range(0, len(file.table), BATCH):
        yield from zip(*(file.values(name, start, start + BATCH) for name in file.names))


class Workbook:
    """Only the values are written again: comments, formulas and pivot caches may hold data too."""

    def __init__(self, path: str, _: str) -> None:
        import openpyxl

        with open(path, "rb") as file:
            book = openpyxl.load_workbook(file, read_only=True, data_only=True)
            self._sheets = {}
            for sheet in book.worksheets:
                sheet.reset_dimensions()
                self._sheets[sheet.title] = [*sheet.values]
        self.tables = [Table(rows.__iter__) for rows in self._sheets.values()]
        for table, title in zip(self.tables, self._sheets):
            table.sheet = title

    def write(self, target: str, mask: Mask) -> None:
        import openpyxl

        book = openpyxl.Workbook()
        book.remove(book.active)
        for table in self.tables:
            sheet = book.create_sheet(table.sheet)
            for at, row in enumerate(self._sheets[table.sheet]):
                shown = table.shown(at, row, mask)
                if shown is not None:
                    sheet.append(shown)
        book.save(target)


FORMATS: dict[str, Any] = {
    r"\.(csv|tsv|tab|psv)(\.(gz|bz2|xz))?$": Delimited,
    r"\.(jsonl|ndjson)(\.(gz|bz2|xz))?$": JsonLines,
    r"\.(parquet|pq)$": ParquetFile,
    r"\.xls[xm]$": Workbook,
}


def open_tables(path: str, name: str) -> Any:
    """The file at `path`, in the format that its `name` says. None if that is not one of tables."""
    reader = next((FORMATS[ending] for ending in FORMATS if re.search(ending, name.lower())), None)
    return reader and reader(path, name.lower())
