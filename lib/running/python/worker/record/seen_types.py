"""Names the type of a value as an annotation would, for the signatures of a lean package."""

from __future__ import annotations

import itertools
import sys
import types

ITEMS_LOOKED_AT = 100


def type_name(value: object, depth: int = 0) -> str | None:
    """Such as `pandas.DataFrame` or `list[str]`. None for a type that cannot be imported. Runs none of its code."""
    kind = type(value)
    if kind is types.FunctionType:
        return "typing.Callable"
    if kind is types.GeneratorType:
        return "typing.Iterator"
    name = _public_name(kind)
    if depth < 2 and name in ("list", "set", "dict") and isinstance(value, (list, set, dict)):
        groups = [value, value.values()] if isinstance(value, dict) else [value]
        inner = [
            {type_name(item, depth + 1) for item in itertools.islice(group, ITEMS_LOOKED_AT)}
            for group in groups
        ]
        alike = [found for names in inner if len(names) == 1 for found in names if found]
        if len(alike) == len(groups):
            return f"{name}[{', '.join(alike)}]"
    return name


def _public_name(kind: type) -> str | None:
    """By the shortest module path that exports it."""
    module, name = type.__getattribute__(kind, "__module__"), type.__getattribute__(kind, "__name__")
    if module == "pathlib" or str(module).startswith("pathlib."):
        return "pathlib.Path" if name in ("PosixPath", "WindowsPath") else None
    parts = str(module).split(".")
    for path in (".".join(parts[:length]) for length in range(1, len(parts) + 1)):
        if getattr(sys.modules.get(path), "__dict__", {}).get(name) is kind:
            is_private = path != "__main__" and "._" in f".{path}.{name}"
            return None if is_private else name if path == "builtins" else f"{path}.{name}"
    return None
