"""Any object, by its state: attributes, slots, and what a compiled class would hand to pickle."""

from __future__ import annotations

import contextlib
import copyreg
import functools
import struct
import sys
import types
from typing import Any

from .encoder import Encode, Encoder, Node, encoder_of, library_of
from .ids import generated_ids

POINTER = struct.calcsize("P")
STANDARD_LIBRARY = functools.__file__[: -len("functools.py")]
# A library's type with both attributes of a pair is a query, or an array that stays on disk.
SIGNS_OF_LAZINESS = [
    ("explain", "collect"),
    ("explain", "execute"),
    ("explain", "fetchall"),
    ("compile", "execute"),
    ("__array__", "compute"),
    ("__array__", "chunks"),
    ("__array__", "chunking"),
]


def encode_object(encoder: Encoder, value: Any) -> Node:
    kind: Any = type(value)
    state = own_state(value)
    if is_function(value, state):
        return encode_function(encoder, value)
    if _is_lazy(kind):
        return encoder.opaque(f"lazy {library_of(kind)} {kind.__name__}")
    if is_compiled_iterator(kind):
        return encoder.opaque(kind.__name__)
    if is_from_library(kind):
        state.pop("__module__", None)
        encoder.generated_ids += generated_ids(state)
    array = None if hasattr(kind, "__dask_graph__") else encode_array_like(encoder, value, state)
    if array:
        return array
    if _serializes_itself(kind) and any(map(_is_pointer, state.values())):
        with contextlib.suppress(Exception):
            return _encode_serialized(encoder, value, state)
    return encode_state(encoder, value, state)


def is_function(value: Any, state: dict[str, Any]) -> bool:
    kind: Any = type(value)
    return "__wrapped__" in state or (callable(value) and _is_native(kind) and hasattr(kind, "__get__"))


def is_compiled_iterator(kind: Any) -> bool:
    """To read it would be to use it up."""
    return _is_native(kind) and hasattr(kind, "__next__")


def encode_array_like(encoder: Encoder, value: Any, state: dict[str, Any]) -> Node:
    """None unless it is a library's object that numpy takes for an array."""
    kind = type(value)
    if hasattr(kind, "__array__") and is_from_library(kind):
        with contextlib.suppress(Exception):
            values = sys.modules["numpy"].asarray(value)
            return encoder.fields(kind.__name__, {**state, "values": values}, private_names(kind, state))
    return None


def encode_state(encoder: Encoder, value: Any, state: dict[str, Any]) -> Node:
    kind: Any = type(value)
    if hasattr(kind, "fit") and hasattr(kind, "get_params") and not _is_native(kind):
        return encode_estimator(encoder, value, state)
    compiled = {"compiled state": _compiled_state(encoder, value, state)} if _is_native(kind) else {}
    fields = {**_settings_of(kind), **state}
    return encoder.fields(kind.__name__, fields, private_names(kind, state), **compiled)


def or_by_state(encode: Encode) -> Encode:
    """For a row whose calls another version of the library may lack. The attributes will do if all can be read."""

    def try_first(encoder: Encoder, value: Any) -> Node:
        try:
            return encode(encoder, value)
        except Exception:
            known = len(encoder.unread)
            node = encode_object(encoder, value)
            if any(why == "opaque" and not is_code(kind) for why, kind in encoder.unread[known:]):
                raise
            return node

    return try_first


def is_code(opaque_type: str) -> bool:
    return opaque_type.startswith("function ")


def _encode_serialized(encoder: Encoder, value: Any, state: dict[str, Any]) -> Node:
    """Data in compiled code, by what the class hands to pickle for it. Raises if that is nothing."""
    kind = type(value)
    known = {name: item for name, item in state.items() if not _is_pointer(item)}
    parts = _parts_of(_recipe(value), known)
    saved = parts.get("state")
    given = [*parts["arguments"], *(saved.values() if type(saved) is dict else [saved])]
    if all(part is None or part is kind for part in given) or any(map(_is_pointer, given)):
        raise ValueError("the class has no other form for that data")
    return encoder.fields(kind.__name__, {**known, "serialized": parts}, private_names(kind, known))


@functools.lru_cache(maxsize=None)
def _is_lazy(kind: type) -> bool:
    if hasattr(kind, "__dask_graph__"):
        # Other libraries' types have this method too, and may hold plain data.
        return any(library_of(base).startswith(("dask", "distributed")) for base in kind.__mro__)
    return is_from_library(kind) and any(
        hasattr(kind, one) and hasattr(kind, two) for one, two in SIGNS_OF_LAZINESS
    )


def _is_pointer(value: Any) -> bool:
    """Whether it is an object of compiled code that shows nothing of its state."""
    kind: Any = type(value)
    is_plain = encoder_of(kind) is encode_object and _is_native(kind)
    return is_plain and not callable(value) and _recipe(value) is None


def _serializes_itself(kind: type) -> bool:
    methods = (getattr(kind, name, None) for name in ("__getstate__", "__reduce__", "__reduce_ex__"))
    return any(isinstance(method, types.FunctionType) for method in methods)


def private_names(kind: type, state: dict[str, Any]) -> list[str]:
    """A library's `_names`, unless it also offers them in public, or they hold a model or a user's object."""
    if not is_from_library(kind):
        return []
    return [
        name
        for name, item in state.items()
        if name.startswith("_")
        and not any(hasattr(kind, name.strip("_") + end) for end in ("", "_"))
        and is_from_library(type(item))
        and not _has_public_form(item)
    ]


def _has_public_form(value: Any) -> bool:
    from .public_forms import ENCODERS

    kind: Any = type(value)
    return encoder_of(kind) in ENCODERS.values()


@functools.lru_cache(maxsize=None)
def _classes_of_the_user(kind: type) -> list[type]:
    return [base for base in reversed(kind.__mro__) if not is_from_library(base)]


def class_attributes(kind: type) -> dict[str, Any]:
    """The public names of the user's own classes among its bases."""
    own = map(vars, _classes_of_the_user(kind))
    return {name: item for owner in own for name, item in owner.items() if not name.startswith("_")}


def _settings_of(kind: type) -> dict[str, Any]:
    """The public data that an instance gets from the user's own classes, as in `class Config: rate = 0.1`."""
    return {
        name: item
        for name, item in class_attributes(kind).items()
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
    if is_from_library(type(value)):
        hidden = [*private_names(type(value), state), *state.keys() & {"scorer_"}]
        groups["fitted"] = encoder.marked(groups["fitted"], hidden)
        groups["params"] = encoder.marked(groups["params"], state.keys() & {"estimator_params"})
    if timed:
        groups["fitted"]["entries"].append(["refit_time_", encoder.opaque("time", why="timing")])
    return {"kind": "mapping", "type": name, "entries": [*map(list, groups.items())], "model": True}


def encode_function(encoder: Encoder, value: Any) -> Node:
    """A library's function is known by its name. The user's own code may change, so it is not compared."""
    name = getattr(value, "__name__", type(value).__name__)
    return ["function", str(name)] if is_from_library(value) else encoder.opaque(f"function {name}")


def with_own_state(encode: Encode) -> Encode:
    """For a type whose subclasses may add attributes to its content."""

    def encode_both(encoder: Encoder, value: Any) -> Node:
        state = own_state(value)
        content = encode(encoder, value)
        return encoder.fields(type(value).__name__, state, content=content) if state else content

    return encode_both


def with_added_state(encode: Encode) -> Encode:
    """Adds the public attributes that the user's subclass gives to a library's type."""

    def encode_both(encoder: Encoder, value: Any) -> Node:
        content = encode(encoder, value)
        state = {**_settings_of(type(value)), **own_state(value)}
        is_object = type(content) is dict and content["kind"] == "object"
        fields = content["fields"] if is_object else {"content": content}
        added = {name: item for name, item in state.items() if name[:1] != "_" and name not in fields}
        if not added or (type(content) is list and content[0] == "handle"):
            return content
        node = encoder.fields(type(value).__name__, added)
        return {**(content if is_object else {}), **node, "fields": {**node["fields"], **fields}}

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


@functools.lru_cache(maxsize=None)
def _is_library(name: str) -> bool:
    if name == "__main__" or name not in sys.modules:
        return False
    path = getattr(sys.modules[name], "__file__", None)
    return not path or is_library_path(path)


def is_library_path(path: str) -> bool:
    return "site-packages" in path or "dist-packages" in path or path.startswith(STANDARD_LIBRARY)


def _is_cache(kind: type, name: str) -> bool:
    return name in ("_cache", "_item_cache", "_hash") or isinstance(
        getattr(kind, name, None), getattr(functools, "cached_property", ())
    )


@functools.lru_cache(maxsize=None)
def _slots(kind: type) -> list[tuple[str, Any]]:
    owners = (vars(base) for base in kind.__mro__ if "__slots__" in vars(base))
    return [
        pair for owner in owners for pair in owner.items() if isinstance(pair[1], types.MemberDescriptorType)
    ]


@functools.lru_cache(maxsize=None)
def _is_native(kind: type) -> bool:
    """Whether instances take more room than their attributes and slots explain."""
    pointers = len(_slots(kind)) + (kind.__dictoffset__ > 0) + (kind.__weakrefoffset__ > 0)
    return kind.__itemsize__ > 0 or kind.__basicsize__ > object.__basicsize__ + pointers * POINTER


def _recipe(value: Any) -> Any:
    """What pickle would be given to rebuild it. None when it cannot be pickled."""
    try:
        reduce = copyreg.dispatch_table.get(type(value))
        return reduce(value) if reduce else value.__reduce_ex__(4)
    except Exception:
        return None


def _compiled_state(encoder: Encoder, value: Any, known: dict[str, Any]) -> Node:
    recipe = _recipe(value)
    if recipe is None:
        return encoder.opaque(type(value).__name__)
    return recipe if isinstance(recipe, str) else encoder.mapping("dict", _parts_of(recipe, known).items())


def _parts_of(recipe: Any, known: dict[str, Any]) -> dict[str, Any]:
    padded: list[Any] = [*recipe, None, None, None]
    maker, arguments, state, items, pairs = padded[:5]
    if type(state) is dict:
        state = {name: item for name, item in state.items() if name not in known}
    if "__pyx_unpickle" in getattr(maker, "__name__", ""):
        # The first two are the class and a checksum of its layout.
        arguments = arguments[2:]
    parts = {"arguments": arguments, "state": state, "items": items and [*items], "pairs": pairs and [*pairs]}
    return {name: part for name, part in parts.items() if part is not None}
