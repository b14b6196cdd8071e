"""pandas, from 0.23 on."""

from __future__ import annotations

import copy
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import CategoricalDtype, DatetimeTZDtype, PeriodDtype

from .arrays import encode_array
from .columnar import HEAD, arrow_column, encode_table
from .encoder import Encode, Encoder, Node, library_of
from .objects import own_state


def _column(encoder: Encoder, holder: Any, kind: str = "column") -> Node:
    """The values of a Series, an Index or an extension array."""
    dtype, name = holder.dtype, str(holder.dtype)
    if isinstance(holder, pd.RangeIndex):
        node = {"kind": "array", "type": kind, "dtype": name, "shape": [len(holder)], "storage": "range"}
        steps = (holder.start, holder.step) if hasattr(holder, "start") else (holder._start, holder._step)
        return {**node, "range": [*map(str, steps)]}
    if isinstance(dtype, np.dtype):
        return encode_array(encoder, holder, kind)
    # Before 0.24 only an Index has the parts that are read below.
    values = holder.array if hasattr(type(holder), "array") else pd.Index(holder)
    if isinstance(dtype, CategoricalDtype):
        node = encode_array(
            encoder, values.codes, kind, "ordered category" if dtype.ordered else name, values.codes < 0
        )
        return {**node, "labels": _column(encoder, dtype.categories)}
    if isinstance(dtype, (DatetimeTZDtype, PeriodDtype)):
        return encode_array(encoder, values.asi8, kind, name)
    if all(isinstance(getattr(values, part, None), np.ndarray) for part in ("_mask", "_data")):
        return encode_array(encoder, values._data, kind, name, values._mask)
    if hasattr(values, "_pa_array"):
        return arrow_column(encoder, values._pa_array, kind, name)
    if isinstance(dtype, getattr(pd, "StringDtype", ())):
        return encoder.objects(kind, name, [len(values)], values.to_numpy(object, na_value=None).tolist())
    return encode_array(encoder, values, kind, name)


def _levels(encoder: Encoder, index: Any) -> Node:
    return [
        [encoder.node(name), _column(encoder, index.get_level_values(at))]
        for at, name in enumerate(index.names)
    ]


def _added_state(encoder: Encoder, table: Any) -> dict[str, Node]:
    """What a subclass or an extension type holds beside the values, such as the CRS of a column of shapes."""
    is_frame = isinstance(table, pd.DataFrame)
    base = pd.DataFrame if is_frame else pd.Series
    declared = set(table._metadata) - set(base._metadata)
    state = {
        name: item
        for name, item in vars(table).items()
        if name in declared or not (name.startswith("_") or hasattr(type(table), name))
    }
    for at, dtype in enumerate(table.dtypes if is_frame else [table.dtype]):
        if library_of(type(dtype)) not in ("numpy", "pandas"):
            column = table.iloc[:, at] if is_frame else table
            state[f"column {column.name}"] = _extension_state(column.array)
    return {"state": encoder.node(state)} if state or type(table) is not base else {}


def _with_added_state(encode: Encode) -> Encode:
    def encode_both(encoder: Encoder, table: Any) -> Node:
        node = encode(encoder, table)
        return {**node, "details": {**node["details"], **_added_state(encoder, table)}}

    return encode_both


def _extension_state(values: Any) -> dict[str, Any]:
    """An empty slice has the array's settings, and none of its data or caches."""
    state = own_state(values[:0]).items()
    return {name.strip("_"): item for name, item in state if not isinstance(item, (np.ndarray, type(None)))}


def array_values(encoder: Encoder, values: Any) -> Node:
    return _column(encoder, pd.Series(values, copy=False), "pandas.array")


def _extension_array(encoder: Encoder, values: Any) -> Node:
    content = array_values(encoder, values)
    if library_of(type(values)) == "pandas":
        return content
    return encoder.fields(type(values).__name__, _extension_state(values), content=content)


def _attrs(encoder: Encoder, table: Any) -> Node:
    """Before 1.0 there are none, and `table.attrs` would be a column of that name."""
    return encoder.node(table.attrs if hasattr(type(table), "attrs") else {})


def frame_values(encoder: Encoder, frame: Any) -> Node:
    details = {"columns.names": encoder.node([*frame.columns.names]), "attrs": _attrs(encoder, frame)}
    return encode_table(
        encoder,
        type(frame).__name__,
        len(frame),
        frame.columns.tolist(),
        lambda at: _column(encoder, frame.iloc[:, at]),
        lambda at: frame.iloc[:, at].dropna().head(HEAD).tolist(),
        index=_levels(encoder, frame.index),
        details=details,
    )


def series_values(encoder: Encoder, series: Any) -> Node:
    details = {"name": encoder.node(series.name), "attrs": _attrs(encoder, series)}
    index = _levels(encoder, series.index)
    node = encode_table(
        encoder,
        type(series).__name__,
        len(series),
        [series.name],
        lambda _: _column(encoder, series),
        lambda _: series.dropna().head(HEAD).tolist(),
    )
    return {
        **node,
        "columns": [[None, node["columns"][0][1]]],
        "index": index,
        "details": details,
        "series": True,
    }


def _index(encoder: Encoder, index: Any) -> Node:
    node = {"kind": "table", "type": "Index", "rows": len(index), "columns": _levels(encoder, index)}
    return {**node, "index": [], "details": {}, "series": index.nlevels == 1}


def _styler(encoder: Encoder, styler: Any) -> Node:
    """Its data and its look. A copy is rendered, under a fixed id."""
    try:
        look = encoder.node(_page_of(styler).splitlines())
    except Exception as error:
        look = encoder.failed("style", error)
    return encoder.fields("Styler", {"data": styler.data}, html=look)


def _page_of(styler: Any) -> Any:
    if hasattr(styler, "hide"):
        return copy.deepcopy(styler).set_uuid("").to_html(max_rows=1000)
    # Before 1.4, which brought `hide`, a copy may lose its formats, and an empty id stands for a random one.
    own = object.__new__(type(styler))
    vars(own).update(vars(styler), ctx=copy.deepcopy(styler.ctx), uuid="_")
    return own.render()


def _grouped(encoder: Encoder, grouped: Any) -> Node:
    """What was grouped and how, without the groups that it works out on first use."""
    names = ("obj", "keys", "level", "as_index", "sort", "dropna", "observed", "_selection")
    return encoder.fields(
        type(grouped).__name__, {name: vars(grouped).get(name) for name in names}, ["observed"]
    )


def _labelled(kind: str, text: Any) -> Encode:
    return lambda encoder, value: encoder.scalar(kind, text(value))


ENCODERS: dict[str, Encode] = {
    "pandas.DataFrame": _with_added_state(frame_values),
    "pandas.Series": _with_added_state(series_values),
    "pandas.Index": _index,
    "pandas.ExtensionArray": _extension_array,
    "pandas.Styler": _styler,
    "pandas.GroupBy": _grouped,
    "pandas.NAType": _labelled("NA", str),
    "pandas.NaTType": _labelled("NaT", str),
    "pandas.Timedelta": _labelled("Timedelta", str),
    "pandas.Period": _labelled("Period", lambda period: f"{period} {period.freqstr}"),
    "pandas.BaseOffset": _labelled("offset", repr),
    "pandas.Interval": lambda e, span: e.fields(
        "Interval", {"left": span.left, "right": span.right, "closed": span.closed}
    ),
    "pandas.CategoricalDtype": lambda e, dtype: e.fields(
        "category", {"of": dtype.categories, "ordered": dtype.ordered}
    ),
    "pandas.ExtensionDtype": _labelled("dtype", str),
    **dict.fromkeys(
        ["pandas.ExcelFile", "pandas.ExcelWriter", "pandas.HDFStore"], lambda e, _: ["handle", "file"]
    ),
}
