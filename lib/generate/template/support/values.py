"""Saves a value so that it comes back the same: a table as Parquet, an array as .npy, and the rest by joblib."""

from __future__ import annotations

import importlib
import io
import sys
import warnings
from pathlib import Path
from typing import Any

import joblib

#: By module, the functions that get and set the state of its global generator.
GENERATORS = {
    "random": ("getstate", "setstate"),
    "numpy.random": ("get_state", "set_state"),
    "torch": ("get_rng_state", "set_rng_state"),
}
ROWS_TRIED = 100


class UnpassableValue(Exception):
    """Its argument is the name of a variable whose value cannot be saved, such as a connection."""


def save_value(folder: Path, name: str, value: Any) -> None:
    kind = f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}"
    if kind == "numpy.ndarray" and not value.dtype.hasobject:
        sys.modules["numpy"].save(folder / f"{_stem(name)}.npy", value)
    elif not (kind == "pandas.DataFrame" and _saved_as_parquet(value, folder / f"{_stem(name)}.parquet")):
        try:
            joblib.dump(value, folder / f"{_stem(name)}.joblib")
        except OSError:
            raise
        except Exception as error:
            raise UnpassableValue(name) from error


def load_value(folder: Path, name: str) -> Any:
    array, table = (folder / f"{_stem(name)}.{ending}" for ending in ("npy", "parquet"))
    if array.exists():
        return importlib.import_module("numpy").load(array)
    if table.exists():
        return importlib.import_module("pandas").read_parquet(table)
    return joblib.load(folder / f"{_stem(name)}.joblib")


def random_state() -> dict[str, Any]:
    loaded = [name for name in GENERATORS if name in sys.modules]
    return {name: getattr(sys.modules[name], GENERATORS[name][0])() for name in loaded}


def set_random_state(states: dict[str, Any]) -> None:
    for name, state in states.items():
        getattr(importlib.import_module(name), GENERATORS[name][1])(state)


def _stem(name: str) -> str:
    """`X` and `x` must be two files, also where file names ignore case."""
    return name if name == name.lower() else f"{name}.{name.encode().hex()[:40]}"


def _saved_as_parquet(frame: Any, path: Path) -> bool:
    """Parquet changes some dtypes and labels, which a few rows show, and any object but a string."""
    pandas = sys.modules["pandas"]
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    columns = [frame.iloc[:, at] for at, dtype in enumerate(frame.dtypes) if dtype == "object"]
    objects = [*columns, *(level for level in levels if level.dtype == "object")]
    if any(pandas.api.types.infer_dtype(one, skipna=False) != "string" for one in objects):
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            head = frame.head(ROWS_TRIED)
            back = pandas.read_parquet(io.BytesIO(head.to_parquet()))
            pandas.testing.assert_frame_equal(back, head, check_exact=True, check_index_type=True)
            if back.attrs != head.attrs:
                return False
            frame.to_parquet(path, compression=None, use_dictionary=False, write_statistics=False)
    except Exception:
        # No Parquet library is installed, or it does not take this table.
        if path.exists():
            path.unlink()
        return False
    return True
