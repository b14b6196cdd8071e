"""Reads tables as the notebook does, and prints the kind of each column and which keys are unique, as JSON."""

from __future__ import annotations

import importlib
import json
import sys
from typing import Any

# A module in the working folder must not stand in for a library.
sys.path[:] = [entry for entry in sys.path if entry]
pandas = importlib.import_module("pandas")


def kind_of(values: Any) -> str | None:
    """None where next month's file could as well be read as another kind."""
    known = values.dropna()
    if not len(known):
        return None
    if pandas.api.types.infer_dtype(known, skipna=True) == "boolean":
        return "BOOLEAN"
    if values.dtype.kind in "iuf":
        return "NUMBER"
    if values.dtype.kind == "M":
        return "DATE"
    is_text = pandas.api.types.infer_dtype(known, skipna=True) == "string"
    return "TEXT" if is_text and pandas.to_numeric(known.head(10_000), errors="coerce").isna().all() else None


def described(path: str, reader: str, arguments: str, keys: list[list[str]]) -> dict[str, Any]:
    names = {
        "read": getattr(pandas, reader),
        "path": path,
        "pd": pandas,
        "np": importlib.import_module("numpy"),
    }
    table = eval(f"read(path, {arguments})", names)
    table = table[[name for name in table.columns if isinstance(name, str)]]
    candidates = [*([name] for name in table if table[name].dtype.kind != "f"), *keys]
    return {
        "rows": len(table),
        "columns": [[name, kind_of(table[name])] for name in table],
        "unique": [key for key in candidates if set(key) <= set(table) and is_unique(table[key])],
    }


def is_unique(columns: Any) -> bool:
    try:
        return not columns.head(1000).duplicated().any() and not columns.duplicated().any()
    except TypeError:
        return False


def attempt(request: dict[str, Any]) -> dict[str, Any]:
    try:
        return described(**request)
    except Exception as error:
        return {"error": f"{type(error).__name__}: {error}"}


print("\n" + json.dumps([attempt(request) for request in json.loads(sys.argv[1])]))
