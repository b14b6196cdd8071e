"""Saves a value so that it comes back the same: a table as Parquet, an array as .npy, and the rest by pickle."""

from __future__ import annotations

import importlib
import io
import pickle
import sys
import warnings
from pathlib import Path
from typing import Any

#: By module, the functions that get and set the state of its global generator.
GENERATORS = {
    "random": ("getstate", "setstate"),
    "numpy.random": ("get_state", "set_state"),
    "torch": ("get_rng_state", "set_rng_state"),
}


class UnpassableValue(Exception):
    """Its argument is the name of a variable whose value cannot be saved, such as a connection."""


def save_value(folder: Path, name: str, value: Any) -> None:
    kind = f"{type(value).__module__.partition('.')[0]}.{type(value).__name__}"
    if kind == "numpy.ndarray" and not value.dtype.hasobject:
        sys.modules["numpy"].save(folder / f"{_stem(name)}.npy", value)
    elif not (kind == "pandas.DataFrame" and _saved_as_parquet(value, folder / f"{_stem(name)}.parquet")):
        try:
            # joblib would make two arrays of one that a value holds twice.
            with open(folder / f"{_stem(name)}.pickle", "wb") as file:
                pickle.dump(value, file, pickle.HIGHEST_PROTOCOL)
        except OSError:
            raise
        except Exception as error:
            raise UnpassableValue(name) from error


def load_value(folder: Path, name: str) -> Any:
    array, table = (folder / f"{_stem(name)}.{ending}" for ending in ("npy", "parquet"))
    if array.exists():
        return importlib.import_module("numpy").load(array)
    if table.exists():
        # What comes straight from Arrow may be read-only.
        return importlib.import_module("pandas").read_parquet(table).copy()
    with open(folder / f"{_stem(name)}.pickle", "rb") as file:
        return pickle.load(file)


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
    """Parquet changes some dtypes and labels, so the file is read back. It takes no object but a string."""
    pandas = sys.modules["pandas"]
    levels = [frame.index.get_level_values(at) for at in range(frame.index.nlevels)]
    columns = [frame.iloc[:, at] for at, dtype in enumerate(frame.dtypes) if dtype == "object"]
    objects = [*columns, *(level for level in levels if level.dtype == "object")]
    if any(pandas.api.types.infer_dtype(one, skipna=False) != "string" for one in objects):
        return False
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("error")
            # Without a dictionary, writing is quicker, but categories lose their order.
            has_categories = any(dtype.name == "category" for dtype in frame.dtypes)
            frame.to_parquet(path, compression=None, use_dictionary=has_categories, write_statistics=False)
            # Plain numbers come back as they are, so one row of those shows enough. That spares most of the reading.
            in_full = [at == 0 or not _is_plain_number(dtype) for at, dtype in enumerate(frame.dtypes)]
            part = frame.loc[:, in_full]
            _check_same(pandas.read_parquet(path, columns=list(part.columns)), part)
            row = frame.head(1).loc[:, [not one for one in in_full]].reset_index(drop=True)
            if len(row.columns):
                _check_same(pandas.read_parquet(io.BytesIO(row.to_parquet())), row)
    except Exception:
        # No Parquet library is installed, or it does not take this table.
        if path.exists():
            path.unlink()
        return False
    return True


def _is_plain_number(dtype: Any) -> bool:
    return isinstance(dtype, sys.modules["numpy"].dtype) and dtype.kind in "biuf"


def _check_same(back: Any, frame: Any) -> None:
    sys.modules["pandas"].testing.assert_frame_equal(back, frame, check_exact=True, check_index_type=True)
    if back.attrs != frame.attrs:
        raise ValueError("its attrs are lost")
