"""A long list of small dicts or tuples, stored by column. A node for each would take many times longer."""

from __future__ import annotations

from itertools import compress, repeat
from operator import contains, itemgetter, not_
from typing import Any

from .encoder import SHORTEST_PACKED, Encoder, Node, timing_labels

# Records may hold records. The limit also ends a cycle.
DEEPEST_RECORD = 2


def records_of(encoder: Encoder, items: list[Any], kind: type, depth: int) -> dict[str, Node] | None:
    """The parts of an array node for items of one `kind`. None unless they share a few keys, or one length."""
    if kind not in (dict, tuple, list) or len(items) < SHORTEST_PACKED or depth >= DEEPEST_RECORD:
        return None
    lengths = set(map(len, items))
    if max(lengths) >= SHORTEST_PACKED or (kind is not dict and len(lengths) > 1):
        return None
    keys: Any = set().union(*items) if kind is dict else range(max(lengths))
    if (
        not 0 < len(keys) < SHORTEST_PACKED
        or (kind is dict and set(map(type, keys)) != {str})
        or timing_labels(keys)
    ):
        return None
    columns = [[encoder.node(key), _column(encoder, key, items, depth)] for key in sorted(keys)]
    return {"storage": "records", "record": kind.__name__, "columns": columns}


def _column(encoder: Encoder, key: Any, items: list[Any], depth: int) -> Node:
    try:
        return _values(encoder, key, list(map(itemgetter(key), items)), depth)
    except KeyError:
        present = bytes(map(contains, items, repeat(key)))
    # A zero fills the gaps, so that the column stays of one type.
    first = next(compress(items, present))[key]
    filler = type(first)() if type(first) in (int, float, str) else None
    values = list(map(dict.get, items, repeat(key), repeat(filler)))
    return {**_values(encoder, key, values, depth), "absent": encoder.blobs.data(bytes(map(not_, present)))}


def _values(encoder: Encoder, key: object, values: list[Any], depth: int) -> Node:
    kinds = set(map(type, values))
    texts = values if kinds == {str} else [*filter(str.__instancecheck__, values)] if str in kinds else []
    if type(key) is str and not kinds <= {int, float} and encoder.scrubber.may_hold_secret(key, texts):
        node = {"kind": "array", "type": "column", "dtype": "object", "shape": [len(values)]}
        return {**node, "storage": "nodes", "items": [encoder.named(key, value) for value in values]}
    return encoder.objects("column", "object", [len(values)], values, depth + 1)
