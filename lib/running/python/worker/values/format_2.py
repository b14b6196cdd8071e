"""Describes a candidate as a reference of format 2 was described. All that format 3 added is undone here."""

from __future__ import annotations

from typing import Any

from .encoder import DEEPEST, Encode, Encoder, Node, encoder_of
from .objects import encode_object, or_by_state
from .public_forms import graph_data
from .science import tensor_values
from .scrub import Scrubber
from .standard import display_object


class Format2(Encoder):
    def row_for(self, kind: Any) -> Encode:
        return encoder_of(kind, ("format_2", "public_forms"))

    def deep_part(self, value: object) -> Node:
        error = f"this reference holds nothing below a depth of {DEEPEST}, and a new capture would"
        return self.unreadable(f"{type(value).__name__} past the size limit", error)

    def in_order(self, column: Node, categories: list[Any]) -> Node:
        return column

    def file(self, path: str) -> Node:
        from .files import CONSTRAINTS

        node = super().file(path)
        if not node or node["type"] != "database":
            return node
        entries = [entry for entry in node["entries"] if entry[0] != CONSTRAINTS]
        return {"kind": "mapping", "type": "database", "entries": entries}


class Format2Scrubber(Scrubber):
    def _other_spellings(self, secret: str) -> set[str]:
        return set()

    def _look_in_text(self, text: str) -> None:
        """Connection strings and addresses were not searched."""


def _catboost(encoder: Encoder, model: Any) -> Node:
    fitted = {}
    if model.is_fitted():
        fitted = {
            "leaf_values": model.get_leaf_values(),
            "splits": [model._get_tree_splits(tree, None) for tree in range(model.tree_count_)],
            "scale_and_bias": model.get_scale_and_bias(),
            "classes": model.classes_,
        }
    return encoder.fields(type(model).__name__, {"params": model.get_params(), **fitted})


ENCODERS: dict[str, Encode] = {
    "catboost.CatBoost": or_by_state(_catboost),
    "torch.Tensor": tensor_values,
    "*.DisplayObject": display_object,
    "*.BrowserOnly": encode_object,
    "_nbproof.RawDisplay": lambda *_: ["handle", "media"],
    "networkx.Graph": or_by_state(graph_data),
}
