"""Ids that a library makes up anew for each page or object."""

from __future__ import annotations

import re

RANDOM_ID = re.compile(
    r"(?<![0-9a-f])(?:[0-9a-f]{8}(?:-?[0-9a-f]{4}){3}-?[0-9a-f]{12}|(?<=\bT_)[0-9a-f]{5})(?![0-9a-f])"
)
DECLARATION = re.compile(r"""(?:\sid=(?:["']|&quot;)|\b(?:var|let|const) )([\w-]+)""")
OWN_ID = re.compile(r"_(\w*_)?(id|uu?id)|uid")


def declared_ids(page: str) -> list[str]:
    """Text that only looks like an id is data, unless an element or a script declares it."""
    return RANDOM_ID.findall(" ".join(DECLARATION.findall(page)))


def generated_ids(state: dict[str, object]) -> list[str]:
    """The ids that a library's object keeps for itself. A public `id` may be data."""
    texts = (item for name, item in state.items() if type(item) is str and OWN_ID.fullmatch(name))
    return [*filter(RANDOM_ID.fullmatch, texts)]


def with_numbered_ids(text: str, ids: list[str]) -> str:
    numbers = {found: f"id{number + 1}" for number, found in enumerate(dict.fromkeys(ids))}
    return RANDOM_ID.sub(lambda found: numbers.get(found[0], found[0]), text) if numbers else text
