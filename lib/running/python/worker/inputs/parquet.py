"""Parquet files, with pyarrow or with polars."""

from __future__ import annotations

from typing import Any


class Parquet:
    def __init__(self, path: str) -> None:
        self.table: Any
        try:
            import pyarrow.parquet

            self.table = pyarrow.parquet.ParquetFile(path).read()
        except ImportError:
            import polars

            self.table = polars.read_parquet(path, glob=False)
        self._is_arrow = hasattr(self.table, "column_names")
        self.names: list[str] = self.table.column_names if self._is_arrow else self.table.columns

    def type_of(self, name: str) -> str:
        column = self.table[name]
        return str(column.type if self._is_arrow else column.dtype).lower()

    def values(self, name: str, start: int, end: int) -> list[Any]:
        part = self.table[name][start:end]
        return list(part.to_pylist() if self._is_arrow else part.to_list())

    def rows_at(self, places: list[int]) -> Any:
        return self.table.take(places) if self._is_arrow and places else self.table[places or slice(0)]

    def replace(self, name: str, values: list[Any]) -> None:
        """Replaces the start of a column."""
        rest = self.table[name][len(values) :]
        if self._is_arrow:
            import pyarrow

            pieces = [pyarrow.array(values, rest.type), *filter(len, rest.chunks)]
            # A field's metadata may list the old values.
            field = self.table.field(name).remove_metadata()
            self.table = self.table.set_column(self.names.index(name), field, pyarrow.chunked_array(pieces))
        else:
            self.table = self.table.with_columns(type(rest)(name, values, rest.dtype).append(rest))

    def write(self, target: str) -> None:
        if self._is_arrow:
            import pyarrow.parquet

            pyarrow.parquet.write_table(self.table, target)
        else:
            self.table.write_parquet(target)
