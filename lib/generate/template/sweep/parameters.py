"""The parameters of `pipeline.run`, and the values that a set may give them."""

from __future__ import annotations

import inspect
from typing import Any

from .. import pipeline
from .files import FOLDER_KEYWORD

DEFAULTS = {
    name: found.default
    for name, found in inspect.signature(pipeline.run).parameters.items()
    if name != FOLDER_KEYWORD
}

# By the type of a default: the types that may replace it, and how to name them.
ACCEPTED: dict[type, tuple[tuple[type, ...], str]] = {
    bool: ((bool,), "true or false"),
    int: ((int,), "a whole number"),
    float: ((int, float), "a number"),
    str: ((str,), "text"),
    list: ((list,), "a list"),
    tuple: ((list, tuple), "a list"),
    dict: ((dict,), "a table"),
}


def checked(name: str, value: Any) -> Any:
    if name not in DEFAULTS:
        raise ValueError(f"there is no parameter {name!r}, only: {', '.join(DEFAULTS) or 'none'}")
    kind = type(DEFAULTS[name])
    if kind not in ACCEPTED:
        return value
    types, expected = ACCEPTED[kind]
    if type(value) not in types:
        raise ValueError(f"{name} must be {expected}, not {value!r}")
    return kind(value)
