"""For a package that returns every variable of its notebook, and not only results."""

import datetime
import decimal
import importlib
from pathlib import Path
from typing import Any

# A longer list or dict is data rather than a result to read.
MOST_ITEMS = 100
DEEPEST = 10
SCALARS = (int, float, complex, str, decimal.Decimal, datetime.date, datetime.time, datetime.timedelta, Path)


def save_bulk(name: str, value: Any, out: Path) -> bool:
    """Saves an array as .npy, and keeps what is neither short nor plain out of results.json."""
    if is_numpy(value) and getattr(value, "shape", None) and not value.dtype.hasobject:
        numpy = importlib.import_module("numpy")
        numpy.save(out / f"{name}.npy", numpy.asarray(value))
    return not is_short(value)


def is_short(value: Any, depth: int = 0) -> bool:
    if isinstance(value, (list, tuple, dict)):
        items = value.values() if isinstance(value, dict) else value
        return len(value) <= MOST_ITEMS and depth < DEEPEST and all(is_short(one, depth + 1) for one in items)
    is_numpy_scalar = is_numpy(value) and getattr(value, "ndim", None) == 0
    return value is None or is_numpy_scalar or isinstance(value, SCALARS)


def is_numpy(value: Any) -> bool:
    return str(type(value).__module__).partition(".")[0] == "numpy"
