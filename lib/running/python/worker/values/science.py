"""Types of the scientific libraries whose attributes are not a fair description of them."""

from __future__ import annotations

import re
import sys
from typing import Any

from .encoder import Encode, Encoder, Node
from .objects import encode_object

STAMP = re.compile(
    r"\b(Date:\s+)(\w{3}, \d\d \w{3} \d{4}|\d{4}-\d\d-\d\d \d\d:\d\d)|\b(Time:\s+)\d\d:\d\d:\d\d"
)


def _neighbour_tree(encoder: Encoder, tree: Any) -> Node:
    """Without the counters that each query raises."""
    state = [part for part in tree.__getstate__() if type(part) is not int]
    return encoder.fields(type(tree).__name__, {"state": state})


def _summary(encoder: Encoder, summary: Any) -> Node:
    return encoder.fields("Summary", {"lines": STAMP.sub(r"\1\3", summary.as_text()).splitlines()})


def _expression(encoder: Encoder, expression: Any) -> Node:
    return encoder.scalar("sympy", re.sub(r", dummy_index=\d+", "", sys.modules["sympy"].srepr(expression)))


def _tensor(encoder: Encoder, tensor: Any) -> Node:
    node = tensor_values(encoder, tensor)
    if not tensor.is_leaf or tensor.grad is None:
        return node
    return encoder.marked({**node, "fields": {**node["fields"], "grad": encoder.node(tensor.grad)}}, ["grad"])


def tensor_values(encoder: Encoder, tensor: Any) -> Node:
    plain = tensor.detach().cpu().resolve_conj().resolve_neg()
    if plain.layout is not sys.modules["torch"].strided:
        plain = plain.to_sparse_coo().coalesce()
        return encoder.fields(
            "sparse Tensor", {"shape": [*plain.shape], "indices": plain.indices(), "values": plain.values()}
        )
    values = (plain.float() if "bfloat" in str(plain.dtype) else plain).numpy()
    return encoder.fields("Tensor", {"dtype": str(plain.dtype), "values": values})


def labelled_array(encoder: Encoder, value: Any) -> Node:
    own: dict[str, Any] = (
        {"name": value.name, "variable": value.variable}
        if hasattr(value, "variable")
        else {"data_vars": {**value.data_vars.variables}}
    )
    if "name" in own and value.chunks and value.name == getattr(value.data, "name", None):
        # Without a name of its own it takes dask's, which is a hash of the code.
        own["name"] = None
    return encoder.fields(
        type(value).__name__, {**own, "coords": {**value.coords.variables}, "attrs": value.attrs}
    )


def _variable(encoder: Encoder, variable: Any) -> Node:
    # The data of a chunked one is a lazy array, which `values` would compute.
    values = variable.data if variable.chunks else variable.values
    return encoder.fields("Variable", {"dims": variable.dims, "values": values, "attrs": variable.attrs})


def _picture(encoder: Encoder, image: Any) -> Node:
    if _is_closed(image):
        return encoder.opaque(type(image).__name__)
    parts = {"mode": image.mode, "size": image.size, "pixels": image.tobytes(), "palette": image.getpalette()}
    return encoder.fields("Image", parts)


def _is_closed(image: Any) -> bool:
    """After `close()`, or after a `with` block that never loaded its pixels, a picture is only a handle."""
    is_unloaded = getattr(image, "tile", None) and getattr(getattr(image, "fp", None), "closed", True)
    pixels = vars(image).get("_im", vars(image).get("im"))
    return bool(is_unloaded) or type(pixels).__name__ in ("DeferredError", "deferred_error")


ENCODERS: dict[str, Encode] = {
    **dict.fromkeys(["sklearn.BinaryTree", "sklearn.BinaryTree64", "sklearn.BinaryTree32"], _neighbour_tree),
    "statsmodels.Summary": _summary,
    "statsmodels.ResultsWrapper": lambda encoder, wrapper: encode_object(encoder, wrapper._results),
    **dict.fromkeys(["sympy.Basic", "sympy.MatrixBase", "sympy.NDimArray"], _expression),
    "torch.Tensor": _tensor,
    **dict.fromkeys(["torch.dtype", "torch.device"], lambda encoder, value: ["torch", str(value)]),
    **dict.fromkeys(["xarray.DataArray", "xarray.Dataset"], labelled_array),
    "xarray.Variable": _variable,
    "PIL.Image": _picture,
}
