"""A class seldom changes when a feature is slightly wrong, but the model's confidence in it does. So that is watched too."""

from __future__ import annotations

import contextlib
import importlib
from typing import Any, Iterator

METHODS = ("predict", "predict_proba", "decision_function")


class Confidence:
    def __init__(self, predictor: Any) -> None:
        self._seen: list[Any] = []
        self._is_busy = False
        for model in {id(one): one for one in _models_in(vars(predictor), depth=6)}.values():
            methods = {name: getattr(model, name) for name in METHODS if hasattr(model, name)}
            closer = methods.get("predict_proba") or methods.get("decision_function")
            with contextlib.suppress(AttributeError):
                for name, method in methods.items():
                    setattr(model, name, self._watched(method, closer if name == "predict" else None))

    def _watched(self, method: Any, closer: Any) -> Any:
        def watched(*arguments: Any, **options: Any) -> Any:
            if self._is_busy:
                return method(*arguments, **options)
            self._is_busy = True
            try:
                result = method(*arguments, **options)
                with contextlib.suppress(Exception):
                    self._seen.append(closer(*arguments[:1]) if closer else result)
                return result
            finally:
                self._is_busy = False

        return watched

    def forget(self) -> None:
        self._seen.clear()

    def of(self, rows: int) -> Any:
        """What the models gave since `forget`, with a row for each prediction. None if it has no such form."""
        numpy = importlib.import_module("numpy")
        arrays = [one for one in self._seen if isinstance(one, numpy.ndarray) and one.dtype.kind == "f"]
        if not rows or not arrays or any(one.shape[:1] != (rows,) for one in arrays):
            return None
        narrowest = min((one.dtype for one in arrays), key=lambda kind: kind.itemsize)
        return numpy.hstack([one.reshape(rows, -1) for one in arrays]).astype(narrowest)


def _models_in(value: Any, depth: int) -> Iterator[Any]:
    if hasattr(type(value), "predict"):
        yield value
    elif depth and isinstance(value, (dict, list, tuple)) and len(value) < 10_000:
        for item in value.values() if isinstance(value, dict) else value:
            yield from _models_in(item, depth - 1)
