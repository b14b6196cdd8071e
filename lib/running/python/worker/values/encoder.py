"""Walks a value and gives its node. It trusts no `repr` and no `__eq__`, and consumes nothing."""

from __future__ import annotations

import array
import contextlib
import enum
import functools
import hashlib
import importlib
import json
import math
from collections.abc import Iterable
from typing import Any, Callable

from ..frontend import text_of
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
LONGEST_ERROR = 300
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
    """For one output, in the newest format. `format_1.py` and `format_2.py` hold all that was different before."""

    def __init__(self, blobs: Blobs, scrubber: Scrubber) -> None:
        self.blobs = blobs
        self.scrubber = scrubber
        #: What was not read, as pairs of reason and type.
        self.unread: list[tuple[str, str]] = []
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
        self._deep_parts: list[tuple[object, Node]] = []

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
        if self._size > MOST_NODES:
            return self.unreadable(type(value).__name__, f"the value has more than {MOST_NODES:,} parts")
        if len(self._open) >= DEEPEST:
            return self.deep_part(value)
        size, cycles, self._open[identity] = self._size, self._cycles, len(self._open)
        try:
            node = self.row_for(type(value))(self, value)
        except Exception as error:
            node = self.failed(type(value).__name__, error)
        finally:
            del self._open[identity]
        # What a cycle points to depends on the way in, so a part that holds one is never repeated.
        own_size = self._size - size if self._cycles == cycles else math.inf
        self._large_parts += own_size > ALWAYS_REPEATED
        self._seen[identity] = (value, node, own_size, self._large_parts)
        return node

    def row_for(self, kind: type) -> Encode:
        return encoder_of(kind)

    def deep_part(self, value: object) -> Node:
        """Stands for a part below the deepest level, such as the rest of a linked list. `finish` fills it in."""
        node = {"kind": "object", "type": "deep part", "fields": {}}
        self._deep_parts.append((value, node))
        return node

    def finish(self) -> None:
        """Reads each deep part from the top of the stack, and keeps its hash."""
        # The list grows while it is read, and a later part may lie inside an earlier one.
        described = [(node, self.node(value)) for value, node in self._deep_parts]
        for node, content in reversed(described):
            text = with_numbered_ids(json.dumps(content), self.generated_ids)
            node["fields"]["sha256"] = hashlib.sha256(text.encode()).hexdigest()

    def file(self, path: str) -> Node:
        """The data in a file. None leaves it to its bytes."""
        from .files import encode_file

        return encode_file(self, path)

    def figure(self, figure: object) -> Node:
        """What a matplotlib figure plots. None leaves it to its pixels."""
        from .plotted import plotted

        return self.node(plotted(figure))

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
        if value[:1] == "<":
            value = self.markup(value)
        cleaned = self.scrubber.clean(value)
        if not cleaned.isascii() and any("\ud800" <= letter <= "\udfff" for letter in cleaned):
            return ["escaped str", ascii(cleaned)]
        return value if cleaned == value else ["cleaned str", cleaned]

    def markup(self, page: str) -> str:
        return with_numbered_ids(page, declared_ids(page))

    def scalar(self, kind: str, text: str) -> Node:
        return [kind, self.scrubber.clean(text)]

    def named(self, name: object, value: object) -> Node:
        """The node of a value that is kept under a name or key."""
        if self.scrubber.notice(name, value):
            return self.opaque(self.scrubber.type_of(value), why="secret")
        return self.node(value)

    def opaque(self, kind: str, why: str = "opaque") -> Node:
        """A part that is known to be no data, or must not be stored. It is left out."""
        self.unread.append((why, kind))
        return {"kind": "opaque", "type": kind, "why": why}

    def unreadable(self, kind: str, error: str) -> Node:
        """A part that may hold data. Nothing passes with it, unless the user ignores it."""
        words = " ".join(self.scrubber.clean(error).split())
        return {**self.opaque(kind, why="error"), "error": words[:LONGEST_ERROR]}

    def failed(self, kind: str, error: Exception) -> Node:
        if isinstance(error, OSError) and str(error.filename).startswith(self.blobs.folder):
            # nbproof's own folder cannot be written, which is no fault of the value.
            raise error
        return self.unreadable(kind, f"{type(error).__name__}: {text_of(error)}")

    def fields(self, kind: str, fields: dict[str, Any], private: Iterable[str] = (), **ready: Node) -> Node:
        """An object of these values, and of the `ready` nodes."""
        nodes = {name: self.named(name, fields[name]) for name in sorted(fields)}
        return self.marked({"kind": "object", "type": kind, "fields": {**nodes, **ready}}, private)

    def marked(self, node: Node, private: Iterable[str]) -> Node:
        """Names the fields or keys that are a library's private state."""
        names = sorted(private)
        return {**node, "private": names} if names else node

    def in_order(self, column: Node, categories: list[Any]) -> Node:
        """A column whose categories have an order, which its values do not show."""
        return {**column, "order": self.objects("categories", "object", [len(categories)], categories)}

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
        records = len(kinds) == 1 and self.records(items, kinds.pop(), depth)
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

    def records(self, items: list[Any], kind: type, depth: int) -> Node:
        from .records import records_of

        return records_of(self, items, kind, depth)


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
def encoder_of(kind: Any, first_modules: tuple[str, ...] = ("public_forms",)) -> Encode:
    """The row for a type, with the attributes that the user's subclass adds to a library's type."""
    from .objects import is_from_library, with_added_state

    base, row = nearest_row(kind, first_modules)
    reads_subclass_state = library_of(base) in ("builtins", "enum", "pandas")
    is_users_subclass = is_from_library(base) and not is_from_library(kind)
    return with_added_state(row) if is_users_subclass and not reads_subclass_state else row


@functools.lru_cache(maxsize=None)
def nearest_row(kind: Any, first_modules: tuple[str, ...]) -> tuple[type, Encode]:
    """The nearest base class that has a row, and that row. A row of `first_modules` goes before any other."""
    # An enum's mixed-in str or int comes before Enum among its bases.
    for base in sorted(kind.__mro__, key=lambda base: base is not enum.Enum):
        library = library_of(base)
        for module in filter(None, [*first_modules, LIBRARIES.get(library), *EVERYWHERE]):
            table: dict[str, Encode] = importlib.import_module(f"{__package__}.{module}").ENCODERS
            for key in (f"{library}.{base.__name__}", library, f"*.{base.__name__}"):
                if key in table:
                    return base, table[key]
    raise AssertionError("every class derives from object")
