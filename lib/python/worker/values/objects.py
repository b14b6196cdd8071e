"""Any object, by its state: attributes, slots, and what a compiled class would hand to pickle."""

from __future__ import annotations

import contextlib
import copyreg
import functools
import struct
import sys
import types
from typing import Any

from .encoder import Encode, Encoder, Node

POINTER = struct.calcsize("P")
STANDARD_LIBRARY = functools.__file__[: -len("functools.py")]


def encode_object(encoder: Encoder, value: Any) -> Node:
    kind: Any = type(value)
    state = own_state(value)
    if "__wrapped__" in state or (callable(value) and _is_native(kind) and hasattr(kind, "__get__")):
        return encode_function(encoder, value)
    if hasattr(kind, "__dask_graph__") or (_is_native(kind) and hasattr(kind, "__next__")):
        # To read it would be to compute it, or to use it up.
        return encoder.opaque(kind.__name__)
    if hasattr(kind, "__array__") and is_from_library(kind):
        with contextlib.suppress(Exception):
            return encoder.fields(kind.__name__, {**state, "values": sys.modules["numpy"].asarray(value)})
    if hasattr(kind, "fit") and hasattr(kind, "get_params") and not _is_native(kind):
        return encode_estimator(encoder, value, state)
    compiled = {"compiled state": _compiled_state(encoder, value, state)} if _is_native(kind) else {}
    return encoder.fields(kind.__name__, {**_settings_of(kind), **state}, **compiled)


@functools.cache
def _classes_of_the_user(kind: type) -> list[type]:
    return [base for base in reversed(kind.__mro__) if not is_from_library(base)]


def _settings_of(kind: type) -> dict[str, Any]:
    """The public data that an instance gets from the user's own classes, as in `class Config: rate = 0.1`."""
    own = map(vars, _classes_of_the_user(kind))
    public = {name: item for owner in own for name, item in owner.items() if not name.startswith("_")}
    return {
        name: item
        for name, item in public.items()
        if not (callable(item) or hasattr(type(item), "__get__") or isinstance(item, kind))
    }


def encode_estimator(encoder: Encoder, value: Any, state: dict[str, Any]) -> Node:
    """scikit-learn's convention: what `fit` learned has an underscore at one end of its name."""
    name = encoder.models[id(value)] = type(value).__name__
    timed = state.pop("refit_time_", None) is not None
    groups = {
        group: encoder.mapping(
            "dict", (pair for pair in state.items() if ("_" in (pair[0][:1], pair[0][-1:])) == learned)
        )
        for group, learned in (("params", False), ("fitted", True))
    }
    if timed:
        groups["fitted"]["entries"].append(["refit_time_", encoder.opaque("time", why="timing")])
    return {"kind": "mapping", "type": name, "entries": [*map(list, groups.items())], "model": True}


def encode_function(encoder: Encoder, value: Any) -> Node:
    """A library's function is known by its name. The user's own code may change, so it cannot be vouched for."""
    name = getattr(value, "__name__", type(value).__name__)
    return ["function", str(name)] if is_from_library(value) else encoder.opaque(f"function {name}")


def with_own_state(encode: Encode) -> Encode:
    """For a type whose subclasses may add attributes to its content."""

    def encode_both(encoder: Encoder, value: Any) -> Node:
        state = own_state(value)
        content = encode(encoder, value)
        return encoder.fields(type(value).__name__, state, content=content) if state else content

    return encode_both


def own_state(value: Any) -> dict[str, Any]:
    """Read past `__getattr__` and `__getstate__`, which may compute or hide."""
    kind = type(value)
    state: dict[str, Any] = {}
    with contextlib.suppress(AttributeError):
        attributes = object.__getattribute__(value, "__dict__")
        if attributes is not value:
            state.update((str(name), item) for name, item in list(attributes.items()))
    for name, slot in _slots(kind):  # type: ignore[arg-type]
        with contextlib.suppress(AttributeError):
            state[name] = slot.__get__(value)
    if state and is_from_library(kind):
        # What a library caches follows from the rest, and depends on what was looked at.
        return {name: item for name, item in state.items() if not _is_cache(kind, name)}
    state.pop("__orig_class__", None)
    return state


def is_from_library(definition: Any) -> bool:
    module = getattr(definition, "__module__", None)
    return module is None or _is_library(str(module))


@functools.cache
def _is_library(name: str) -> bool:
    if name == "__main__" or name not in sys.modules:
        return False
    path = getattr(sys.modules[name], "__file__", None)
    return not path or is_library_path(path)


def is_library_path(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path or path.startswith(STANDARD_LIBRARY)


def _is_cache(kind: type, name: str) -> bool:
    return name in ("_cache", "_item_cache", "_hash") or isinstance(
        getattr(kind, name, None), functools.cached_property
    )


@functools.cache
def _slots(kind: type) -> list[tuple[str, Any]]:
    owners = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return [
        pair for owner in owners for pair in owner.items() if isinstance(pair[1], types.MemberDescriptorType)
    ]


@functools.cache
def _is_native(kind: type) -> bool:
    """Whether instances take more room than their attributes and slots explain."""
    pointers = len(_slots(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or kind.__basicsize__ > object.__basicsize__ + pointers * POINTER


def _compiled_state(encoder: Encoder, value: Any, known: dict[str, Any]) -> Node:
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        recipe: Any = reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return encoder.opaque(type(value).__name__)
    if isinstance(recipe, str):
        return recipe
    padded: list[Any] = [*recipe, None, None, None]
    maker, arguments, state, items, pairs = padded[:5]
    if type(state) is dict:
        state = {name: item for name, item in state.items() if name not in known}
    if "__pyx_unpickle" in getattr(maker, "__name__", ""):
        # The first two are the class and a checksum of its layout.
        arguments = arguments[2:]
    parts = {"arguments": arguments, "state": state, "items": items and [*items], "pairs": pairs and [*pairs]}
    return encoder.mapping("dict", (part for part in parts.items() if part[1] is not None))
