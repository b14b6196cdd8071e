"""Stands in for IPython's shell, for code that only looks at it or changes its settings."""

from __future__ import annotations

import sys
from typing import Any

from . import rich


class Ignored:
    """Takes any setting and any call."""

    def __getattr__(self, name: str) -> Ignored:
        if name.startswith("_"):
            raise AttributeError(name)
        return self

    def __call__(self, *arguments: Any, **options: Any) -> Ignored:
        return self


class ZMQInteractiveShell(Ignored):
    """Named like Jupyter's shell, so that code which asks where it runs takes the same branch."""

    @property
    def config(self) -> dict[str, dict[str, object]]:
        return {"IPKernelApp": {}}


display = rich
core = lib = sys.modules[__name__]


def get_ipython() -> ZMQInteractiveShell:
    return ZMQInteractiveShell()


def __getattr__(name: str) -> Ignored:
    return Ignored().__getattr__(name)
