"""Writes a run's inputs again with other values, or with a row less, for the challenge."""

from __future__ import annotations

import collections
import copy
import decimal
import itertools
import json
import os
import re
from collections.abc import Sequence
from typing import Any, Callable

from .spoiled import Spoiled
from .tables.delimited import Delimited
from .tables.formats import PACKED, open_tables
from .tables.json_lines import JsonLines
from .tables.table import Misaligned, Rewrite, Table, TableFile, has_number
from .tables.text_file import TextFile
from .varied_numbers import is_key, varied_column

#: Of a longer table, only the start is varied.
MOST_VARIED = 100_000
LARGEST, LARGEST_READ_WHOLE = 1e9, 50e6
#: A list in a list is a row, whose places are columns, if it is no longer than this.
WIDEST_ROW = 50


class Input:
    rows: int
    #: A plain list, in which no other file can be looking a row up.
    is_list: bool

    def write(self, target: str, values: bool, drop: str | None) -> bool:
        """Gives its columns other `values`, and leaves the `first` or `last` row out. False if nothing changes."""
        raise NotImplementedError

    def spoil(self, target: str, way: str) -> bool:
        """Writes it with a fault. False if nothing changes."""
        return False


class Variation(Rewrite):
    def __init__(self, rows: dict[Table, list[Any]], dropped: dict[Table, int]) -> None:
        self._rows, self._dropped = rows, dropped

    def places(self, table: Table) -> list[int]:
        return [place for place in range(len(self._rows[table])) if place != self._dropped.get(table)]

    def rest(self, table: Table) -> int | None:
        return len(self._rows[table])

    def row(self, table: Table, place: int, cells: Sequence[Any]) -> Sequence[Any]:
        return list(self._rows[table][place])


class Tables(Input):
    def __init__(self, file: TableFile) -> None:
        self._file = file
        self._heads = {table: [*itertools.islice(table.rows(), MOST_VARIED)] for table in file.tables}
        self.rows = max(map(len, self._heads.values()))
        self.is_list = all(len(table.names) == 1 for table in file.tables)

    def write(self, target: str, values: bool, drop: str | None) -> bool:
        varied, dropped, has_changed = {}, {}, False
        for table, head in self._heads.items():
            varied[table] = [[*map(_copied, row)] for row in head]
            places = [place for place, row in enumerate(head) if _is_data(row)]
            rows = [varied[table][place] for place in places]
            spare = _row_to_drop(rows, drop) if len(head) == self.rows else None
            if spare is not None:
                dropped[table] = places[spare]
            has_moved = values and self._vary(table, rows, may_rotate=spare is None)
            has_changed = has_changed or has_moved or spare is not None
        if has_changed:
            self._file.write(target, Variation(varied, dropped))
        return has_changed

    def spoil(self, target: str, way: str) -> bool:
        spoiled = Spoiled(way, self._heads, reads_text=isinstance(self._file, Delimited))
        if spoiled.has_fault:
            self._file.write(target, spoiled)
        return spoiled.has_fault

    def _vary(self, table: Table, rows: list[list[Any]], may_rotate: bool) -> bool:
        names = [*table.names]
        if table.headings and len(names) > 1 and not names[0]:
            names[0] = "index"
        numbers = Numbers(reads_text=isinstance(self._file, Delimited))
        for row in rows:
            for at, name in enumerate(names[: len(row)]):
                numbers.collect(row, at, (at,), name, is_in_list=True)
        if numbers.vary():
            return True
        # A table without numbers is varied by moving its last column up one row.
        rows = [row for row in rows if len(row) == len(names)]
        last = [row[-1] for row in rows]
        if not may_rotate or len(names) < 2 or is_key(names[-1]) or len(set(map(repr, last))) < 2:
            return False
        for row, cell in zip(rows, [*last[1:], last[0]]):
            row[-1] = cell
        return True


class JsonDocument(Input):
    def __init__(self, file: TextFile) -> None:
        self._file = file
        self._text = "".join(file.lines())
        document = json.loads(self._text)
        self.rows = max(map(len, _outer_lists(document)), default=0)
        self.is_list = isinstance(document, list) and not any(
            isinstance(item, (dict, list)) for item in document
        )

    def write(self, target: str, values: bool, drop: str | None) -> bool:
        holder = [json.loads(self._text)]
        # Lists of one length are the columns of one table, and lose the same row.
        longest = [items for items in _outer_lists(holder[0]) if len(items) == self.rows]
        spare = _row_to_drop(
            [[cell for item in items for cell in _cells(item)] for items in zip(*longest)], drop
        )
        numbers = Numbers(reads_text=False)
        numbers.collect(holder, 0, (), "", is_in_list=False)
        has_moved = values and numbers.vary()
        for items in longest if spare is not None else []:
            del items[spare or 0]
        with self._file.create(target) as file:
            json.dump(holder[0], file, ensure_ascii=self._text.isascii())
        return has_moved or spare is not None


class Prose(Input):
    """It has no columns: it loses a line, or a word when it is one line."""

    is_list = True

    def __init__(self, file: TextFile) -> None:
        self._file = file
        text = "".join(file.lines())
        self._pieces = re.findall(r"\s*\S[^\r\n]*" if "\n" in text.strip() else r"\s*\S+", text)
        self._ending = text[sum(map(len, self._pieces)) :]
        self.rows = len(self._pieces)

    def write(self, target: str, values: bool, drop: str | None) -> bool:
        kept = "".join(self._pieces[1:]).lstrip() if drop == "first" else "".join(self._pieces[:-1])
        with self._file.create(target) as file:
            file.write(kept + self._ending)
        return bool(drop) and self.rows > 1


class Numbers:
    """The numbers of nested lists and objects. Those at one path are a column."""

    def __init__(self, reads_text: bool) -> None:
        self._types = (str,) if reads_text else (int, float, decimal.Decimal)
        self._columns: dict[tuple[Any, ...], tuple[str, list[tuple[Any, Any]]]] = {}

    def collect(self, holder: Any, key: Any, path: tuple[Any, ...], name: str, is_in_list: bool) -> None:
        value = holder[key]
        if isinstance(value, dict):
            for field in value:
                self.collect(value, field, (*path, field), str(field), is_in_list)
        elif isinstance(value, list):
            is_row = is_in_list and len(value) <= WIDEST_ROW
            for at in range(len(value)):
                self.collect(value, at, (*path, at if is_row else None), name, True)
        elif type(value) in self._types:
            self._columns.setdefault(path, (name, []))[1].append((holder, key))

    def vary(self) -> bool:
        """Changes them where they stand. False if none changed."""
        has_moved = False
        for name, places in self._columns.values():
            texts = [str(holder[key]).strip() for holder, key in places]
            for (holder, key), old, new in zip(places, texts, varied_column(name, texts)):
                if new != old:
                    holder[key] = _like(holder[key], old, new)
                    has_moved = True
        return has_moved


def _like(cell: Any, old: str, new: str) -> Any:
    if isinstance(cell, str):
        return cell.replace(old, new)
    # JSON has whole numbers among fractions.
    return float(new) if isinstance(cell, int) and not new.lstrip("-").isdigit() else type(cell)(new)


def _copied(cell: Any) -> Any:
    return copy.deepcopy(cell) if isinstance(cell, (dict, list)) else cell


def _is_data(row: Sequence[Any]) -> bool:
    """Comments and footers are not."""
    return bool(row) and not isinstance(row, Misaligned) and not str(row[0]).startswith("#")


def _cells(item: Any) -> list[Any]:
    return [*item.values()] if isinstance(item, dict) else item if isinstance(item, list) else [item]


def _outer_lists(value: Any) -> list[list[Any]]:
    if isinstance(value, dict):
        return [items for part in value.values() for items in _outer_lists(part)]
    return [value] if isinstance(value, list) else []


def _row_to_drop(rows: list[list[Any]], drop: str | None) -> int | None:
    """For `last`, the last row that can go without a category going with it."""
    if not drop or len(rows) < 2:
        return None
    if drop == "first":
        return 0
    columns = [[*map(repr, column)] for column in itertools.zip_longest(*rows)]
    counted = [(column, collections.Counter(column)) for column in columns]
    categories = [(column, counts) for column, counts in counted if len(counts) * 2 <= len(rows)]
    spare = (
        at for at in range(len(rows) - 1, 0, -1) if all(counts[one[at]] > 1 for one, counts in categories)
    )
    return next(spare, None)


def _open_json(path: str, name: str) -> Input:
    file = TextFile(path, name)
    start = "".join(itertools.islice(file.lines(), 2))
    return Tables(JsonLines(path, name)) if re.match(r"[\[{].*[\]}]\r?\n[\[{]", start) else JsonDocument(file)


def _open_text(path: str, name: str) -> Input | None:
    """A table if most of its lines have numbers in the same places."""
    if any("\0" in line for line in itertools.islice(TextFile(path, name).lines(), 100)):
        return None
    file = Delimited(path, name, may_lack_header=True)
    table = file.tables[0]
    numeric = sum(_is_data(row) and has_number(row) for row in table.head)
    return Tables(file) if numeric and numeric * 2 >= len(table.head) else Prose(TextFile(path, name))


#: For files that may be no table.
OTHER_FORMATS: dict[str, Callable[[str, str], Input | None]] = {
    rf"\.(geo)?json{PACKED}": _open_json,
    rf"(\.(txt|text|dat|data|log|md|lst|list)|^[^.]+){PACKED}": _open_text,
}


def _open_input(path: str) -> Input | None:
    name, size = os.path.basename(path).lower(), os.path.getsize(path)
    if size > (LARGEST_READ_WHOLE if name.endswith("json") else LARGEST):
        return None
    file = open_tables(path, name)
    if file:
        return Tables(file)
    reader = next((OTHER_FORMATS[ending] for ending in OTHER_FORMATS if re.search(ending, name)), None)
    return reader(path, name) if reader else None


class Service:
    def __init__(self, _: object) -> None:
        self._inputs: dict[str, Input] = {}

    def open(self, path: str) -> dict[str, Any] | None:
        """None for a file that is not varied: of another format, too large, or not what its name says."""
        try:
            opened = _open_input(path)
        except Exception:
            return None
        if not opened:
            return None
        self._inputs[path] = opened
        return {"rows": opened.rows, "isList": opened.is_list}

    def vary(self, path: str, target: str, values: bool, drop: str | None) -> bool:
        """Whether it wrote a file that differs."""
        try:
            return self._inputs[path].write(target, values, drop)
        except (ValueError, OverflowError):
            # A value does not fit its column's type.
            return False

    def spoil(self, path: str, target: str, way: str) -> bool:
        """Whether it wrote a file with that fault."""
        try:
            return self._inputs[path].spoil(target, way)
        except (TypeError, ValueError, OverflowError):
            # The column's type already refuses the value.
            return False
