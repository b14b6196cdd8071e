"""Gives a seed to the generators that the code does not seed, so that what comes from them can be locked."""

from __future__ import annotations

import collections
import functools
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
BY_HAND = "a numpy generator"


class Pins:
    def __init__(self, pin: int) -> None:
        self._pin, self._pid = pin, os.getpid()
        self._counts: collections.Counter[str] = collections.Counter()
        self._drawn_from: set[str] = set()
        #: The first state of each global generator that is still on a pinned seed.
        self._starts: dict[str, Any] = {}
        self._seeders: list[Callable[[], object]] = []
        #: Each adds to `_drawn_from` what could not be told when it happened.
        self._late_checks: list[Callable[[], object]] = []
        self._is_importing = False
        for name in GLOBAL_GENERATORS:
            after_import(name, self._pin_global)
        after_import("numpy.random", self._pin_default_rng)
        after_import("numpy.random", self._pin_entropy)
        after_import("polars", self._pin_polars)
        wrap(random.Random, "seed", self._seed_instance)
        wrap(SourceFileLoader, "exec_module", self._import)

    def drawn_from(self) -> list[str]:
        self._check_late()
        return sorted(self._drawn_from.union(filter(self._has_moved, self._starts)))

    def restart(self) -> None:
        """Makes the generators as they are in a fresh Python."""
        self._check_late()
        self._counts.clear()
        for seed in self._seeders:
            seed()

    def _check_late(self) -> None:
        for check in self._late_checks:
            check()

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

    def _pin_entropy(self, generators: Any) -> None:
        """numpy's bit generators and `SeedSequence` all ask one function for entropy when they get no seed."""
        if not hasattr(generators, "SeedSequence"):
            return
        unsettled: list[tuple[Any, str, bool]] = []

        def entropy(original: Any, bits: int) -> int:
            function = _library_function(sys._getframe(2))
            # A copy starts as a generator without a seed, and then gets its state.
            if function.startswith("numpy.random."):
                return int(original(bits))
            self._drawn_from.update([] if self._is_importing else [BY_HAND])
            seed = self._next_seed(f"entropy {function}")
            return int(original(bits)) if seed is None else seed

        def twister(caller: Any) -> Any:
            settle()
            stream = f"RandomState {_library_function(caller)}"
            made = generators.MT19937(self._next_seed(stream))
            unsettled.append((made, stream, self._is_importing))
            return made

        def settle() -> None:
            """`RandomState(7)` asks for entropy too, and then drops it. That must shift no later seed."""
            while unsettled:
                made, stream, was_importing = unsettled.pop()
                if made._seed_seq is None:
                    self._counts[stream] -= 1
                elif not was_importing:
                    self._drawn_from.add(BY_HAND)

        wrap(sys.modules[generators.SeedSequence.__module__], "randbits", entropy)
        generators.mtrand._MT19937 = _StandInClass(generators.MT19937, twister)
        self._late_checks.append(settle)

    def _pin_polars(self, polars: Any) -> None:
        if not hasattr(polars, "set_random_seed"):
            # Older versions take their seeds from `random`.
            return
        set_seed = polars.set_random_seed
        pinned_seed: list[int | None] = [None]

        def pin() -> None:
            pinned_seed[0] = self._next_seed("polars")
            if pinned_seed[0] is not None:
                set_seed(pinned_seed[0])

        def check() -> None:
            """polars does not show its state, so its next draw is compared with the first of that seed."""
            seed, pinned_seed[0] = pinned_seed[0], None
            if seed is not None:
                draw = functools.partial(polars.Series(range(1000)).sample, 5)
                now = draw().to_list()
                set_seed(seed)
                self._drawn_from.update([] if now == draw().to_list() else ["polars"])

        def reseed(original: Any, *arguments: Any, **options: Any) -> Any:
            check()
            return original(*arguments, **options)

        wrap(polars, "set_random_seed", reseed)
        self._late_checks.append(check)
        self._seeders.append(pin)
        pin()

    def _seed_instance(self, seed: Any, generator: Any, a: object = None, *rest: Any, **options: Any) -> None:
        """Only the code's own `Random()`. A library's may name temporary files."""
        caller = sys._getframe(2)
        if caller.f_globals is vars(random) and caller.f_back:
            caller = caller.f_back
        if a is None and not _library_function(caller):
            self._drawn_from.add("random")
            a = self._next_seed("Random")
        seed(generator, a, *rest, **options)


class _StandInClass:
    """Passes for a compiled class in `isinstance`, and makes its instances by `make(caller)`."""

    def __init__(self, kind: type, make: Callable[[Any], Any]) -> None:
        self._kind, self._make = kind, make

    def __call__(self) -> Any:
        return self._make(sys._getframe(1))

    def __instancecheck__(self, value: object) -> bool:
        return isinstance(value, self._kind)


def _state_of(name: str) -> Any:
    return getattr(sys.modules[name], GLOBAL_GENERATORS[name][1])()


def _library_function(frame: Any) -> str:
    """Empty for the user's code. Each function of a library has its own seeds, so that none shifts another's."""
    is_library = is_library_path(frame.f_code.co_filename)
    return f"{frame.f_globals.get('__name__')}.{frame.f_code.co_name}" if is_library else ""
