"""Walks a value and gives its node. It trusts no `repr` and no `__eq__`, and consumes nothing."""

from __future__ import annotations

import array
import contextlib
import enum
import functools
import importlib
import json
import math
from collections.abc import Iterable
from typing import Any, Callable

from .blobs import Blobs
from .ids import declared_ids, with_numbered_ids
from .scrub import Scrubber

Node = Any
Encode = Callable[["Encoder", Any], Node]

DEEPEST = 120
MOST_NODES = 5_000_000
# A part that is met again is written out again: a small one always, and larger ones up to a total.
ALWAYS_REPEATED = 500
MOST_REPEATED = 500_000
SHORTEST_PACKED = 64
NOT_DATA = ("handle", "function", "class", "module")

# The module here whose `ENCODERS` know a library's types. They are keyed by `library.Class`, or by the library alone.
LIBRARIES = {
    "numpy": "arrays",
    "scipy": "arrays",
    "pandas": "frames",
    "polars": "columnar",
    "pyarrow": "columnar",
    **dict.fromkeys(["plotly", "altair", "bokeh"], "charts"),
    **dict.fromkeys(["sklearn", "statsmodels", "sympy", "torch", "xarray", "PIL"], "science"),
}
EVERYWHERE = ["standard", "handles"]


class Encoder:
    """For one output."""

    def __init__(self, blobs: Blobs, scrubber: Scrubber, format: int) -> None:
        self.blobs = blobs
        self.scrubber = scrubber
        #: A candidate of a format 1 reference must be described as that reference was.
        self.is_format_1 = format == 1
        #: What could not be read, as pairs of reason and type.
        self.unread: set[tuple[str, str]] = set()
        self.has_plot_handle = False
        #: The type of each model met, by its identity.
        self.models: dict[int, str] = {}
        #: The random ids that library objects gave themselves, in the order in which they were met.
        self.generated_ids: list[str] = []
        self._size = 0
        self._open: dict[int, int] = {}
        self._cycles = 0
        #: A value (so that its id stays its own), its node, its size, and its number among the large parts.
        self._seen: dict[int, tuple[object, Node, float, int]] = {}
        self._large_parts = self._repeated = 0

    def node(self, value: Any) -> Node:
        kind = type(value)
        self._size += 1
        if value is None or kind is bool:
            return value
        if kind is str:
            return self.text(value)
        if kind is float:
            return value if math.isfinite(value) else ["float", repr(value)]
        if kind is int:
            # Python refuses to write a very long number in decimal.
            return ["int", str(value) if value.bit_length() < 10_000 else hex(value)]
        return self._composite(value)

    def _composite(self, value: Any) -> Node:
        identity = id(value)
        if identity in self._open:
            self._cycles += 1
            return ["cycle", f"{len(self._open) - self._open[identity]} up"]
        if identity in self._seen:
            return self._again(*self._seen[identity][1:])
        if len(self._open) >= DEEPEST or self._size > MOST_NODES:
            return self.opaque(f"{type(value).__name__} past the size limit")
        size, cycles, self._open[identity] = self._size, self._cycles, len(self._open)
        try:
            node = encoder_of(type(value), self.is_format_1)(self, value)  # type: ignore[arg-type]
        except OSError as error:
            if error.filename and str(error.filename).startswith(self.blobs.folder):
                raise
            node = self.opaque(type(value).__name__)
        except Exception:
            node = self.opaque(type(value).__name__)
        finally:
            del self._open[identity]
        # What a cycle points to depends on the way in, so a part that holds one is never repeated.
        own_size = self._size - size if self._cycles == cycles else math.inf
        self._large_parts += own_size > ALWAYS_REPEATED
        self._seen[identity] = (value, node, own_size, self._large_parts)
        return node

    def _again(self, node: Node, size: float, number: int) -> Node:
        """A copy and the thing itself are one result. Without a limit, shared parts would take exponential room."""
        if size > ALWAYS_REPEATED:
            if self._repeated + size > MOST_REPEATED:
                return ["same as", f"part {number}"]
            self._repeated += int(size)
        self._size += int(size)
        return node

    def text(self, value: str) -> Node:
        """A changed string is marked, so that it equals no string that was written that way."""
        if value[:1] == "<" and not self.is_format_1:
            value = with_numbered_ids(value, declared_ids(value))
        cleaned = self.scrubber.clean(value)
        if not cleaned.isascii() and any("\ud800" <= letter <= "\udfff" for letter in cleaned):
            return ["escaped str", ascii(cleaned)]
        return value if cleaned == value else ["cleaned str", cleaned]

    def scalar(self, kind: str, text: str) -> Node:
        return [kind, self.scrubber.clean(text)]

    def named(self, name: object, value: object) -> Node:
        """The node of a value that is kept under a name or key."""
        if self.scrubber.notice(name, value):
            return self.opaque(self.scrubber.type_of(value), why="secret")
        return self.node(value)

    def opaque(self, kind: str, why: str = "opaque") -> Node:
        self.unread.add((why, kind))
        return {"kind": "opaque", "type": kind, "why": why}

    def fields(self, kind: str, fields: dict[str, Any], private: Iterable[str] = (), **ready: Node) -> Node:
        """An object of these values, and of the `ready` nodes."""
        nodes = {name: self.named(name, fields[name]) for name in sorted(fields)}
        return self.marked({"kind": "object", "type": kind, "fields": {**nodes, **ready}}, private)

    def marked(self, node: Node, private: Iterable[str]) -> Node:
        """Names the fields or keys that are a library's private state."""
        names = [] if self.is_format_1 else sorted(private)
        return {**node, "private": names} if names else node

    def sequence(self, kind: str, items: Iterable[Any]) -> Node:
        items = list(items)
        if len(items) >= SHORTEST_PACKED:
            return self.objects(kind, "object", [len(items)], items)
        return {"kind": "sequence", "type": kind, "items": [self.node(item) for item in items]}

    def mapping(self, kind: str, pairs: Iterable[tuple[Any, Any]], ordered: bool = False) -> Node:
        keyed = [(self.node(key), key, value) for key, value in list(pairs)]
        if not ordered:
            keyed.sort(key=lambda entry: sort_key(entry[0]))
        timings = timing_labels(key for _, key, _ in keyed)
        entries = [
            [
                node,
                self.opaque("time", why="timing")
                if type(key) is str and key in timings
                else self.named(key, value),
            ]
            for node, key, value in keyed
        ]
        return {"kind": "mapping", "type": kind, "entries": entries, **({"ordered": True} if ordered else {})}

    def objects(self, kind: str, dtype: str, shape: list[int], items: list[Any], depth: int = 0) -> Node:
        """An array of Python objects, packed when they are all of one plain type."""
        node = {"kind": "array", "type": kind, "dtype": dtype, "shape": shape}
        kinds = set(map(type, items))
        if kinds == {float}:
            return {**node, "storage": "f8", "data": self.blobs.data(array.array("d", items))}
        if kinds == {int} and -(2**63) <= min(items) <= max(items) < 2**63:
            return {**node, "storage": "i8", "data": self.blobs.data(array.array("q", items))}
        if kinds <= {str, bool, type(None)}:
            text = json.dumps(items, separators=(",", ":"))
            plain = "\\" not in text or not self.scrubber.may_change(
                "\n".join(filter(str.__instancecheck__, items))
            )
            if plain and "\\ud" not in text and not self.scrubber.may_change(text):
                return {**node, "storage": "json", "data": self.blobs.data(text.encode())}
        if kinds == {float, type(None)}:
            # JSON has no form for NaN and infinity.
            with contextlib.suppress(ValueError):
                text = json.dumps(items, separators=(",", ":"), allow_nan=False)
                return {**node, "storage": "json", "data": self.blobs.data(text.encode())}
        if len(kinds) == 1 and not self.is_format_1:
            from .records import records_of

            records = records_of(self, items, kinds.pop(), depth)
            if records:
                return {**node, **records}
        nodes = [self.node(item) for item in items]
        if any(type(item) is dict or (type(item) is list and item[0] in NOT_DATA) for item in nodes):
            return {**node, "storage": "nodes", "items": nodes}
        self._size -= len(items)
        return {
            **node,
            "storage": "json",
            "data": self.blobs.data(json.dumps(nodes, separators=(",", ":")).encode()),
        }


def sort_key(node: Node) -> tuple[int, float, str]:
    """An order that depends on the values alone."""
    if type(node) is str:
        return (2, 0, node)
    if type(node) is float:
        return (0, node, "")
    if type(node) is list and node[0] == "int" and len(node[1]) < 300:
        return (0, float(node[1]), node[1])
    return (1, 0, json.dumps(node))


def timing_labels(labels: Iterable[object]) -> set[str]:
    """The keys or columns in which scikit-learn's searches and `cross_validate` report how long they took."""
    names = {label for label in labels if type(label) is str and label.endswith("_time")}
    known = {f"{measure}{step}_time" for measure in ("", "mean_", "std_") for step in ("fit", "score")}
    return (
        names & known
        if {"fit_time", "score_time"} <= names or {"mean_fit_time", "std_fit_time"} <= names
        else set()
    )


def library_of(kind: type) -> str:
    return str(getattr(kind, "__module__", "")).partition(".")[0]


@functools.lru_cache(maxsize=None)
def encoder_of(kind: type, is_format_1: bool) -> Encode:
    """The encoder of the nearest base class that has one."""
    # An enum's mixed-in str or int comes before Enum among its bases.
    for base in sorted(kind.__mro__, key=lambda base: base is not enum.Enum):
        library = library_of(base)
        for module in filter(None, [not is_format_1 and "public_forms", LIBRARIES.get(library), *EVERYWHERE]):
            table: dict[str, Encode] = importlib.import_module(f"{__package__}.{module}").ENCODERS
            found = (
                table.get(f"{library}.{base.__name__}")
                or table.get(library)
                or table.get(f"*.{base.__name__}")
            )
            if found:
                from .objects import is_from_library, with_added_state

                # These rows read a subclass's state themselves.
                if is_format_1 or library in ("builtins", "enum", "pandas"):
                    return found
                return (
                    with_added_state(found) if is_from_library(base) and not is_from_library(kind) else found
                )
    raise AssertionError("every class derives from object")
