"""Treats what a run takes from the environment, or from a settings file that git ignores, as secret."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import subprocess
from collections.abc import Iterator
from typing import Any, Callable

from ..values.needles import SHORTEST
from ..values.objects import is_library_path
from ..values.scrub import Scrubber, is_secret_name
from ..values.secret_forms import credentials_in, random_parts_of

# Variables that describe the machine, and that libraries ask for.
OF_THE_MACHINE = re.compile(
    r"(_.*|LANG|LANGUAGE|SHELL|DISPLAY|USER|USERNAME|LOGNAME|HOSTNAME|TZ|PATHEXT|OS|CI|\w*PATH|\w*COLORS?"
    r"|(LC|XDG|CONDA|MAMBA|VIRTUAL|NBPROOF|PYTEST|PROCESSOR|OPENBLAS|OMP|MKL|KMP|RUNNER|DBUS|SSH|QT)_\w*"
    r"|(TERM|MPL|PYTHON|PYENV|COLOR)\w*|GITHUB_(?!TOKEN)\w*)"
)
NUMBER_OR_DATE = re.compile(r"[-+]?[\d.,:/ +TZ-]+([eE][-+]?\d+)?%?")
LETTERS_AND_SPACES = re.compile(r"([^\W\d_]| )+")
PATH = re.compile(r"([A-Za-z]:)?[\w ~.()-]*([/\\][\w .()/\\-]*|\.[a-z]\w{0,7})")
ENDS_LIKE_A_HOST = re.compile(
    r"[\w.-]+\.(com|net|org|io|local|internal|corp|cloud|test|[a-z]{2}(?<!db|py|gz|md))"
)
# `name = value` or `name: value`, as .env, INI, TOML, YAML and JSON all write it.
ENTRY = re.compile(
    r"""(?:(?:export |- )?["']?([\w.-]+)["']?[ \t]*[=:](?!//)[ \t]*)?"""
    r"""(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)'|((?<!\S)- |[^\s"'#;{}\[\],](?:(?! #|, ?")[^\n])*)|(?=[\[{]))|[#;].*"""
)
CONSTANT = re.compile(r"""(?m)^(\w+)(?: *: *\w+)? *= *[rb]?(?:"((?:[^"\\\n]|\\.)*)"|'([^'\n]*)')()""")
# A settings library fills a field from the variable whose name ends in the field's.
FIELD = re.compile(r"(?m)^[ \t]+(\w{3,}) *:")


class Settings:
    def __init__(
        self,
        scrubber: Scrubber,
        send: Callable[[dict[str, Any]], None],
        repository: str | None,
        file_name: str,
        largest_file: int,
    ) -> None:
        """`file_name` is a pattern for the names of settings files, and `repository` the project's, if it has one."""
        self._scrubber, self._send = scrubber, send
        self._repository, self._largest_file = repository, largest_file
        self._file_name = re.compile(file_name, re.IGNORECASE)
        self._cwd = os.getcwd()
        self._seen: set[object] = set()
        self._environment = dict(os.environ)
        # Any of these may be printed with the whole environment, or by another program.
        for name, value in self._environment.items():
            if not OF_THE_MACHINE.fullmatch(name) and not _is_plain(value) and _credentials_of(value):
                self._hide(name, value)

    def asked_for(self, name: str, value: str, file: str | None = None) -> None:
        """The run has this setting from the environment, or else from `file`."""
        is_harmless = not file and OF_THE_MACHINE.fullmatch(name)
        if (name, value) in self._seen or is_harmless or not _is_secret(name, value):
            return
        self._seen.add((name, value))
        self._hide(name, value)
        # So few digits tell that a value has changed, and little about what it is.
        fingerprint = hashlib.sha256(f"{name}={value}".encode("utf-8", "replace")).hexdigest()[:3]
        setting: dict[str, object] = {"name": name, "fingerprint": fingerprint}
        if file:
            setting["file"] = file
        if len(value) < SHORTEST and is_secret_name(name):
            setting["isTooShortToHide"] = True
        self._send({"setting": setting})

    def look_in_code(self, source: str) -> None:
        """A variable that the code names may be read where nothing shows it, as in `!echo $NAME`."""
        words = set(re.findall(r"\w+", source))
        fields = tuple(f"_{field.upper()}" for field in FIELD.findall(source) if "Settings" in source)
        for name, value in self._environment.items():
            if name in words or f"_{name}".endswith(fields):
                self.asked_for(name, value)

    def as_earlier(self, settings: list[dict[str, str]]) -> None:
        """Hides what an earlier run hid, even if this code asks for less, so that equal results look equal."""
        for setting in settings:
            if "file" in setting:
                self._read(os.path.join(self._cwd, setting["file"]), is_known=True)
            if setting["name"] in self._environment:
                self.asked_for(setting["name"], self._environment[setting["name"]])

    def opened(self, path: object) -> None:
        if isinstance(path, (str, os.PathLike)):
            name = os.fsdecode(path)
            may_hold_settings = name.endswith(".py") or self._file_name.search(os.path.basename(name))
            if may_hold_settings and not is_library_path(name):
                self._read(name)

    def _read(self, given: str, is_known: bool = False) -> None:
        path = os.path.abspath(given)
        if path in self._seen:
            return
        self._seen.add(path)
        with contextlib.suppress(OSError, ValueError):
            if os.path.getsize(path) > self._largest_file:
                return
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                entries = [*_entries_of(file.read(), path)]
            if entries and (is_known or self._is_left_out_by_git(path)):
                for name, value in entries:
                    self.asked_for(name, value, os.path.relpath(path, self._cwd).replace(os.sep, "/"))

    def _is_left_out_by_git(self, path: str) -> bool:
        name = os.path.basename(path)
        if not self._repository:
            return name.startswith(".env") or name.endswith(".env")
        if os.path.relpath(path, self._repository).startswith(".."):
            return not name.endswith(".py")
        with contextlib.suppress(OSError):
            asked = ["git", "check-ignore", "--quiet", "--", path]
            return subprocess.call(asked, cwd=self._repository, stderr=subprocess.DEVNULL) != 1
        return True

    def _hide(self, name: str, value: str) -> None:
        self._scrubber.add_setting(name, value, _credentials_of(value))


def _is_secret(name: str, value: str) -> bool:
    return bool(value) and (is_secret_name(name) or not _is_plain(value))


def _is_plain(value: str) -> bool:
    """Whether it is plainly a number, a date, a path, or letters and spaces."""
    if not value or NUMBER_OR_DATE.fullmatch(value) or LETTERS_AND_SPACES.fullmatch(value):
        return True
    return "://" not in value and all(map(_is_path, filter(None, value.split(os.pathsep))))


def _is_path(text: str) -> bool:
    is_there = os.path.isabs(text) and len(text) > 1 and os.path.lexists(text)
    return is_there or bool(
        PATH.fullmatch(text) and not ENDS_LIKE_A_HOST.fullmatch(text) and not random_parts_of(text)
    )


def _credentials_of(value: str) -> list[str]:
    """The code may take these out of the setting, and show them alone."""
    return [*(part for _, part in credentials_in(value)), *random_parts_of(value)]


def _entries_of(text: str, path: str) -> Iterator[tuple[str, str]]:
    """The values that are not plain, each after its name. One with no name has the last that came before it."""
    name = os.path.basename(path)
    for own_name, *spellings in (CONSTANT if path.endswith(".py") else ENTRY).findall(text):
        name, value = own_name or name, max(spellings).strip()
        if not value.endswith((":", "]")) and _is_secret(name, value):
            yield name, value
