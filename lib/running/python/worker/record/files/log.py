"""The journal of a live kernel, whose cells are meant to change the files. It only tells what they do."""

from __future__ import annotations

import contextlib
import os
from collections.abc import Iterable
from typing import Any

from .journal import CannotKeep, Journal
from .scope import Scope


class _Forgetful(set):  # type: ignore[type-arg]
    def add(self, element: object) -> None:
        pass


class Log(Journal):
    def __init__(self, folder: str, scope: Scope) -> None:
        super().__init__(folder, scope)
        # A worker outlasts a cell and is not told of its end, so it notes everything every time.
        self._noted = _Forgetful()
        if hasattr(os, "register_at_fork"):
            os.register_at_fork(after_in_child=lambda: setattr(self, "_noted", _Forgetful()))

    def start_over(self) -> None:
        """For the next cell."""
        self._noted = set()
        self._writing.clear()
        self.changed.clear()

    def note(self, event: str, path: str = "", detail: object = None) -> None:
        with contextlib.suppress(CannotKeep):
            super().note(event, path, detail)

    def change(self, how: str, path: str, in_place: bool = True) -> None:
        self._announce(how, path)

    def protect(self, paths: Iterable[str], *_: Any, **__: Any) -> list[str]:
        return []

    def protect_all(self, first: list[str]) -> None:
        pass

    def watch_used(self, folder: str, deep: bool = False) -> None:
        pass
