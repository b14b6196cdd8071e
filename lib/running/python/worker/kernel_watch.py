"""Sees what a cell did that its code may not show: objects changed in place, random draws and modules."""

from __future__ import annotations

import contextlib
import importlib
import os
import sys
from typing import Any

from .kernel_digest import OPAQUE, TOO_LARGE, Digest, data_of
from .kernel_inspect import own_names
from .record.files.log import Log
from .record.files.scope import Scope
from .record.import_hooks import compile_project_from_source
from .record.observer import install_observer

STREAMS = {"random": "getstate", "numpy.random": "get_state", "torch": "get_rng_state"}


class Watcher:
    def __init__(self, namespace: dict[str, Any], hidden: dict[str, Any]) -> None:
        self._namespace, self._hidden = namespace, hidden
        #: By name, the id and the digest of its object.
        self._objects: dict[str, tuple[int, Digest]] = {}
        self._own_modules = {"__main__"}
        self._states = self._read_states()
        self._modules: dict[str, str] = {}
        self._audit = install_observer()
        self._log: Log | None = None
        compile_project_from_source(on_module=self._loaded)

    def log_files(self, folder: str, scope: dict[str, Any]) -> None:
        """nbproof reads what cells do to files from the journal in `folder`."""
        self._log = self._audit.journal = Log(folder, Scope(**scope))
        self._log.start_over()

    def observe(self, reads: list[str], writes: list[str]) -> dict[str, Any]:
        """What has happened since the last call. The cell's code uses the names in `reads`, and sets `writes`."""
        with self._audit.paused():
            earlier, before, states = self._objects, self._states, self._read_states()
            changed = self._changed_names({*reads}, {*writes})
            digests = {name: digest for name, (_, digest) in self._objects.items()}
            observed = {
                "changed": changed,
                "states": list({key[0] for key, state in states.items() if before.get(key, state) != state}),
                "unsure": [name for name, digest in digests.items() if digest.checksum == TOO_LARGE],
                "digests": {
                    name: digest.checksum for name, digest in digests.items() if digest.is_plain_data
                },
                "streams": {
                    name: states[name, ""] for name in STREAMS if type(states.get((name, ""))) is int
                },
                "independent": self._independent({*writes, *changed}, {*reads}, earlier),
                "modules": self._modules,
            }
        for digest in digests.values():
            digest.release()
        if self._log:
            self._log.start_over()
        self._states, self._modules = states, {}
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

    def rename(self, old: str, new: str, keeps_old: bool) -> None:
        if old in self._objects:
            self._namespace[new], self._objects[new] = self._namespace[old], self._objects[old]
            self.forget([] if keeps_old else [old], modules=False)

    def _changed_names(self, reads: set[str], writes: set[str]) -> list[str]:
        before, values = self._objects, own_names(self._namespace, self._hidden)
        kept = {name for name, value in values.items() if name in before and before[name][0] == id(value)}
        after = {name: before[name] for name in kept}

        def look_at(names: set[str]) -> set[str]:
            for name in names:
                if name not in kept or before[name][1].checksum != TOO_LARGE:
                    after[name] = id(values[name]), Digest(values[name], self._own_modules)
                    if name in kept and name not in reads and name not in writes:
                        after[name][1].release()
            return {name for name in names & kept if after[name][1].checksum != before[name][1].checksum}

        rebound = set(values) - kept
        changed = look_at(rebound | kept & (reads | writes))
        # Another name may lead to the same object, or to one that holds it.
        if changed or (rebound & reads):
            changed |= look_at({name for name in kept - reads - writes if before[name][1].checksum != OPAQUE})
        self._objects = after
        opaque = {name for name in kept & reads if after[name][1].checksum == OPAQUE}
        return [*rebound, *changed, *opaque, *(set(before) - set(values))]

    def _independent(
        self, written: set[str], reads: set[str], before: dict[str, tuple[int, Digest]]
    ) -> list[str]:
        """The written names whose objects have no part that can change in common with what the cell read."""
        now = self._objects
        inputs = reads & set(before)
        if not inputs or not written:
            return [*written]
        parts = {name: now[name][1].mutable_parts() for name in (written | inputs) & set(now)}
        # What a name held before the cell rebound it may live on under another.
        are_known = all(parts.get(name) is not None and now[name][0] == before[name][0] for name in inputs)

        def is_independent(name: str) -> bool:
            own = parts.get(name)
            others = (parts[other] or () for other in inputs - {name})
            return own is not None and (not own or (are_known and all(map(own.isdisjoint, others))))

        return [*filter(is_independent, written)]

    def _read_states(self) -> dict[tuple[str, str], object]:
        """State that no name holds, by its kind and its place."""
        states: dict[tuple[str, str], object] = {}
        with contextlib.suppress(OSError):
            states["process", ""] = os.getcwd()
        for name in self._own_modules - {"__main__"}:
            members = data_of(getattr(sys.modules.get(name), "__dict__", {}))
            for member, value in members.items():
                states["process", f"{name}.{member}"] = Digest(value, self._own_modules).checksum
        for name, getter in STREAMS.items():
            # The library may be missing, half imported, or a namesake.
            with contextlib.suppress(Exception):
                state = getattr(sys.modules[name], getter)()
                states[name, ""] = Digest(state.numpy() if name == "torch" else state, set()).checksum
        return states

    def _loaded(self, name: str, path: str) -> None:
        self._own_modules.add(name)
        self._modules[os.path.realpath(path)] = name
