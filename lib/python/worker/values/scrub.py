"""Keeps secrets and this machine's folders out of what is stored."""

from __future__ import annotations

import functools
import os
import re
from collections.abc import Mapping
from typing import Callable

# A shorter one would be found in ordinary words.
SHORTEST_SEARCHED = 6
NAMES_A_PASSWORD = re.compile(
    r"(^|_)(pass(word|wd|phrase)|\w+_(pwd|pass)|secret|credentials?|authorization|"
    r"(api|access|secret|private|auth|account|license|app|subscription|signing|encryption)_?(key|token))(_?\d+)?$"
)
NAMES_A_TOKEN = re.compile(r"(^|_)(token|auth|pwd|cookie|bearer)(_?\d+)?$|^(pg|mysql|db)pass(word)?$")
LOOKS_RANDOM = re.compile(r"(?=.*\d|.{16})[\w.+/=~:;-]{8,}")
# Credentials that their shape gives away under any name.
KNOWN_SHAPES = re.compile(
    r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:gh[pousr]|hf|github_pat|[sr]k_live)_\w{20,}|AIza[\w-]{35}"
    r"|sk-(?=[\w-]*\d)[\w-]{20,}|xox[abpr]-[\w-]{10,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+"
)
KEY_IN_URL = re.compile(r"(?i)[?&](?:api_?key|access_token|token)=((?=[\w-]*\d)[\w-]{12,})")
LONGEST_EXAMINED = 10_000
PASSWORD_IN_URL = r"(?<=://)([^/\s:@]*:)[^/\s@]+(?=@)"


@functools.lru_cache(maxsize=4096)
def _words(name: str) -> str:
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- .]", "_", name).lower()


def is_secret_name(name: object) -> bool:
    return type(name) is str and len(name) < 64 and bool(NAMES_A_PASSWORD.search(_words(name)))


def is_secret(name: object, value: object) -> bool:
    """`token` is also a word of a text, so its value must look like a credential."""
    if type(value) is not str or type(name) is not str or not value or len(name) >= 64:
        return False
    if is_secret_name(name):
        return True
    return bool(NAMES_A_TOKEN.search(_words(name)) and LOOKS_RANDOM.fullmatch(value)) and not os.path.isabs(
        value
    )


class Scrubber:
    def __init__(self, folders: dict[str, str], on_secret: Callable[[str], None]) -> None:
        """`folders` maps a folder's path to what stands for it."""
        self._folders = folders
        self._on_secret = on_secret
        self.secrets: set[str] = set()
        self._environment: set[tuple[str, str]] = set()
        self._compile()

    def add(self, secret: str) -> None:
        for part in {secret, re.sub(r"(?i)^(bearer|basic|token) ", "", secret)}:
            if len(part) >= SHORTEST_SEARCHED and part not in self.secrets:
                self.secrets.add(part)
                self._on_secret(part)
                self._compile()

    def look_in(self, names: Mapping[str, object]) -> None:
        """Learns the secrets in the environment, among `names`, and in the small dicts among them."""
        for name, value in set(os.environ.items()) - self._environment:
            self._environment.add((name, value))
            is_key = name.upper().endswith(("_KEY", "_PAT")) and LOOKS_RANDOM.fullmatch(value)
            if (
                is_secret(name, value)
                or re.search(r"(?i)password$|secret$", name)
                or (is_key and not os.path.isabs(value))
            ):
                self.add(value)
        for outer in list(names.items()):
            for name, found in outer[1].items() if type(outer[1]) is dict and len(outer[1]) < 30 else [outer]:
                if type(found) is str:
                    self.notice(name, found)

    def notice(self, name: object, text: str) -> bool:
        """Learns the secrets in a string that is kept under a name. Says whether all of it is one."""
        if 20 <= len(text) <= LONGEST_EXAMINED:
            for part in [*KNOWN_SHAPES.findall(text), *KEY_IN_URL.findall(text)]:
                self.add(part)
        if is_secret(name, text):
            self.add(text)
        return text in self.secrets or is_secret(name, text)

    def may_change(self, text: str | bytes) -> bool:
        """A quick test for a whole column at once."""
        if isinstance(text, str):
            return any(needle in text for needle in self._needles) or ("://" in text and "@" in text)
        needles = (needle.encode("utf-8", "replace") for needle in self._needles)
        return any(needle in text for needle in needles) or (b"://" in text and b"@" in text)

    def clean(self, text: str) -> str:
        if not self.may_change(text):
            return text
        text = self._pattern.sub(lambda found: self._folders.get(found[0], "<secret>"), text)
        return re.sub(PASSWORD_IN_URL, r"\1<secret>", text)

    def _compile(self) -> None:
        self._needles = sorted([*self.secrets, *self._folders], key=len, reverse=True)
        whole_path = r"(?<![\w.-]){}(?![\w-]|\.\w)"
        patterns = (
            (whole_path if text in self._folders else "{}").format(re.escape(text)) for text in self._needles
        )
        self._pattern = re.compile("|".join(patterns) or "(?!)")
