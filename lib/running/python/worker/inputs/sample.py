"""Cuts a run's tables down to a sample, and searches files for the values that it masked."""

from __future__ import annotations

import itertools
from collections.abc import Sequence
from typing import Any

from .joins import Column, Joins, columns_of
from .masks.masker import Masker
from .masks.search import Search, is_text
from .picking import Picker
from .tables.formats import open_tables
from .tables.table import Misaligned, Rewrite, Table, TableFile

#: A header may have several rows, or stand below what was taken for it.
ROWS_WITH_NAMES = 10


class Cut(Rewrite):
    """The picked rows of each table, with stand-ins."""

    trims_categories = True

    def __init__(self, masker: Masker, masked: dict[Table, set[int]], picked: dict[Table, list[int]]) -> None:
        self._masker, self._masked, self._picked = masker, masked, picked

    def places(self, table: Table) -> list[int]:
        return self._picked[table]

    def rest(self, table: Table) -> int | None:
        return None

    def row(self, table: Table, place: int, cells: Sequence[Any]) -> Sequence[Any]:
        if not self._masker.has_masks:
            return cells
        masked = self._masked[table]
        # The masked value may be in any of its cells.
        masks_all = bool(masked) and isinstance(cells, Misaligned)
        named = enumerate(zip(cells, itertools.chain(table.names, itertools.repeat(""))))
        return [
            cell
            if isinstance(cell, str) and self._masker.is_asked_for(cell)
            else self._masker.cell(cell, name, masks_all or at in masked)
            for at, (cell, name) in named
        ]

    def heading(self, table: Table, cells: Sequence[Any]) -> Sequence[Any]:
        def shown(at: int, cell: Any) -> Any:
            is_value = at in self._masked[table] and _is_data(cell, self._masker)
            is_label = isinstance(cell, str) and not is_value
            return self.label(cell) if is_label else self._masker.cell(cell, "", is_value)

        return [*itertools.starmap(shown, enumerate(cells))]

    def category(self, table: Table, column: int, value: Any) -> Any:
        return self._masker.cell(value, table.names[column], column in self._masked[table])

    def label(self, text: str) -> str:
        return self._masker.label(text)


def _is_data(heading: object, masker: Masker) -> bool:
    """What passes for the header of a column that a join masks may be its first value."""
    text = str(heading).strip()
    is_name = text.replace(" ", "_").isidentifier() or masker.is_masked(text)
    return heading is not None and not is_name


class Service:
    def __init__(self, _: object) -> None:
        self._files: dict[str, TableFile] = {}
        self._sizes: dict[Table, int] = {}
        self._masked: dict[Table, set[int]] = {}
        self._first_size: int | None = None

    def read(
        self, paths: dict[str, str], mask: list[str], digested: list[str], code: str, own_text: str
    ) -> dict[str, Any]:
        """Reads those of the inputs that hold tables. `code` uses them, and `own_text` is all that the user wrote."""
        masker = self._masker = Masker([*mask, *digested], code)
        self._search = Search(masker, own_text)
        self._files, columns, unreadable = {}, [], None
        for name, path in paths.items():
            try:
                file = open_tables(path, name)
                if not file:
                    continue
                for table in file.tables:
                    self._sizes[table], its_columns = columns_of(
                        table, is_alone=len(paths) == len(file.tables) == 1
                    )
                    columns += its_columns
                self._files[name] = file
            except Exception as error:
                unreadable = unreadable or [name, f"{type(error).__name__}: {error}"]
        file_names = {table: name for name, file in self._files.items() for table in file.tables}
        columns = [column for column in columns if column.table in file_names]
        self._sizes = {table: self._sizes[table] for table in file_names}
        joins = Joins(columns, file_names, code)
        self._picker = Picker(self._sizes, columns, joins.links())
        self._choose_masked(columns, joins)
        self._learn(looks_inside=bool(mask))
        return {
            "tables": [*self._files],
            "unreadable": unreadable,
            "unknown": [name for name in mask if not masker.has_found(name)],
            "has_masks": masker.has_masks,
        }

    def write(self, rows: int, targets: dict[str, str]) -> dict[str, Any]:
        """Writes each file with about so many rows in each table, and says what those hold."""
        self._first_size = self._first_size or rows
        picked = self._picker.pick(rows, follows_guesses=rows > self._first_size)
        cut = Cut(self._masker, self._masked, picked)
        tables = []
        for name, file in self._files.items():
            try:
                file.write(targets[name], cut)
            except Exception as error:
                return {"unwritable": [name, f"{type(error).__name__}: {error}"]}
            for table in file.tables:
                names = [*enumerate(cut.heading(table, table.names))]
                masked = self._masked[table]
                tables.append(
                    {
                        "name": f"{name} ({cut.label(table.sheet)})" if len(file.tables) > 1 else name,
                        "rows": len(picked[table]),
                        "of": self._sizes[table],
                        "real_columns": [column or "(no name)" for at, column in names if at not in masked],
                        "masked_columns": [column or "(no name)" for at, column in names if at in masked],
                    }
                )
        return {"tables": tables}

    def search(self, path: str, name: str, origin: str) -> dict[str, Any]:
        """The first masked value in a file or in its `name`, and whether all of the file could be searched."""
        found = self._search.in_text(name, origin) or self._search.in_file(path, origin)
        return {"found": found, "is_text": is_text(path)}

    def _choose_masked(self, columns: list[Column], joins: Joins) -> None:
        masker = self._masker
        for table in self._sizes:
            self._search.labels.update([table.sheet, *table.names])
            masked = self._masked[table] = {
                at for at, name in enumerate(table.names) if masker.is_masked(name)
            }
            for row in [*table.headings[:-1], *table.head[:ROWS_WITH_NAMES]] if table.headings else []:
                names = ((at, cell) for at, cell in enumerate(row) if isinstance(cell, str))
                masked.update(
                    at for at, name in names if masker.is_asked_for(name) and masker.is_masked(name)
                )
            if table.lacks_first_name:
                masked.update([at - 1 for at in masked if at > 1])
        for column in joins.joined_to(one for one in columns if one.at in self._masked[one.table]):
            self._masked[column.table].add(column.at)

    def _learn(self, looks_inside: bool) -> None:
        """`looks_inside` also seeks masked names among the keys of nested values."""
        masker = self._masker
        for table, masked in self._masked.items():
            has_nested = any(isinstance(cell, (dict, list)) for row in table.head for cell in row)
            if not (masked or looks_inside or has_nested):
                continue
            for at in masked:
                if at < len(table.names) and _is_data(table.names[at], masker):
                    masker.learn(table.names[at], "", True)
            for row in table.rows():
                for cells in [row, *getattr(row, "other_reading", ())]:
                    for at, (cell, name) in enumerate(zip(cells, table.names)):
                        if at in masked or type(cell) is not str or cell[:1] in ("{", "["):
                            masker.learn(cell, name, at in masked)
        masker.finish_learning()
