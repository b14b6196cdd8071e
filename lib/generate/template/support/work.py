"""The work folder, through which steps pass their values. Each step has a folder of its own in it."""

from __future__ import annotations

import json
import os
import shutil
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from .values import load_value, random_state, save_value, set_random_state

#: Marks a step's folder, and tells how it was made.
RECORD = "step.json"
RANDOM_STATE = "random state"


class StepError(Exception):
    """A step cannot start."""


class Work:
    def __init__(self, folder: Path, needs: list[str], part: Path) -> None:
        self._folder, self._needs, self._part = folder, needs, part

    def load(self, step: str, name: str) -> Any:
        if step not in self._needs:
            raise StepError(f"This step takes `{name}` from {step}. Add that to its needs.")
        return load_value(self._folder / step, name)

    def save(self, name: str, value: Any) -> None:
        save_value(self._part, name, value)

    def load_random_state(self, step: str) -> None:
        set_random_state(self.load(step, RANDOM_STATE))

    def save_random_state(self) -> None:
        self.save(RANDOM_STATE, random_state())


@contextmanager
def working(
    folder: Path, step: str, needs: list[str], used: dict[str, Any], meant: dict[str, Any]
) -> Iterator[Work]:
    """The step's folder is replaced only once the step has ended well, so one that is killed can run again.

    It has `used` as its keywords. No earlier step may have had other values for those, or for the `meant` ones.
    """
    used, meant = json.loads(json.dumps([used, meant], default=repr))
    earlier = _EarlierSteps(folder, {**meant, **used})
    runs = {need: earlier.run_of(need) for need in needs}
    home = folder / step
    if home.exists() and any(home.iterdir()) and not (home / RECORD).exists():
        raise StepError(f"{home} holds other files. Give --work a folder of its own.")
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        (folder / ".gitignore").write_text("*\n")
    for left in folder.glob(f".{step}.*.part"):
        shutil.rmtree(left, ignore_errors=True)
    run = uuid.uuid4().hex
    part, old = (folder / f".{step}.{run}.{age}.part" for age in ("new", "old"))
    part.mkdir()
    try:
        yield Work(folder, needs, part)
        record = {"run": run, "needs": runs, "keywords": used}
        (part / RECORD).write_text(json.dumps(record, indent=2), encoding="utf-8")
        if home.exists():
            os.rename(home, old)
        os.rename(part, home)
    finally:
        for left in (part, old):
            shutil.rmtree(left, ignore_errors=True)


class _EarlierSteps:
    """Checks that their values fit with one another, and with the `keywords` of the step that takes them."""

    def __init__(self, folder: Path, keywords: dict[str, Any]) -> None:
        self._folder, self._keywords = folder, keywords
        self._runs: dict[str, str] = {}

    def run_of(self, step: str) -> str:
        """The id of the step's last run."""
        if step not in self._runs:
            self._runs[step] = self._check(step)
        return self._runs[step]

    def _check(self, step: str) -> str:
        try:
            record = json.loads((self._folder / step / RECORD).read_text(encoding="utf-8"))
        except FileNotFoundError:
            raise StepError(f"Run the step {step} first: {self._folder} has nothing from it.") from None
        for name, value in record["keywords"].items():
            # As text, since NaN does not equal itself.
            if repr(self._keywords.setdefault(name, value)) != repr(value):
                raise StepError(f"Run the step {step} again: it ran with another value of {name}.")
        for need, run in record["needs"].items():
            if self.run_of(need) != run:
                raise StepError(f"Run the step {step} again: {need} has run since.")
        return str(record["run"])
