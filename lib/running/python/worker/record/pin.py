"""Gives a seed to the generators that the code does not seed, so that what comes from them can be locked."""

from __future__ import annotations

import collections
import os
import pickle
import random
import sys
import zlib
from importlib.machinery import SourceFileLoader
from typing import Any, Callable

from ..values.objects import is_library_path
from .import_hooks import after_import, wrap

# By module, the functions that seed its global generator, get its state and set that.
GLOBAL_GENERATORS = {
    "random": ("seed", "getstate", "setstate"),
    "numpy.random": ("seed", "get_state", "set_state"),
    "torch": ("manual_seed", "get_rng_state", "set_rng_state"),
}


class Pins:
    def __init__(self, pin: int) -> None:
        self._pin, self._pid = pin, os.getpid()
        self._counts: collections.Counter[str] = collections.Counter()
        self._drawn_from: set[str] = set()
        #: The first state of each global generator that is still on a pinned seed.
        self._starts: dict[str, Any] = {}
        self._seeders: list[Callable[[], object]] = []
        self._is_importing = False
        for name in GLOBAL_GENERATORS:
            after_import(name, self._pin_global)
        after_import("numpy.random", self._pin_default_rng)
        wrap(random.Random, "seed", self._seed_instance)
        wrap(SourceFileLoader, "exec_module", self._import)

    def drawn_from(self) -> list[str]:
        return sorted(self._drawn_from.union(filter(self._has_moved, self._starts)))

    def restart(self) -> None:
        """Makes the generators as they are in a fresh Python."""
        self._counts.clear()
        for seed in self._seeders:
            seed()

    def _next_seed(self, stream: str) -> int | None:
        """No seed that a person would type, or code that lost its `seed(0)` would still pass."""
        # Forked workers would all get the same.
        if os.getpid() != self._pid:
            return None
        self._counts[stream] += 1
        return zlib.crc32(f"nbproof {self._pin} {stream} {self._counts[stream]}".encode())

    def _has_moved(self, name: str) -> bool:
        states = (self._starts[name], _state_of(name))
        start, now = (state.tolist() if hasattr(state, "tolist") else pickle.dumps(state) for state in states)
        return bool(start != now)

    def _pin_global(self, module: Any) -> None:
        name = module.__name__

        def reseed(original: Any, *arguments: Any, **options: Any) -> Any:
            if name in self._starts and self._has_moved(name):
                self._drawn_from.add(name)
            self._starts.pop(name, None)
            if [*arguments, *options.values(), None][0] is not None:
                return original(*arguments, **options)
            result = original(self._next_seed(name))
            self._starts[name] = _state_of(name)
            return result

        wrap(module, GLOBAL_GENERATORS[name][0], reseed)
        self._seeders.append(getattr(module, GLOBAL_GENERATORS[name][0]))
        self._seeders[-1]()

    def _import(self, load: Any, loader: SourceFileLoader, module: Any) -> None:
        """Some libraries draw as they load. That must shift no result, since a package imports in another order."""
        if self._is_importing or not is_library_path(loader.path):
            load(loader, module)
            return
        self._is_importing, states = True, {name: _state_of(name) for name in self._starts}
        try:
            load(loader, module)
        finally:
            self._is_importing = False
            for name, start in self._starts.items():
                getattr(sys.modules[name], GLOBAL_GENERATORS[name][2])(states.get(name, start))

    def _pin_default_rng(self, generators: Any) -> None:
        def default_rng(original: Any, seed: object = None) -> Any:
            if seed is None:
                self._drawn_from.update([] if self._is_importing else ["default_rng"])
                seed = self._next_seed(f"default_rng {_library_function(sys._getframe(2))}")
            return original(seed)

        if hasattr(generators, "default_rng"):
            wrap(generators, "default_rng", default_rng)

    def _seed_instance(self, seed: Any, generator: Any, a: object = None, *rest: Any, **options: Any) -> None:
        """Only the code's own `Random()`. A library's may name temporary files."""
        caller = sys._getframe(2)
        if caller.f_globals is vars(random) and caller.f_back:
            caller = caller.f_back
        if a is None and not _library_function(caller):
            self._drawn_from.add("random")
            a = self._next_seed("Random")
        seed(generator, a, *rest, **options)


def _state_of(name: str) -> Any:
    return getattr(sys.modules[name], GLOBAL_GENERATORS[name][1])()


def _library_function(frame: Any) -> str:
    """Empty for the user's code. Each function of a library has its own seeds, so that none shifts another's."""
    is_library = is_library_path(frame.f_code.co_filename)
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" if is_library else ""
