"""Reads the parameter sets: a TOML or JSON file with a table for each run."""

from __future__ import annotations

import importlib
import json
import re
import sys
from pathlib import Path
from typing import Any

from .parameters import checked


def read_sets(path: Path) -> dict[str, dict[str, Any]]:
    toml = "tomllib" if sys.version_info >= (3, 11) else "tomli"
    parse = json.loads if path.suffix.lower() == ".json" else importlib.import_module(toml).loads
    try:
        sets = parse(path.read_text(encoding="utf-8-sig"))
        if not isinstance(sets, dict) or not sets:
            raise ValueError("it must hold a table for each run")
        if len({name.lower() for name in sets}) < len(sets):
            raise ValueError("two names differ only in letter case, and would share a folder")
        return {name: checked_set(name, values) for name, values in sets.items()}
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


def checked_set(name: str, values: Any) -> dict[str, Any]:
    if not re.fullmatch(r"\w[\w.-]*", name) or name.lower() == "summary.csv":
        raise ValueError(f"{name!r} cannot name a run's folder; use letters, digits, '_', '-' and '.'")
    if not isinstance(values, dict):
        raise ValueError(f"{name} must be a table of parameters")
    try:
        return dict(json.loads(json.dumps({key: checked(key, value) for key, value in values.items()})))
    except (TypeError, ValueError) as error:
        raise ValueError(f"in [{name}], {error}") from None
