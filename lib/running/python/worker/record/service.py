"""The requests that record a run. What the run shows is sent as it happens; its variables come at the end."""

from __future__ import annotations

import contextlib
import os
import re
import subprocess
import sys
import traceback
from collections.abc import Iterator, Mapping
from typing import Any

from ..channel import Channel
from ..frontend import CellError, Frontend, describe_error
from ..serve import interruptible
from ..shell import Shell, make_shell
from ..values.blobs import Blobs
from . import libraries
from .effects import loaded_drivers, watch_effects
from .figures import Figures, figure_of
from .files.journal import CannotKeep
from .files.scope import Scope
from .files.unclosed import finish_open_files
from .import_hooks import compile_project_from_source, listen
from .machine import describe_machine, describe_modules, peak_memory
from .observer import install_observer
from .outputs import Describer, is_chart, readers_of
from .pin import Pins
from .seen_types import type_name
from .settings import Settings

# These run the user's code or commands. What any other magic prints is its own message.
SPEAKS_FOR_THE_USER = re.compile(r"time|run|prun|system|sx|script|bash|sh|python[23]?|perl|ruby")


class Service(Frontend):
    def __init__(self, channel: Channel) -> None:
        self._send = channel.send
        self._shell: Shell | None = None
        self._names: Mapping[str, Any] = {}
        self._identities: dict[str, int] = {}
        self._star_modules: set[str] = set()
        self._quiet = 0
        self._locks_result = self._wants_text = False
        self._result_type: str | None = None

    def start(
        self,
        blobs: str,
        project: str,
        places: dict[str, str],
        as_notebook: bool,
        seed: int | None,
        perturbed: bool,
        pin: int | None,
        format: int,
        settings: dict[str, Any] | None,
    ) -> None:
        self._blobs = Blobs(blobs)
        new_encoder, new_scrubber = readers_of(format)
        self._scrubber = new_scrubber(
            places,
            lambda secret, placeholder: self._send({"secret": secret, "placeholder": placeholder}),
        )
        self._scrubber.look_in({})
        self._settings = Settings(self._scrubber, self._send, **settings) if settings else None
        self._audit = install_observer(self._asked_for)
        listen({"open": self._audit.handler(self._opened)})
        self._describer = Describer(self._blobs, self._scrubber, new_encoder)
        self._figures = Figures(self._figure, lambda: not self._quiet, self._describer)
        if as_notebook:
            self._shell = make_shell(self)
            self._names = self._shell.user_ns
            libraries.quieten_shell(self._shell)
        else:
            self._added_to_path = ["", *filter(os.path.isdir, [os.path.join(project, "src")])]
            sys.path[:0] = self._added_to_path
        self._modules_before = set(sys.modules)
        compile_project_from_source(self._look_in_code)
        libraries.intercept_showing(self._show)
        libraries.pin_pandas_printing()
        self._pins = None if pin is None else Pins(pin)
        self._seed = seed
        if seed is not None:
            libraries.seed_generators(seed)
        if perturbed:
            from .perturb import perturb

            perturb()
        watch_effects(self._effect, lambda: self._send({"connected": True}))

    def _effect(self, what: str) -> None:
        """It may name a host that came from a setting."""
        self._send({"effect": self._scrubber.clean(what)})

    def _asked_for(self, name: str, value: str) -> None:
        self._scrubber.asked_for(name, value)
        if self._settings:
            self._settings.asked_for(name, value)

    def _opened(self, _: object, path: object, *__: object) -> None:
        if self._settings:
            self._settings.opened(path)

    def _look_in_code(self, source: str) -> None:
        self._scrubber.look_in_code(source)
        if self._settings:
            self._settings.look_in_code(source)

    def guard(self, folder: str, cwd: str, expected: list[str], scope: dict[str, Any]) -> object:
        """Starts the journal in `folder`. The run should write the `expected` files."""
        self._send({"quiet": False})
        try:
            return self._audit.start(folder, Scope(**scope), cwd, expected)
        except CannotKeep as error:
            return {"failed": {"path": error.path, "reason": error.reason}}

    def preload(self, statements: list[str]) -> None:
        """Imports ahead of time what the run will import first, as far as that is installed code."""
        import importlib.util

        from ..values.objects import is_library_path

        with contextlib.suppress(Exception):
            for statement in statements:
                for name in re.findall(
                    r"(?:^\s*(?:from|import)|(?<=,))\s+(\w+)", statement.split(" import ")[0]
                ):
                    origin = getattr(importlib.util.find_spec(name), "origin", None)
                    if not origin or not (is_library_path(origin) or origin in ("built-in", "frozen")):
                        return
                exec(statement, {})

    def follow(self, stored: list[str], settings: list[dict[str, str]]) -> None:
        """An earlier run stored these blobs, so they are only hashed, and it hid these settings."""
        self._blobs.stored.update(stored)
        if self._settings:
            self._settings.as_earlier(settings)

    def set_parameters(self, values: dict[str, list[Any]]) -> None:
        """Each is a type's name and a JSON value. A notebook's cells look them up in `__parameters__`."""
        convert: dict[str, Any] = {"float": float, "tuple": tuple}
        self._parameters = {
            name: convert.get(kind, lambda same: same)(value) for name, (kind, value) in values.items()
        }
        vars(sys.modules["builtins"])["__parameters__"] = self._parameters

    def cell(
        self, source: str, is_script: bool, in_loop: bool, locks_result: bool, wants_text: bool
    ) -> dict[str, Any]:
        assert self._shell
        self._locks_result, self._wants_text = locks_result, wants_text
        self._result_type = None
        self._star_modules.update(re.findall(r"(?m)^\s*from\s+([\w.]+)\s+import\s+\*", source))
        self._look_in_code(source)
        if is_script:
            libraries.stop_tidying(self._shell)
        emptied_lines = libraries.tidies_blank_lines(self._shell, source)
        error = self._shell.execute(source, in_loop=in_loop)
        left_figures = self._figures.flush()
        # An address, like `id`, which would call the audit hook for every name after every cell.
        before, names = self._identities, dict(self._names)
        self._identities = dict(zip(names, map(object.__hash__, names.values())))
        rebound = [name for name, identity in self._identities.items() if before.get(name) != identity]
        # A later cell may delete a secret that this one printed.
        self._scrubber.look_in(self._names if error else {name: self._names.get(name) for name in rebound})
        types = {name: type_name(names[name]) for name in rebound if not name.startswith("_")}
        self._audit.notice_paths([names[name] for name in rebound])
        return {
            "error": error,
            "leftFigures": left_figures,
            "emptiedLines": emptied_lines,
            "rebound": rebound,
            "types": {name: kind for name, kind in {**types, "_": self._result_type}.items() if kind},
        }

    def pipeline(self, **subject: Any) -> CellError | None:
        from .package_run import watch_display, withdraw_help
        from .targets import Target, run_target, when_parts_start

        target = Target(**subject)
        if self._settings and target.is_file:
            self._settings.runs(target.where, target.stands_alone)
        if target.stands_alone:
            withdraw_help(self._added_to_path, target.where)
            watch_display(target.package, self._show, self._quietly)
            self._figures.only_observes = True
        when_parts_start(target, self._restart_chance)
        try:
            with interruptible():
                self._names = run_target(
                    target,
                    self._parameters,
                    lambda names: self._send({"keywords": names}),
                    self._blobs.folder,
                )
        except BaseException as error:
            for frame, _ in traceback.walk_tb(error.__traceback__):
                self._scrubber.look_in(frame.f_locals)
            return describe_error(error)
        self._figures.flush()
        return None

    def _restart_chance(self) -> None:
        if self._pins:
            self._pins.restart()
        if self._seed is not None:
            libraries.seed_generators(self._seed)

    def command(self, line: str) -> CellError | None:
        code = subprocess.call(line, shell=True)
        return (
            {"ename": "CommandFailed", "evalue": f"it exited with code {code}", "traceback": []}
            if code
            else None
        )

    def finish(
        self,
        wanted: list[str],
        only_wanted: bool,
        skipped: list[str],
        every_name: bool,
        prefix: str,
        predictor: dict[str, str] | None,
    ) -> dict[str, Any]:
        self._quiet += 1
        self._send({"quiet": True})
        self._scrubber.look_in(self._names)
        needed, left_out = (
            {name[len(prefix) :] for name in names if name.startswith(prefix)} for names in (wanted, skipped)
        )
        left_out.update(["predictor"] if predictor else [])
        hidden = self._shell.user_ns_hidden if self._shell else {}
        stars = [vars(sys.modules[module]) for module in self._star_modules if module in sys.modules]

        def is_output(name: object, value: object) -> bool:
            if type(name) is not str or name in needed:
                return name in needed
            if only_wanted:
                return is_chart(value) and not name.startswith("_")
            provided = any(name in names and names[name] is value for names in (hidden, *stars))
            return not (provided or name in left_out or name.startswith("__" if every_name else "_"))

        values = {name: value for name, value in list(self._names.items()) if is_output(name, value)}
        pinned = self._pins.drawn_from() if self._pins else []
        modules = describe_modules(self._modules_before)
        variables = {prefix + name: one for name, one in self._describer.variables(values, needed).items()}
        self._audit.notice_paths([*self._names.values()])
        if self._audit.has_open_files:
            finish_open_files(self._names.values())
        self._audit.finish()
        return {
            "variables": variables,
            "modules": modules,
            "machine": describe_machine(),
            "pinned": pinned,
            "drivers": loaded_drivers(),
            "peakBytes": peak_memory(),
            "predictor": predictor and self._save_predictor(**predictor),
        }

    def _save_predictor(self, predictions: str, folder: str) -> dict[str, Any]:
        from ..predictor.bundle import save_bundle

        with self._audit.paused():
            return save_bundle(self._names, predictions, folder)

    def describe_files(self, paths: list[str]) -> list[dict[str, Any]]:
        """The data in files that the run wrote, and what the figures among them plot."""
        with self._audit.paused():
            return [
                {**self._describer.file(path), "plotted": self._figures.saved_plot(path)} for path in paths
            ]

    def result(self, value: object, count: int | None) -> None:
        self._result_type = type_name(value)
        if self._locks_result:
            self._show(value, is_result=True)
            if self._wants_text and self._shell:
                self._send({"text": _plain_text(self._shell, value)})

    @contextlib.contextmanager
    def magic(self, name: str) -> Iterator[None]:
        with self._quietly(0 if SPEAKS_FOR_THE_USER.fullmatch(name) else 1):
            yield

    @contextlib.contextmanager
    def _quietly(self, step: int = 1) -> Iterator[None]:
        self._quiet += step
        self._send({"quiet": self._quiet > 0})
        try:
            yield
        finally:
            self._quiet -= step
            self._send({"quiet": self._quiet > 0})

    def _show(self, value: object, is_result: bool = False) -> None:
        if self._quiet:
            return
        figure = figure_of(value)
        if figure:
            self._figures.record(figure)
            self._send({"shown": None, "isResult": is_result})
            return
        self._scrubber.look_in(self._names if self._shell else {})
        output = self._describer.shown(value)
        if output:
            self._send({"shown": output, "isResult": is_result})

    def _figure(self, picture: bytes | None, plotted: object) -> None:
        self._send({"figure": picture and self._blobs.put(picture), "plotted": plotted})


def _plain_text(shell: Any, value: object) -> str | None:
    """As Jupyter would save it."""
    with contextlib.suppress(Exception):
        formatter = getattr(shell, "display_formatter", None)
        return str(formatter.formatters["text/plain"](value))[:100_000] if formatter else None
    return None
