"""The types of the standard library."""

from __future__ import annotations

import hashlib
import os
from typing import Any

from .encoder import Encode, Encoder, Node, sort_key
from .objects import encode_function, encode_object, with_own_state

LONGEST_BYTES_SHOWN = 200


def _set(encoder: Encoder, value: Any) -> Node:
    members = (set if isinstance(value, set) else frozenset).__iter__(value)
    items = sorted(map(encoder.node, members), key=sort_key)
    return {"kind": "sequence", "type": type(value).__name__, "items": items, "set": True}


def _tuple(encoder: Encoder, value: Any) -> Node:
    items = [*tuple.__iter__(value)]
    if hasattr(type(value), "_fields"):
        return encoder.fields(type(value).__name__, dict(zip(value._fields, items)))
    return encoder.sequence(type(value).__name__, items)


def _bytes(encoder: Encoder, value: Any) -> Node:
    data = bytes(value)
    if encoder.scrubber.may_change(data):
        data = encoder.scrubber.clean(data.decode("utf-8", "surrogateescape")).encode(
            "utf-8", "surrogateescape"
        )
    if len(data) <= LONGEST_BYTES_SHOWN:
        return [type(value).__name__, repr(data)]
    node = {"kind": "array", "type": type(value).__name__, "dtype": "uint8", "shape": [len(data)]}
    return {**node, "storage": "u1", "data": encoder.blobs.data(data)}


def _moment(encoder: Encoder, value: Any) -> Node:
    zone = getattr(value, "tzinfo", None)
    return encoder.scalar(type(value).__name__, value.isoformat() + (f" {zone}" if zone else ""))


def _as_text(encoder: Encoder, value: Any) -> Node:
    return encoder.scalar(type(value).__name__, str(value))


def _buffer(encoder: Encoder, value: Any) -> Node:
    return (
        ["handle", "file"]
        if value.closed
        else encoder.fields(type(value).__name__, {"value": value.getvalue()})
    )


def display_object(encoder: Encoder, value: Any) -> Node:
    """IPython's, or a generated package's stand-in. Only text is a result; media are fetched or played."""
    name = type(value).__name__
    if name not in ("HTML", "Markdown", "Latex", "Math", "JSON", "Pretty", "Code", "SVG"):
        return ["handle", "media"]
    return encoder.fields(name, {"data": value.data.strip("$") if name == "Math" else value.data})


def generator_state(name: str, state: object) -> Node:
    """One scalar, so that no part of an unseeded generator can look stable by luck."""
    return [name, hashlib.sha256(repr(state).encode()).hexdigest()[:32]]


def _based_on(base: Any) -> Encode:
    return with_own_state(lambda encoder, value: encoder.node(base(value)))


ENCODERS: dict[str, Encode] = {
    "builtins.object": encode_object,
    "builtins.list": with_own_state(lambda e, value: e.sequence(type(value).__name__, list.__iter__(value))),
    "builtins.tuple": with_own_state(_tuple),
    "builtins.dict": with_own_state(lambda e, value: e.mapping(type(value).__name__, dict.items(value))),
    "collections.OrderedDict": with_own_state(
        lambda e, value: e.mapping(type(value).__name__, value.items(), True)
    ),
    "builtins.mappingproxy": lambda e, value: e.mapping("mappingproxy", value.items()),
    **dict.fromkeys(["builtins.set", "builtins.frozenset"], with_own_state(_set)),
    **dict.fromkeys(
        [
            "collections.deque",
            "array.array",
            "sqlite3.Row",
            "builtins.dict_keys",
            "builtins.dict_values",
            "builtins.dict_items",
        ],
        lambda e, value: e.sequence(type(value).__name__, value),
    ),
    **dict.fromkeys(["builtins.bytes", "builtins.bytearray", "builtins.memoryview"], _bytes),
    "builtins.str": _based_on(str.__str__),
    "builtins.int": _based_on(int.__int__),
    "builtins.float": _based_on(float.__float__),
    "builtins.complex": lambda e, value: e.fields("complex", {"real": value.real, "imag": value.imag}),
    **dict.fromkeys(["datetime.date", "datetime.time"], _moment),
    **dict.fromkeys(
        ["builtins.range", "datetime.timedelta", "datetime.timezone", "zoneinfo.ZoneInfo", "decimal.Decimal"],
        _as_text,
    ),
    **dict.fromkeys(["fractions.Fraction", "uuid.UUID", "pytz.BaseTzInfo"], _as_text),
    "pathlib.PurePath": lambda e, value: ["Path", e.scrubber.clean(os.fspath(value)).replace(os.sep, "/")],
    "enum.Enum": lambda e, value: e.fields(type(value).__name__, {"name": value.name, "value": value.value}),
    "re.Match": lambda e, value: e.fields("Match", {"string": value.string, "spans": value.regs}),
    "random.Random": lambda e, value: generator_state("Random", value.getstate()),
    "_hashlib.HASH": lambda e, value: [value.name, value.hexdigest()],
    **dict.fromkeys(["_io.StringIO", "_io.BytesIO"], _buffer),
    "builtins.type": lambda e, value: ["class", value.__name__],
    "builtins.module": lambda e, value: ["module", value.__name__],
    **dict.fromkeys(["builtins.function", "builtins.builtin_function_or_method"], encode_function),
    "builtins.method": lambda e, value: encode_function(e, value.__func__),
    "functools.partial": lambda e, value: e.fields(
        "partial", {name: getattr(value, name) for name in ("func", "args", "keywords")}
    ),
    # By name alone, since a generated package brings its own.
    "*.DisplayObject": display_object,
    "*.SList": lambda e, value: e.sequence("list", value),
    "*.CapturedIO": lambda e, value: e.fields("CapturedIO", {"stdout": value.stdout}),
}
