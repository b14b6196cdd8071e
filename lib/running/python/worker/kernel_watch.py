"""Sees what a cell did that its code may not show: objects changed in place, random draws, files and modules."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from importlib.machinery import SourceFileLoader
from types import CodeType
from typing import Any

from .kernel_digest import OPAQUE, TOO_LARGE, data_of, digest_of
from .kernel_inspect import own_names

STREAMS = {"random": "getstate", "numpy.random": "get_state", "torch": "get_rng_state"}
SYSTEM_FOLDERS = (os.path.dirname(os.__file__), "/proc/", "/sys/", "/dev/", "/usr/share/")
MOST_FILES = 1000


class Watcher:
    def __init__(self, namespace: dict[str, Any], hidden: dict[str, Any]) -> None:
        self._namespace, self._hidden = namespace, hidden
        #: By name, the id and the digest of its object.
        self._objects: dict[str, tuple[int, int | str]] = {}
        self._own_modules = {"__main__"}
        self._states = self._read_states()
        self._files: dict[str, str] = {}
        self._modules: dict[str, str] = {}
        if hasattr(sys, "addaudithook"):
            sys.addaudithook(lambda event, given: self._opened(*given) if event == "open" else None)
        self._compile_own_modules_from_source()

    def observe(self, reads: list[str]) -> dict[str, Any]:
        """What has happened since the last call. `reads` are the names that the cell uses."""
        before, states = self._states, self._read_states()
        changed = self._changed_names(set(reads))
        moved = list({key[0] for key, state in states.items() if before.get(key, state) != state})
        unsure = [name for name, (_, digest) in self._objects.items() if digest == TOO_LARGE]
        observed = {
            "changed": changed,
            "states": moved,
            "unsure": unsure,
            "files": self._files,
            "modules": self._modules,
        }
        self._states, self._files, self._modules = states, {}, {}
        return observed

    def forget(self, names: list[str], modules: bool) -> None:
        """Unbinds names. With `modules`, the next import of each of the project's modules runs it again."""
        for name in names:
            self._namespace.pop(name, None)
            self._objects.pop(name, None)
        if modules:
            for name in self._own_modules - {"__main__"}:
                sys.modules.pop(name, None)
            importlib.invalidate_caches()
            self._states = self._read_states()

    def _changed_names(self, reads: set[str]) -> list[str]:
        before, values = self._objects, own_names(self._namespace, self._hidden)
        kept = {name for name, value in values.items() if name in before and before[name][0] == id(value)}
        after = {name: before[name] for name in kept}

        def look_at(names: set[str]) -> set[str]:
            for name in names:
                if name not in kept or before[name][1] != TOO_LARGE:
                    after[name] = id(values[name]), digest_of(values[name], self._own_modules)
            return {name for name in names if after[name] != before.get(name)}

        rebound, changed = look_at(set(values) - kept), look_at(kept & reads)
        # Another name may lead to the same object, or to one that holds it.
        if changed or (rebound & reads):
            changed |= look_at({name for name in kept - reads if before[name][1] != OPAQUE})
        self._objects = after
        opaque = {name for name in kept & reads if after[name][1] == OPAQUE}
        return [*rebound, *changed, *opaque, *(set(before) - set(values))]

    def _read_states(self) -> dict[tuple[str, str], object]:
        """State that no name holds, by its kind and its place."""
        states: dict[tuple[str, str], object] = {}
        with contextlib.suppress(OSError):
            states["process", ""] = os.getcwd()
        for name in self._own_modules - {"__main__"}:
            members = data_of(getattr(sys.modules.get(name), "__dict__", {}))
            for member, value in members.items():
                states["process", f"{name}.{member}"] = digest_of(value, self._own_modules)
        for name, getter in STREAMS.items():
            # The library may be missing, half imported, or a namesake.
            with contextlib.suppress(Exception):
                state = getattr(sys.modules[name], getter)()
                states[name, ""] = digest_of(state.numpy() if name == "torch" else state, set())
        return states

    def _opened(self, path: object, _: object, flags: int) -> None:
        if not isinstance(path, (str, bytes, os.PathLike)) or len(self._files) >= MOST_FILES:
            return
        text = os.fsdecode(path)
        if not _is_users(text) or "__pycache__" in text:
            return
        # An error here would stop the user's own call.
        with contextlib.suppress(OSError):
            action = (
                "sets" if flags & os.O_TRUNC else "changes" if flags & (os.O_WRONLY | os.O_RDWR) else "reads"
            )
            whole = os.path.abspath(text)
            earlier = self._files.get(whole, action)
            self._files[whole] = earlier if earlier in (action, "sets") else "changes"

    def _compile_own_modules_from_source(self) -> None:
        """A `.pyc` is trusted by size and second, so it can survive an edit."""
        get_cached_code = SourceFileLoader.get_code

        def get_code(loader: SourceFileLoader, name: str) -> CodeType | None:
            if not _is_users(loader.path):
                return get_cached_code(loader, name)
            self._own_modules.add(name)
            self._modules[os.path.abspath(loader.path)] = name
            return loader.source_to_code(loader.get_data(loader.path), loader.path)

        SourceFileLoader.get_code = get_code  # type: ignore[assignment,method-assign]


def _is_users(path: str) -> bool:
    return not (path.startswith(SYSTEM_FOLDERS) or "site-packages" in path or "dist-packages" in path)
