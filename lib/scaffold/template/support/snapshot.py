"""Keeps what a cell showed as it was then, whatever later code does to it."""

import copy
from collections.abc import ItemsView, KeysView, ValuesView
from typing import Any


def snapshot(value: Any) -> Any:
    try:
        if isinstance(value, (KeysView, ValuesView, ItemsView)):
            return copy_of_view(value)
        copied = copy.deepcopy(value)
    except Exception:
        # What cannot be copied, such as an open file, is kept as it is.
        return value
    if type(value).__name__ == "Styler":
        copied.data = value.data.copy()
    return copied


def copy_of_view(view: Any) -> Any:
    if type(view) is type({}.keys()):
        return dict.fromkeys(view).keys()
    if type(view) is type({}.values()):
        return dict(enumerate(copy.deepcopy(list(view)))).values()
    if type(view) is type({}.items()):
        return copy.deepcopy(dict(view)).items()
    return view
