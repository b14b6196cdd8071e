"""numpy's arrays and scalars, and scipy's sparse matrices."""

from __future__ import annotations

import sys
from typing import Any

import numpy as np

from .encoder import Encode, Encoder, Node
from .objects import own_state, with_own_state
from .standard import generator_state


def encode_array(
    encoder: Encoder, values: Any, kind: str = "ndarray", dtype: str = "", missing: Any = None
) -> Node:
    """`missing` marks the elements that have no value, whatever lies in their place."""
    values = np.asarray(values)
    code, size, shape = values.dtype.kind, values.dtype.itemsize, list(values.shape)
    if values.dtype.names is not None:
        # Field by field, which also leaves out the padding between them.
        fields = [
            [name, encode_array(encoder, values[name], missing=None if missing is None else missing[name])]
            for name in values.dtype.names
        ]
        return {"kind": "mapping", "type": f"structured {kind}", "entries": fields, "ordered": True}
    dtype = dtype or {"U": "str", "S": "bytes", "T": "str"}.get(code) or values.dtype.name
    if missing is not None and not np.any(missing):
        missing = None
    if missing is not None:
        values = values.copy()
        values[missing] = None if code == "O" else np.zeros((), values.dtype)
    if code in "biumM" or (code, size) in (("f", 2), ("f", 4), ("f", 8), ("c", 8), ("c", 16)):
        storage = "i8" if code in "mM" else "f4" if (code, size) == ("f", 2) else f"{code}{size}"
        stored = np.ascontiguousarray(values, f"<{storage}").reshape(-1).view("u1")
        node = {"kind": "array", "type": kind, "dtype": dtype, "shape": shape, "storage": storage}
        node["data"] = encoder.blobs.data(stored)
    else:
        flat = values.reshape(-1)
        node = encoder.objects(kind, dtype, shape, [*flat] if code in "fc" else flat.tolist())
    if missing is not None:
        node["missing"] = encoder.blobs.data(np.ascontiguousarray(missing, bool).reshape(-1).view("u1"))
    return node


def _ndarray(encoder: Encoder, value: Any) -> Node:
    return encode_array(encoder, value, type(value).__name__)


def _masked(encoder: Encoder, value: Any) -> Node:
    return encode_array(encoder, value.data, "MaskedArray", missing=np.ma.getmaskarray(value))


def _scalar(encoder: Encoder, value: Any) -> Node:
    code, size = value.dtype.kind, value.dtype.itemsize
    if value.dtype.names is not None:
        return encode_array(encoder, value, "row")
    if code == "f" and size < 8:
        return [value.dtype.name, repr(float(value))]
    if code == "c" and size != 16:
        return encoder.fields("complex", {"real": value.real, "imag": value.imag})
    if code in "mM" or (code == "f" and size > 8):
        return [value.dtype.name, str(value)]
    return encoder.node(value.item())


def _generator(encoder: Encoder, value: Any) -> Node:
    # Every frozen distribution holds the global generator, whose state is no result of theirs.
    if value is sys.modules["numpy.random"].mtrand._rand:
        return ["handle", "resource"]
    state = (
        value.get_state(legacy=False)
        if hasattr(value, "get_state")
        else getattr(value, "bit_generator", value).state
    )
    state = {**state, "state": {name: np.asarray(part).tolist() for name, part in state["state"].items()}}
    return generator_state(type(value).__name__, state)


def _sparse(encoder: Encoder, value: Any) -> Node:
    """By its non-zero entries in order, however they are laid out."""
    entries = value.tocoo(copy=True)
    entries.has_canonical_format = value.format == "csr" and value.copy().has_canonical_format
    entries.sum_duplicates()
    entries.eliminate_zeros()
    axes = getattr(entries, "coords", None) or (entries.row, entries.col)
    where = dict(
        zip(
            ("row", "col") if len(axes) == 2 else map(str, range(len(axes))),
            (axis.astype("i8") for axis in axes),
        )
    )
    return encoder.fields("sparse matrix", {"shape": value.shape, "data": entries.data, **where})


def _distribution(encoder: Encoder, value: Any) -> Node:
    state = {
        name: item for name, item in own_state(value).items() if name != "__doc__" and not callable(item)
    }
    return encoder.fields(type(value).__name__, state)


ENCODERS: dict[str, Encode] = {
    "numpy.ndarray": with_own_state(_ndarray),
    **dict.fromkeys(["numpy.matrix", "numpy.memmap"], _ndarray),
    "numpy.MaskedArray": _masked,
    "numpy.generic": _scalar,
    "numpy.dtype": lambda encoder, value: ["dtype", str(value)],
    **dict.fromkeys(
        ["numpy.ufunc", "numpy.vectorize"], lambda e, value: ["function", getattr(value, "__name__", "")]
    ),
    **dict.fromkeys(["numpy.RandomState", "numpy.Generator", "numpy.BitGenerator"], _generator),
    "numpy.NpzFile": lambda encoder, value: ["handle", "file"],
    **dict.fromkeys(["scipy._spbase", "scipy.spmatrix"], _sparse),
    "scipy.rv_generic": _distribution,
}
