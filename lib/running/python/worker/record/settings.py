"""Treats what a run takes from the environment, or from a settings file that git ignores, as secret."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import subprocess
from typing import Any, Callable

from ..values.needles import SHORTEST
from ..values.objects import is_library_path
from ..values.scrub import Scrubber, is_secret_name
from ..values.secret_forms import credentials_in, random_parts_of
from .settings_files import entries_of

# Variables that describe the machine, and that libraries ask for.
OF_THE_MACHINE = re.compile(
    r"(_.*|LANG|LANGUAGE|SHELL|DISPLAY|USER|USERNAME|LOGNAME|HOSTNAME|TZ|PATHEXT|OS|CI|\w*PATH|\w*COLORS?"
    r"|(LC|XDG|CONDA|MAMBA|VIRTUAL|NBPROOF|PYTEST|PROCESSOR|OPENBLAS|OMP|MKL|KMP|RUNNER|DBUS|SSH|QT)_\w*"
    r"|(TERM|MPL|PYTHON|PYENV|COLOR)\w*|GITHUB_(?!TOKEN)\w*)"
)
NUMBER = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d+)?%?"
DATE = r"\d{1,4}[-/.]\d\d?([-/.]\d{1,4})?"
TIME = r"\d\d?:\d\d(:\d\d(\.\d+)?)?(Z|[-+]\d\d:?\d\d)?"
# An IP address and a phone number are neither.
NUMBER_OR_DATE = re.compile(rf"{NUMBER}(, ?{NUMBER})*|{DATE}([T ]{TIME})?|{TIME}")
LETTERS_AND_SPACES = re.compile(r"([^\W\d_]| )+")
PATH = re.compile(r"([A-Za-z]:)?[\w ~.()-]*([/\\][\w .()/\\-]*|\.[a-z]\w{0,7})")
ENDS_LIKE_A_HOST = re.compile(
    r"[\w.-]+\.(com|net|org|io|local|internal|corp|cloud|test|[a-z]{2}(?<!db|py|gz|md))"
)
# A settings library fills a field from the variable whose name ends in the field's.
FIELD = re.compile(r"(?m)^[ \t]+(\w{3,}) *:")


class Settings:
    def __init__(
        self,
        scrubber: Scrubber,
        send: Callable[[dict[str, Any]], None],
        root: str,
        is_repository: bool,
        file_name: str,
        largest_file: int,
    ) -> None:
        """`file_name` is a pattern for the names of settings files, and `root` is the project's folder."""
        self._scrubber, self._send = scrubber, send
        self._root, self._is_repository, self._largest_file = root, is_repository, largest_file
        self._file_name = re.compile(file_name, re.IGNORECASE)
        self._cwd = os.getcwd()
        self._seen: set[object] = set()
        #: By a name in the settings files, the number of each value that it has there.
        self._numbers: dict[str, dict[str, int]] = {}
        #: The file of the pipeline that is run, and the file or folder of all its code.
        self._subject = ("", "")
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

    def runs(self, path: str, is_package: bool) -> None:
        """The run is of this file. A generated package has all its code in the `src` above."""
        path = os.path.abspath(path)
        self._subject = (path, os.path.dirname(os.path.dirname(path)) if is_package else path)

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
        with contextlib.suppress(OSError, ValueError, SyntaxError):
            if os.path.getsize(path) > self._largest_file:
                return
            with open(path, encoding="utf-8-sig", errors="replace") as file:
                entries = [entry for entry in entries_of(file.read(), path) if _is_secret(*entry)]
            if entries and (is_known or self._holds_settings(path)):
                for name, value in entries:
                    self.asked_for(self._own_name(name, value), value, self._name_of(path))

    def _own_name(self, name: str, value: str) -> str:
        """`host`, `host_2`. With one placeholder for both, code that takes the other host would pass."""
        numbers = self._numbers.setdefault(name, {})
        number = numbers.setdefault(value, len(numbers) + 1)
        return name if number == 1 else f"{name}_{number}"

    def _name_of(self, path: str) -> str:
        with contextlib.suppress(ValueError):
            # Windows has no relative path to another drive.
            path = os.path.relpath(path, self._cwd)
        return path.replace(os.sep, "/")

    def _holds_settings(self, path: str) -> bool:
        """A pipeline that git ignores is still code, and its constants are compared."""
        subject, code = self._subject
        is_code = bool(subject) and _is_inside(code, path) and self._is_left_out_by_git(subject)
        return not is_code and self._is_left_out_by_git(path)

    def _is_left_out_by_git(self, path: str) -> bool:
        name = os.path.basename(path)
        if not _is_inside(self._root, path):
            return not name.endswith(".py")
        if not self._is_repository:
            return name.startswith(".env") or name.endswith(".env")
        with contextlib.suppress(OSError):
            asked = ["git", "check-ignore", "--quiet", "--", os.path.realpath(path)]
            return subprocess.call(asked, cwd=self._root, stderr=subprocess.DEVNULL) != 1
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


def _is_inside(folder: str, path: str) -> bool:
    inner, outer = (os.path.join(os.path.normcase(os.path.realpath(one)), "") for one in (path, folder))
    return inner.startswith(outer)
