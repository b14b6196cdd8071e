"""Makes a repeat run differ wherever two runs could agree by luck. Only the notebook's own calls are affected."""

from __future__ import annotations

import collections
import time
from typing import Any, Callable

from .import_hooks import BuiltinWrapper, after_import

CLOCKS = ("time", "perf_counter", "monotonic", "process_time")
FIRST_JUMP = 1.137


def _perturbed(original: Any, change: Callable[[Any, Any], Any]) -> BuiltinWrapper:
    def in_notebook(result: Any, caller: Any) -> Any:
        return change(result, caller) if caller.f_globals.get("__name__") == "__main__" else result

    return BuiltinWrapper(original, in_notebook)


def perturb() -> None:
    _skew_clocks()
    after_import("numpy", _fill_empty_arrays)


def _skew_clocks() -> None:
    """`0.00 s` is printed by every quick run. Each reading jumps ahead, by less each time, so a time limit still holds."""
    readings: collections.Counter[object] = collections.Counter()
    skew = 0.0

    def ahead(seconds: float, caller: Any) -> float:
        nonlocal skew
        place = (caller.f_code, caller.f_lasti)
        readings[place] += 1
        skew += FIRST_JUMP / readings[place]
        return seconds + skew

    for name in CLOCKS:
        setattr(time, name, _perturbed(getattr(time, name), ahead))


def _fill_empty_arrays(numpy: Any) -> None:
    """What `np.empty` happens to hold is often the same twice."""

    def filled(array: Any, _: object) -> Any:
        if type(array) is numpy.ndarray and array.dtype.kind in "iufc":
            array.fill(113)
        return array

    for name in ("empty", "empty_like"):
        setattr(numpy, name, _perturbed(getattr(numpy, name), filled))
