"""Questions to a live kernel. This file stands alone, since its text is also sent to kernels of Jupyter's."""

from __future__ import annotations

import itertools
import json
import re
import sys
from typing import Any

ITEMS_SHOWN = 6
HISTORY = re.compile(r"In|Out|_{1,3}|_i{1,3}|_i?\d+|_[iod]h|_exit_code|__\w+__")
PLAIN = re.compile(
    r"builtins\.(bool|float|complex|NoneType|range)|pathlib\.\w+Path|decimal\.Decimal|fractions\.Fraction"
    r"|datetime\.(date|timedelta)|numpy\.(bool_?|u?int\d+|float\d+|datetime64)"
)


def own_names(namespace: dict[str, Any], hidden: dict[str, Any]) -> dict[str, Any]:
    """Without what the shell itself put there."""
    return {
        name: value
        for name, value in list(namespace.items())
        if not HISTORY.fullmatch(name) and not (name in hidden and hidden[name] is value)
    }


def variables(namespace: dict[str, Any], hidden: dict[str, Any]) -> str:
    """As JSON, each name with its type, shape and preview."""
    names = own_names(namespace, hidden).items()
    return json.dumps([[name, _kind(value).partition(".")[2], *_describe(value)] for name, value in names])


def widgets(*_: object) -> str:
    """As JSON, the state of each widget by its id."""
    module: Any = sys.modules.get("ipywidgets")
    return json.dumps(module.Widget.get_manager_state()["state"] if module else {}, default=str)


def _kind(value: object) -> str:
    """`pandas.DataFrame`. It goes past the class, whose metaclass could run code."""
    module, name = (vars(type)[key].__get__(type(value)) for key in ("__module__", "__name__"))
    return f"{module.partition('.')[0] if type(module) is str else ''}.{name}"


def _describe(value: Any) -> tuple[str, str]:
    """Only types that are known by name are asked anything, since `repr` and `len` may be the user's code."""
    kind = _kind(value)
    if kind in ("pandas.DataFrame", "geopandas.GeoDataFrame", "polars.DataFrame"):
        return str(value.shape), f"columns {_items(value.columns, 30)}"
    if kind in ("pandas.Series", "pandas.Index", "polars.Series", "numpy.ndarray"):
        return str(value.shape), f"{value.dtype} {_items(value.flat if kind == 'numpy.ndarray' else value)}"
    if kind == "torch.Tensor":
        return str(tuple(value.shape)), str(value.dtype)
    if re.fullmatch(r"builtins\.dict|collections\.(Counter|defaultdict|OrderedDict)", kind):
        return f"({len(value)})", f"keys {_items(value)}"
    if re.fullmatch(r"builtins\.(list|tuple|set|frozenset)|collections\.deque", kind):
        return f"({len(value)})", _items(value)
    return "", _scalar(value) or ""


def _items(items: Any, most: int = ITEMS_SHOWN) -> str:
    first = list(itertools.islice(items, most + 1))
    shown = [_scalar(item) or f"<{_kind(item).partition('.')[2]}>" for item in first[:most]]
    return ", ".join(shown + ["…"] * (len(first) > most))


def _scalar(value: Any) -> str | None:
    kind = _kind(value)
    if kind in ("builtins.str", "builtins.bytes"):
        return repr(value[:60]) + "…" * (len(value) > 60)
    return str(value) if PLAIN.fullmatch(kind) or (kind == "builtins.int" and abs(value) < 10**60) else None
