"""Describes a candidate as a reference of format 1 was described. All that format 2 added is undone here."""

from __future__ import annotations

import importlib
from collections.abc import Iterable
from typing import Any

from .encoder import Encode, Encoder, Node, nearest_row
from .format_2 import Format2, Format2Scrubber
from .objects import (
    encode_array_like,
    encode_function,
    encode_state,
    is_compiled_iterator,
    is_function,
    own_state,
)
from .science import labelled_array, tensor_values
from .secret_names import SCHEME, kind_of_variable


class Format1(Format2):
    def row_for(self, kind: Any) -> Encode:
        """The rows below stand in place of the public forms, and a subclass adds nothing."""
        return nearest_row(kind, ("format_1",))[1]

    def file(self, path: str) -> Node:
        return None

    def figure(self, figure: object) -> Node:
        return None

    def markup(self, page: str) -> str:
        return page

    def marked(self, node: Node, private: Iterable[str]) -> Node:
        return node

    def records(self, items: list[Any], kind: type, depth: int) -> Node:
        return None


class Format1Scrubber(Format2Scrubber):
    """No name had an everyday meaning, and no secret was traced to its source."""

    _kind_of_name = staticmethod(kind_of_variable)

    def asked_for(self, name: str, value: str) -> None:
        pass

    def _forms_of(self, secret: str) -> set[str]:
        return {secret, SCHEME.sub("", secret)}

    def _placeholder(self, source: str) -> str:
        return "<secret>"

    def _sources_of(self, texts: list[str]) -> list[str]:
        return []


def _object(encoder: Encoder, value: Any) -> Node:
    kind, state = type(value), own_state(value)
    if is_function(value, state):
        return encode_function(encoder, value)
    if hasattr(kind, "__dask_graph__") or is_compiled_iterator(kind):
        return encoder.opaque(kind.__name__)
    return encode_array_like(encoder, value, state) or encode_state(encoder, value, state)


def _xarray(encoder: Encoder, value: Any) -> Node:
    return encoder.opaque(f"lazy {type(value).__name__}") if value.chunks else labelled_array(encoder, value)


def _row_in(module: str, name: str) -> Encode:
    """The module imports its library, so it is loaded only when a value needs it."""
    return lambda e, value: getattr(importlib.import_module(f"{__package__}.{module}"), name)(e, value)


ENCODERS: dict[str, Encode] = {
    "builtins.object": _object,
    "statsmodels.ResultsWrapper": lambda encoder, wrapper: _object(encoder, wrapper._results),
    **dict.fromkeys(["xarray.DataArray", "xarray.Dataset"], _xarray),
    "xarray.Variable": lambda e, variable: e.fields(
        "Variable", {"dims": variable.dims, "values": variable.values, "attrs": variable.attrs}
    ),
    "torch.Tensor": tensor_values,
    "pandas.DataFrame": _row_in("frames", "frame_values"),
    "pandas.Series": _row_in("frames", "series_values"),
    "pandas.ExtensionArray": _row_in("frames", "array_values"),
    **dict.fromkeys(["pyarrow.Table", "pyarrow.RecordBatch"], _row_in("columnar", "arrow_values")),
}
