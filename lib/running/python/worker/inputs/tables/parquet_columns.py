"""The columns of a Parquet file, through pyarrow or through polars."""

from __future__ import annotations

import importlib.util
import uuid
from typing import Any, Callable

#: A longer list of ordered categories is data, and keeps only the values that the rows have.
MOST_CATEGORIES = 30
#: Where polars lists the values of an Enum again, each as `length;text`.
ENUM_KEYS = (b"_PL_ENUM_VALUES", b"_PL_ENUM_VALUES2")


class Columns:
    def __init__(self, table: Any, names: list[str]) -> None:
        self.table, self.names = table, names

    def __len__(self) -> int:
        return len(self.table)

    def values(self, at: int, start: int, end: int) -> list[Any]:
        """A time that Python's types cannot hold is given as the number that is stored."""
        raise NotImplementedError

    def taken(self, places: list[int], rest: int) -> Columns:
        """The rows at these places, and all from `rest` on."""
        raise NotImplementedError

    def replace_start(self, at: int, values: list[Any]) -> None:
        raise NotImplementedError

    def has_categories(self, at: int) -> bool:
        """Such a column also stores values that none of its rows has."""
        raise NotImplementedError

    def ordered_categories(self, at: int) -> list[Any]:
        raise NotImplementedError

    def replace_categories(self, at: int, values: list[Any], order: list[Any]) -> None:
        """Replaces the whole column. Its categories are those of `order`, and then the other values."""
        raise NotImplementedError

    def metadata(self) -> list[bytes]:
        return []

    def write(self, target: str, names: list[str], label: Callable[[str], str]) -> None:
        raise NotImplementedError


def _worth_keeping(categories: list[Any], values: list[Any]) -> list[Any]:
    used = set(values)
    return [value for value in categories if value in used or len(categories) <= MOST_CATEGORIES]


def _categories(values: list[Any], order: list[Any]) -> list[Any]:
    return [value for value in dict.fromkeys([*order, *values]) if value is not None]


class ArrowColumns(Columns):
    def __init__(self, table: Any, write: Callable[[Any, str], None]) -> None:
        super().__init__(table, table.column_names)
        self._write = write

    @staticmethod
    def read(path: str) -> ArrowColumns:
        import pyarrow.parquet

        file = pyarrow.parquet.ParquetFile(path)
        stored = [file.schema.column(at) for at in range(len(file.schema))]
        # pyarrow reads these two as bytes, and would write them as such.
        unknown = {"INTERVAL"} if "arrow.uuid" in str(file.schema_arrow) else {"INTERVAL", "UUID"}
        if any(str(column.logical_type).upper() in unknown for column in stored) and importlib.util.find_spec(
            "duckdb"
        ):
            return ArrowColumns._read_with_duckdb(path)
        options = {}
        if any(column.physical_type == "INT96" for column in stored):
            # Spark's timestamps reach further than nanoseconds since 1970 do.
            file = pyarrow.parquet.ParquetFile(path, coerce_int96_timestamp_unit="us")
            options = {"use_deprecated_int96_timestamps": True}
        return ArrowColumns(
            file.read(), lambda table, target: pyarrow.parquet.write_table(table, target, **options)
        )

    @staticmethod
    def _read_with_duckdb(path: str) -> ArrowColumns:
        import duckdb
        import pyarrow

        connection = duckdb.connect()
        connection.execute("set arrow_lossless_conversion = true")
        table = pyarrow.table(connection.read_parquet(path, hive_partitioning=False))
        return ArrowColumns(table, lambda table, target: connection.from_arrow(table).write_parquet(target))

    def values(self, at: int, start: int, end: int) -> list[Any]:
        part = self.table.column(at)[start:end]
        try:
            return list(part.to_pylist())
        except (OverflowError, ValueError):
            return [*map(_value_of, part)]

    def taken(self, places: list[int], rest: int) -> Columns:
        import pyarrow

        # Slices work for every type, where `take` does not.
        starts = [place for at, place in enumerate(places) if not at or places[at - 1] != place - 1]
        ends = [place + 1 for at, place in enumerate(places) if places[at + 1 : at + 2] != [place + 1]]
        pieces = [self.table[start:end] for start, end in zip(starts, ends)]
        return ArrowColumns(pyarrow.concat_tables([*pieces, self.table[rest:]]), self._write)

    def replace_start(self, at: int, values: list[Any]) -> None:
        import pyarrow

        rest = self.table.column(at)[len(values) :]
        pieces = [_array(values, rest.type), *filter(len, rest.chunks)]
        self.table = self.table.set_column(at, self.table.field(at), pyarrow.chunked_array(pieces))

    def has_categories(self, at: int) -> bool:
        return "dictionary<" in str(self.table.field(at).type)

    def ordered_categories(self, at: int) -> list[Any]:
        column = self.table.column(at)
        if not getattr(column.type, "ordered", False):
            return []
        # The rows of one row group share a dictionary.
        lists = {
            tuple(buffer and buffer.address for buffer in chunk.dictionary.buffers()): chunk
            for chunk in column.chunks
        }
        listed = [value for chunk in lists.values() for value in chunk.dictionary.to_pylist()]
        return _worth_keeping([*dict.fromkeys(listed)], column.to_pylist())

    def replace_categories(self, at: int, values: list[Any], order: list[Any]) -> None:
        import pyarrow

        field = self.table.field(at)
        if not pyarrow.types.is_dictionary(field.type):
            return self.replace_start(at, values)
        categories = _categories(values, order)
        codes = {value: code for code, value in enumerate(categories)}
        column = pyarrow.DictionaryArray.from_arrays(
            pyarrow.array([*map(codes.get, values)], field.type.index_type),
            _array(categories, field.type.value_type),
            ordered=field.type.ordered,
        )
        listed = "".join(f"{len(str(value).encode())};{value}" for value in categories).encode()
        metadata = {
            key: listed if key in ENUM_KEYS else value for key, value in (field.metadata or {}).items()
        }
        self.table = self.table.set_column(at, field.with_metadata(metadata), column)

    def metadata(self) -> list[bytes]:
        holders = [self.table.schema, *self.table.schema]
        return [text for holder in holders for item in (holder.metadata or {}).items() for text in item]

    def write(self, target: str, names: list[str], label: Callable[[str], str]) -> None:
        import pyarrow

        def relabelled(text: bytes) -> bytes:
            return label(text.decode("utf-8", "surrogateescape")).encode("utf-8", "surrogateescape")

        def metadata_of(holder: Any) -> dict[bytes, bytes]:
            items = (holder.metadata or {}).items()
            return {relabelled(key): value if key in ENUM_KEYS else relabelled(value) for key, value in items}

        fields = [
            field.with_name(name).with_metadata(metadata_of(field))
            for field, name in zip(self.table.schema, names)
        ]
        schema = pyarrow.schema(fields, metadata_of(self.table.schema))
        self._write(pyarrow.Table.from_arrays(self.table.columns, schema=schema), target)


def _value_of(scalar: Any) -> Any:
    try:
        return scalar.as_py()
    except (OverflowError, ValueError):
        return scalar.value


def _array(values: list[Any], kind: Any) -> Any:
    import pyarrow

    if not hasattr(kind, "storage_type"):
        return pyarrow.array(values, kind)
    stored = [value.bytes if isinstance(value, uuid.UUID) else value for value in values]
    return pyarrow.ExtensionArray.from_storage(kind, pyarrow.array(stored, kind.storage_type))


class PolarsColumns(Columns):
    @staticmethod
    def read(path: str) -> PolarsColumns:
        import polars

        table = polars.read_parquet(path, glob=False)
        return PolarsColumns(table, table.columns)

    def values(self, at: int, start: int, end: int) -> list[Any]:
        part = self.table.to_series(at)[start:end]
        try:
            return list(part.to_list())
        # A panic in Rust is no `Exception`.
        except BaseException:
            return list(part.to_physical().to_list())

    def taken(self, places: list[int], rest: int) -> Columns:
        return PolarsColumns(self.table[places or slice(0)].vstack(self.table[rest:]), self.names)

    def replace_start(self, at: int, values: list[Any]) -> None:
        old = self.table.to_series(at)
        new = type(old)(old.name, values, old.dtype)
        self.table = self.table.with_columns(new.append(old[len(values) :]) if len(old) > len(new) else new)

    def has_categories(self, at: int) -> bool:
        return any(name in str(self.table.dtypes[at]) for name in ("Categorical", "Enum"))

    def ordered_categories(self, at: int) -> list[Any]:
        column = self.table.to_series(at)
        is_enum = type(column.dtype).__name__ == "Enum"
        return _worth_keeping(column.dtype.categories.to_list(), column.to_list()) if is_enum else []

    def replace_categories(self, at: int, values: list[Any], order: list[Any]) -> None:
        import polars

        old = self.table.to_series(at)
        kind = polars.Enum(_categories(values, order)) if isinstance(old.dtype, polars.Enum) else old.dtype
        self.table = self.table.with_columns(polars.Series(old.name, values, kind))

    def write(self, target: str, names: list[str], label: Callable[[str], str]) -> None:
        """polars writes none of the metadata that it read."""
        self.table.rename(dict(zip(self.names, names))).write_parquet(target)
