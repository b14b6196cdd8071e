"""For variables that only some paths through the code set, where the code can tell."""

from __future__ import annotations

from typing import Any

# Stands for a variable that is not set.
UNBOUND: Any = object()


def only_bound(results: dict[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in results.items() if value is not UNBOUND}
