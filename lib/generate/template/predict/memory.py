"""Values that training sets, and that new rows only read."""

from __future__ import annotations

import copy
from typing import Any, Callable, Iterable, Iterator

from .rows import Progress, RowsError


class NotLearned(RowsError, AttributeError):
    pass


class Memory:
    """While `fitting`, `learned.median = ...` keeps a copy of a value. On new rows, `learned.median` gives it back."""

    _values: dict[Any, Any]
    _progress: Progress

    def __init__(self, values: dict[Any, Any] | None = None, progress: Progress | None = None) -> None:
        vars(self).update(_values={} if values is None else values, _progress=progress or Progress())

    @property
    def fitting(self) -> bool:
        return self._progress.fitting

    def __setattr__(self, name: str, value: Any) -> None:
        # Later code may change the value in place, as a second `fit` of one encoder does.
        try:
            self._values[name] = copy.deepcopy(value)
        except (TypeError, copy.Error):
            self._values[name] = value

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_"):
            raise AttributeError(name)
        if name not in self._values:
            raise NotLearned(f"These rows need `{name}`, which training never came to learn.")
        return self._values[name]

    def once(self, name: str, compute: Callable[[], Any]) -> Any:
        if self.fitting:
            setattr(self, name, compute())
        return getattr(self, name)

    def guard(self, name: str, is_needed: Any) -> bool:
        """Whether a block that mends some rows ran in training. If it did not, it has learned nothing for rows that need it."""
        did_run: bool = self.once(name, lambda: bool(is_needed))
        if is_needed and not did_run:
            raise RowsError(
                f"Some rows need a step that no training row needed, so training never ran it (`{name}`)."
            )
        return did_run

    def part(self, *key: Any) -> Any:
        """A store of its own, for code that runs several times."""
        return type(self)(
            self._values.setdefault(key, {}) if self.fitting else self._values[key], self._progress
        )

    def turns(self, name: str, items: Callable[[], Iterable[Any]]) -> Iterator[tuple[Any, Any]]:
        """Each item that a loop had in training, with a store for that turn."""
        if not self.fitting:
            yield from ((item, type(self)(values, self._progress)) for item, values in self._values[name])
            return
        turns = self._values[name] = []
        for item in items():
            turn = type(self)(None, self._progress)
            turns.append((item, turn._values))
            yield item, turn
