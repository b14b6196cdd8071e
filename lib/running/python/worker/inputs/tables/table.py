"""What all formats share: a table's rows, its header, and a plan for writing it again."""

from __future__ import annotations

import itertools
import re
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, Callable, List

#: How many rows are looked at to learn a table's layout.
HEAD = 1000
MOST_TITLES = 50
NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")


class Misaligned(List[Any]):
    """A row whose cells may not stand under their names: it has too few or too many, or can be read in two ways."""

    #: The rows that it is if its quotes are plain text.
    other_reading: Sequence[Sequence[Any]] = ()


class Table:
    def __init__(self, rows: Callable[[], Iterable[Sequence[Any]]], names: list[str] | None = None) -> None:
        """Without `names`, the rows start with a header, and perhaps with titles above it."""
        self._rows = rows
        self.sheet = ""
        head = [*itertools.islice(rows(), HEAD)]
        #: The titles and the header.
        self.headings = head[: _header_place(head) + 1] if names is None else []
        self.head = head[len(self.headings) :]
        if names is None:
            names = ["" if cell is None else str(cell).strip() for cell in self.headings[-1]] if head else []
        #: R writes no name for the first column. A delimiter in each row's text looks the same.
        self.lacks_first_name = bool(self.head) and all(
            len(row) == len(names) + 1 and row[-1] for row in self.head
        )
        self.names = ["", *names] if self.lacks_first_name else names

    def rows(self) -> Iterator[Sequence[Any]]:
        return itertools.islice(self._rows(), len(self.headings), None)


class Rewrite:
    """How a file is written again. As it stands, it changes nothing."""

    #: Whether the lists of a file's categories lose the values that no row has any more.
    trims_categories = False

    def places(self, table: Table) -> list[int]:
        """The rows that are passed to `row` and written, in rising order."""
        return []

    def rest(self, table: Table) -> int | None:
        """The place from which all rows are copied as they are."""
        return 0

    def row(self, table: Table, place: int, cells: Sequence[Any]) -> Sequence[Any]:
        return cells

    def heading(self, table: Table, cells: Sequence[Any]) -> Sequence[Any]:
        return cells

    def category(self, table: Table, column: int, value: Any) -> Any:
        """A value in a column's list of categories."""
        return value

    def label(self, text: str) -> str:
        """A name or a note that is in no row: a sheet's title, a key, metadata."""
        return text


class TableFile:
    tables: list[Table]

    def write(self, target: str, rewrite: Rewrite) -> None:
        raise NotImplementedError


def rewritten(table: Table, rewrite: Rewrite) -> Callable[[int, Sequence[Any]], Sequence[Any] | None]:
    """Gives what becomes of the row at a place in the file, headings included. None for one that is left out."""
    places, rest, start = set(rewrite.places(table)), rewrite.rest(table), len(table.headings)

    def row_at(at: int, cells: Sequence[Any]) -> Sequence[Any] | None:
        if at < start:
            return rewrite.heading(table, cells)
        if at - start in places:
            return rewrite.row(table, at - start, cells)
        return cells if rest is not None and at - start >= rest else None

    return row_at


def has_number(row: Sequence[Any]) -> bool:
    return any(NUMBER.fullmatch(str(cell).strip()) for cell in row)


def _header_place(head: list[Sequence[Any]]) -> int:
    """The first row that is about as full as the data. One cell may be empty, above an index."""
    filled = [sum(cell not in (None, "") for cell in row) for row in head] or [0]
    usual = sorted(filled)[len(filled) * 9 // 10]
    enough = min(usual, max(2, usual - 1))
    place = next((at for at, cells in enumerate(filled[:MOST_TITLES]) if cells >= enough), 0)
    below = head[place + 1 : place + 3]
    is_title = (
        len(below) == 2
        and filled[place] < filled[place + 1]
        and not has_number(below[0])
        and has_number(below[1])
    )
    return place + is_title
