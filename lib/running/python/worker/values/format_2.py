"""Describes a candidate as a reference of format 2 was described. All that format 3 added is undone here."""

from __future__ import annotations

from typing import Any

from .encoder import DEEPEST, Encoder, Node


class Format2(Encoder):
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
