"""Text with a row on each line, whose fields a delimiter or spaces part.

`csv.reader` reads only plain, whole lines. It takes any quote at the start of a field for the start of a quoted one, so a stray
quote hides the rows below it in one cell. It also forgets how a field was spelled.
"""

from __future__ import annotations

import collections
import csv
import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from .table import Misaligned, Rewrite, Table, TableFile, has_number, rewritten
from .text_file import TextFile

# Where two fit equally well, the commas are decimal ones.
DELIMITERS = "\t;,|"
SPACES = " "
SNIFFED_LINES = 200
MOST_LINES_IN_A_ROW = 100_000
QUOTED = re.compile(r' *"([^"]*(?:""[^"]*)*)" *')


class Dialect:
    """Parts the lines of a file into records, and a record into fields as they are spelled."""

    def __init__(self, delimiter: str, width: int = 0) -> None:
        self.delimiter, self.width = delimiter, width
        self._strict = csv.reader((), delimiter=delimiter, strict=True).dialect
        mark = re.escape(delimiter)
        self._field = re.compile(rf'{mark}( *"[^"]*(?:""[^"]*)*" *(?={mark}|\Z)|[^{mark}]*)')
        closed_field = rf'(?: *"[^"]*(?:""[^"]*)*" *|(?! *")[^{mark}]*){mark}'
        self._ends_in_open_quote = re.compile(rf'(?:{closed_field})* *"[^"]*(?:""[^"]*)*').fullmatch

    def whole_row(self, line: str) -> list[str] | None:
        """A quick way for the usual line, which is one well-formed row by itself."""
        if self.delimiter == SPACES or self.width < 2:
            return None
        if '"' not in line:
            cells = line.rstrip("\r\n").split(self.delimiter)
        elif self.delimiter + ' "' in line or line[0] == " ":
            return None
        else:
            try:
                cells = next(csv.reader((line,), self._strict))
            except csv.Error:
                return None
        return cells if len(cells) == self.width else None

    def has_fields(self, record: str) -> bool:
        return bool(record.strip(None if self.delimiter == SPACES else " \r\n"))

    def fields(self, record: str) -> list[str]:
        text = record.rstrip("\r\n")
        if self.delimiter == SPACES:
            return re.findall(r"\s*\S+\s*", text)
        plain = text.split(self.delimiter)
        if '"' not in text:
            return plain
        quoted = self._field.findall(self.delimiter + text)
        return plain if len(quoted) != self.width == len(plain) else quoted

    def cells(self, record: str) -> list[str]:
        fields = self.fields(record)
        if self.delimiter == SPACES:
            return [field.strip() for field in fields]
        return [_unquoted(field) if '"' in field else field for field in fields] if '"' in record else fields

    def records(self, lines: Iterable[str]) -> Iterator[tuple[list[str], list[str] | None]]:
        """The lines of each record, and its `whole_row`. Only a quoted field with line breaks takes several lines."""
        source = iter(lines)
        again: collections.deque[str] = collections.deque()

        def next_line() -> str:
            return again.popleft() if again else next(source, "")

        for first in iter(next_line, ""):
            record, row = [first], self.whole_row(first)
            if not row and '"' in first and self.delimiter != SPACES and self._ends_in_open_quote(first):
                for line in itertools.islice(iter(next_line, ""), MOST_LINES_IN_A_ROW):
                    record.append(line)
                    # The quote in front stands for the one that is still open.
                    if not self._ends_in_open_quote('"' + line):
                        break
            if len(record) > 1 and not self._is_one_row("".join(record)):
                again.extendleft(reversed(record[1:]))
                del record[1:]
            yield record, row

    def spelled(self, record: str, cells: Sequence[Any]) -> str:
        """The record with other cells. Each field keeps its quotes and the spaces around it."""
        fields = self.fields(record)
        for at, (old, new) in enumerate(zip(self.cells(record), cells)):
            if old == new:
                continue
            if self.delimiter == SPACES:
                fields[at] = fields[at].replace(old, new)
            elif QUOTED.fullmatch(fields[at]) or self.delimiter in new or "\n" in new:
                indent = fields[at][: len(fields[at]) - len(fields[at].lstrip(" "))]
                fields[at] = '{}"{}"'.format(indent, new.replace('"', '""'))
            else:
                fields[at] = new
        joiner = "" if self.delimiter == SPACES else self.delimiter
        return joiner.join(fields) + record[len(record.rstrip("\r\n")) :]

    def _is_one_row(self, text: str) -> bool:
        """Whether each line break is inside a well-formed quoted field, and the fields make a row."""
        fields = self.fields(text)
        is_well_formed = all(QUOTED.fullmatch(field) for field in fields if "\n" in field or "\r" in field)
        return is_well_formed and (not self.width or len(fields) >= self.width - 1)


def _unquoted(field: str) -> str:
    found = QUOTED.fullmatch(field)
    return found[1].replace('""', '"') if found else field


def dialect_of(lines: list[str]) -> Dialect:
    """The one under which most lines have the same number of fields. With none, each line is one field."""

    def usual_width(delimiter: str) -> tuple[int, int]:
        dialect = Dialect(delimiter)
        widths: collections.Counter[int] = collections.Counter()
        for record, _ in dialect.records(lines):
            widths[len(dialect.fields("".join(record)))] += len(record)
        return max(((count, width) for width, count in widths.items() if width > 1), default=(0, 1))

    fits = {delimiter: usual_width(delimiter) for delimiter in DELIMITERS}
    best = max(fits, key=lambda delimiter: fits[delimiter][0])
    if fits[best][0] * 3 > len(lines):
        return Dialect(best, fits[best][1])
    count, width = usual_width(SPACES)
    first = next((line.split() for line in lines if not line.startswith("#")), [])
    has_numbers = sum(has_number(line.split()) for line in lines) * 2 >= len(lines)
    is_spaced = count * 2 > len(lines) and len(first) == width and has_numbers
    return Dialect(SPACES, width) if is_spaced else Dialect(",", 1)


class Delimited(TableFile):
    def __init__(self, path: str, name: str, may_lack_header: bool = False) -> None:
        self._file = TextFile(path, name)
        self._dialect = dialect_of([*itertools.islice(filter(str.strip, self._file.lines()), SNIFFED_LINES)])
        # How many cells a row may have.
        self._fewest = self._most = self._dialect.width
        rows = (row for row in self._rows() if not isinstance(row, Misaligned) and not row[0].startswith("#"))
        has_header = not may_lack_header or not has_number(next(rows, []))
        table = Table(self._rows, None if has_header else [""] * self._dialect.width)
        self.tables = [table]
        if has_header:
            self._fewest, self._most = _without_empty_end(table.names), len(table.names)

    def write(self, target: str, rewrite: Rewrite) -> None:
        """A row that does not change keeps its text, and so do the blank lines above the data."""
        table = self.tables[0]
        row_at, start, rest = rewritten(table, rewrite), len(table.headings), rewrite.rest(table)
        end = start + (max(rewrite.places(table), default=-1) + 1 if rest is None else rest)
        at = lines_done = 0
        with self._file.create(target) as file:
            for record, row in self._dialect.records(self._file.lines()):
                if at >= end:
                    break
                text, lines_done = "".join(record), lines_done + len(record)
                if not self._dialect.has_fields(text):
                    file.write(text if at < start or rest is not None else "")
                    continue
                cells = row_at(at, self._row(record, row))
                at += 1
                if cells is not None:
                    file.write(self._dialect.spelled(text, cells))
            if rest is not None:
                file.writelines(itertools.islice(self._file.lines(), lines_done, None))

    def _rows(self) -> Iterator[Sequence[Any]]:
        for record, row in self._dialect.records(self._file.lines()):
            if row and len(row) == self._most:
                yield row
            elif self._dialect.has_fields(record[0]):
                yield self._row(record, row)

    def _row(self, record: list[str], whole_row: list[str] | None) -> list[str]:
        dialect = self._dialect
        cells = whole_row or dialect.cells("".join(record))
        if len(record) > 1 and dialect.width > 1:
            apart = [line.rstrip("\r\n").split(dialect.delimiter) for line in record if line.strip()]
            if all(len(row) == len(cells) for row in apart):
                row = Misaligned(cells)
                row.other_reading = apart
                return row
        fits = len(cells) == self._most or (
            len(cells) >= self._fewest and _without_empty_end(cells) <= self._most
        )
        return cells if fits else Misaligned(cells)


def _without_empty_end(cells: Sequence[str]) -> int:
    """How many cells there are, but for the empty ones that a spreadsheet adds at the end."""
    return max((at + 1 for at, cell in enumerate(cells) if cell.strip()), default=0)
