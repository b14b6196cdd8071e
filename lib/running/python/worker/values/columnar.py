"""Arrow and polars."""

from __future__ import annotations

import contextlib
import importlib.util
import json
import re
import sys
from typing import Any

from .encoder import Encode, Encoder, Node, timing_labels

# So many values tell whether a column holds credentials.
HEAD = 30


def encode_table(
    encoder: Encoder, kind: str, rows: int, labels: list[Any], column: Any, head: Any, **more: Node
) -> Node:
    """`column(position)` gives the node of one column, and `head(position)` a list of its first values."""
    timings = timing_labels(labels)

    def described(position: int, label: Any) -> Node:
        if type(label) is str and label in timings:
            return encoder.opaque("time", why="timing")
        try:
            node = column(position)
        except Exception as error:
            return encoder.failed("column", error)
        holds_text = node.get("storage") in ("utf8", "json", "nodes") or "labels" in node
        is_secret = holds_text and encoder.scrubber.hides_column(
            label, lambda: [item for item in head(position) if isinstance(item, str)]
        )
        return encoder.opaque("column", why="secret") if is_secret else node

    columns = [[encoder.node(label), described(position, label)] for position, label in enumerate(labels)]
    return {
        "kind": "table",
        "type": kind,
        "rows": rows,
        "columns": columns,
        "index": [],
        "details": {},
        **more,
    }


def arrow_column(encoder: Encoder, column: Any, kind: str = "column", dtype: str = "") -> Node:
    arrow = sys.modules["pyarrow"]
    dtype = dtype or str(column.type)
    if arrow.types.is_dictionary(column.type):
        chunks = getattr(column, "chunks", [column])
        plain = arrow.chunked_array(
            [one.dictionary.take(one.indices) for one in chunks], column.type.value_type
        )
        node = arrow_column(encoder, plain, kind, dtype)
        if not column.type.ordered:
            return node
        categories = dict.fromkeys(item for one in chunks for item in one.dictionary.to_pylist())
        return encoder.in_order(node, [*categories])
    if not hasattr(column, "fill_null"):
        # Before 1.0, Arrow has none of the calls below.
        return encoder.objects(kind, dtype, [len(column)], column.to_pylist())
    if re.fullmatch(r"(large_)?string(_view)?", str(column.type)):
        # Arrow 1.0 lacks this cast.
        with contextlib.suppress(NotImplementedError):
            node = _arrow_text(encoder, column.cast(arrow.large_string()), kind, dtype)
            if node:
                return node
    elif (
        arrow.types.is_primitive(column.type)
        and _has_numpy()
        and not re.search("null|interval|half", str(column.type))
    ):
        from .arrays import encode_array

        if arrow.types.is_temporal(column.type):
            column = column.cast(arrow.int64() if column.type.bit_width == 64 else arrow.int32())
        missing = _to_numpy(column.is_null()) if column.null_count else None
        filled = (
            column.fill_null(False if arrow.types.is_boolean(column.type) else 0)
            if column.null_count
            else column
        )
        return encode_array(encoder, _to_numpy(filled), kind, dtype, missing)
    return encoder.objects(kind, dtype, [len(column)], column.to_pylist())


def _arrow_text(encoder: Encoder, column: Any, kind: str, dtype: str) -> Node:
    """Arrow's own buffers, which spares a Python string for each row. None when they will not do."""
    if len(column) < 1000 or not _has_numpy():
        return None
    import numpy as np

    filled = column.fill_null("") if column.null_count else column
    filled = filled.combine_chunks() if hasattr(filled, "combine_chunks") else filled
    _, offsets, content = filled.buffers()
    ends = np.frombuffer(offsets, "i8")[filled.offset : filled.offset + len(filled) + 1]
    text = content[int(ends[0]) : int(ends[-1])].to_pybytes() if content else b""
    if encoder.scrubber.may_change(text):
        return None
    node: Node = {"kind": "array", "type": kind, "dtype": dtype, "shape": [len(column)], "storage": "utf8"}
    node.update(data=encoder.blobs.data(text), offsets=encoder.blobs.data(ends - ends[0]))
    if column.null_count:
        node["missing"] = encoder.blobs.data(_to_numpy(column.is_null()).view("u1"))
    return node


def _to_numpy(column: Any) -> Any:
    return column.__array__() if hasattr(column, "chunks") else column.to_numpy(zero_copy_only=False)


def _has_numpy() -> bool:
    return "numpy" in sys.modules or importlib.util.find_spec("numpy") is not None


def _polars_column(encoder: Encoder, series: Any) -> Node:
    dtype = str(series.dtype)
    if re.match(r"(U?Int(8|16|32|64)|Float(32|64)|Date|Duration|Time)", dtype) and _has_numpy():
        from .arrays import encode_array

        missing = series.is_null().to_numpy() if series.null_count() else None
        return encode_array(encoder, series.to_physical().fill_null(0).to_numpy(), "column", dtype, missing)
    # Python's own times stop at microseconds.
    if re.search(r"'ns'|\bTime\b", dtype) and not re.search("Categorical|Enum", dtype):
        series = series.to_physical()
    node = encoder.objects("column", dtype, [len(series)], series.to_list())
    return encoder.in_order(node, [*series.dtype.categories]) if dtype.startswith("Enum") else node


def _polars_frame(encoder: Encoder, frame: Any, kind: str = "polars.DataFrame") -> Node:
    return encode_table(
        encoder,
        kind,
        frame.height,
        frame.columns,
        lambda at: _polars_column(encoder, frame.to_series(at)),
        lambda at: frame.to_series(at).drop_nulls().head(HEAD).to_list(),
    )


def arrow_values(encoder: Encoder, table: Any) -> Node:
    kind = f"pyarrow.{type(table).__name__}"
    return encode_table(
        encoder,
        kind,
        table.num_rows,
        table.schema.names,
        lambda at: arrow_column(encoder, table.column(at)),
        lambda at: table.column(at)[:HEAD].to_pylist(),
    )


def _arrow_table(encoder: Encoder, table: Any) -> Node:
    node = arrow_values(encoder, table)
    notes = _metadata(table.schema)
    notes.update((f"column {field.name}", _metadata(field)) for field in table.schema if field.metadata)
    return {**node, "details": {"metadata": encoder.marked(encoder.node(notes), notes.keys() & {"pandas"})}}


def _metadata(owner: Any) -> dict[str, Any]:
    """Such as GeoParquet's CRS, without the name and version of what wrote it."""
    notes: dict[str, Any] = {}
    for key, note in (owner.metadata or {}).items():
        with contextlib.suppress(ValueError, AttributeError):
            note = {
                name: part
                for name, part in json.loads(note).items()
                if name not in ("creator", "pandas_version")
            }
        notes[key.decode("utf-8", "replace")] = note
    return notes


ENCODERS: dict[str, Encode] = {
    "polars.DataFrame": _polars_frame,
    "polars.Series": lambda encoder, series: _polars_frame(encoder, series.to_frame(), "polars.Series"),
    "polars.LazyFrame": lambda encoder, _: encoder.opaque("LazyFrame"),
    **dict.fromkeys(["polars.DataType", "pyarrow.DataType"], lambda encoder, dtype: ["dtype", str(dtype)]),
    **dict.fromkeys(["pyarrow.Table", "pyarrow.RecordBatch"], _arrow_table),
    **dict.fromkeys(
        ["pyarrow.Array", "pyarrow.ChunkedArray"], lambda e, column: arrow_column(e, column, "pyarrow.Array")
    ),
    "pyarrow.Scalar": lambda encoder, scalar: encoder.fields(str(scalar.type), {"value": scalar.as_py()}),
}
