"""Keeps secrets and this machine's folders out of what is stored."""

from __future__ import annotations

import collections
import os
import re
from collections.abc import Mapping
from typing import Any, Callable

from .needles import SHORTEST, Needles
from .secret_forms import credentials_in, spellings_of
from .secret_names import (
    KEY_IN_URL,
    KNOWN_SHAPES,
    MAY_NAME_A_SECRET,
    ONLY_EVERYDAY,
    SCHEME,
    is_login,
    is_plain,
    is_secret_variable,
    kind_of_name,
    kind_of_variable,
    looks_like_a_credential,
    words_of,
)

# An assignment, an argument or an entry whose whole value is a literal.
WRITTEN_OUT = re.compile(
    r"""(?m)(^[ \t]*)?(?<![\w-])([\w-]{1,63})(?:["']]?|: ?str)? *[=:] *b?(["'])([^"'\\\n]+)\3(?! *[+%.*])"""
)
LITERAL = re.compile(r"\"([^\"\n]{12,})\"|'([^'\n]{12,})'")
# A larger container holds data, and no settings.
LARGEST_SEARCHED = 30
LONGEST_EXAMINED = 10_000
PASSWORD_IN_URL = re.compile(r"(?<=://)([^/\s:@]*:)(?!<secret)[^/\s@]+(?=@)")


def is_secret_name(name: object) -> bool:
    return type(name) is str and kind_of_variable(name) == "always"


class Scrubber:
    """In the newest format. `format_1.py` and `format_2.py` hold all that was different before."""

    _kind_of_name = staticmethod(kind_of_name)

    def __init__(self, folders: dict[str, str], on_secret: Callable[[str, str], None]) -> None:
        """`folders` maps a folder's path to what stands for it. `on_secret` gets a secret and its placeholder."""
        self._folders, self._on_secret = folders, on_secret
        paths = "|".join(map(re.escape, sorted(folders, key=len, reverse=True))) or "(?!)"
        self._folder_pattern = re.compile(rf"(?<![\w.-])(?:{paths})(?![\w-]|\.\w)")
        #: The placeholder of each.
        self.secrets: dict[str, str] = {}
        #: How often `clean` has replaced one.
        self.times_hidden = 0
        self._needles = Needles()
        #: Those from the environment or the code, which every run finds under the same name.
        self._traced: set[str] = set()
        self._written_out: collections.Counter[str] = collections.Counter()
        self._environment: set[tuple[str, str]] = set()
        #: By value, the variables of the environment that the run has asked for.
        self._asked_for: dict[str, str] = {}

    def asked_for(self, name: str, value: str) -> None:
        """The run has read this variable of the environment."""
        if value in self._asked_for:
            return
        self._asked_for[value] = name
        # Several variables may hold one secret, and not the same ones on every machine.
        if value in self.secrets or is_secret_variable(name, value):
            self._add(value, name, is_traced=True, renames=True)

    def add_setting(self, name: str, value: str, credentials: list[str]) -> None:
        """Hides a setting wherever it shows, and the credentials in it where they show alone."""
        # A user's name may be part of the path of the home folder, which has its own placeholder.
        if not any(value in folder for folder in self._folders):
            self._add(value, name, is_traced=True)
        for part in credentials:
            self._add(part, f"part_of_{name}", is_traced=True)

    def look_in(self, names: Mapping[str, object]) -> None:
        """Learns the secrets in the environment, among `names`, and in the small dicts among them."""
        self._look_in_environment()
        self._look_below(names, depth=3)

    def look_in_code(self, source: str) -> None:
        """Learns the secrets that are written out, which a function may hold where no name shows them."""
        for found in WRITTEN_OUT.finditer(source):
            # A plain word in an argument or an entry is likelier a label or a dtype.
            if found[1] is not None or not found[4].isalpha():
                self.notice(found[2], found[4], in_code=True)
        for literal in LITERAL.findall(source):
            self._look_in_text(max(literal))

    def notice(self, name: object, value: object, in_code: bool = False) -> bool:
        """Learns the secrets in what is kept under a name. Says whether all of it is to be left out."""
        is_text = type(value) is str
        if type(value) is str and 20 <= len(value) <= LONGEST_EXAMINED:
            for part in [*KNOWN_SHAPES.findall(value), *KEY_IN_URL.findall(value)]:
                self._add(part, name if in_code else "key", in_code=in_code)
            self._look_in_text(value)
        if type(name) is not str or not MAY_NAME_A_SECRET.search(name):
            return is_text and value in self.secrets
        secrets = [text for text in self._texts_in(value)[:LARGEST_SEARCHED] if self._is_secret(name, text)]
        if is_login(name, value):
            secrets += self._texts_in(value)[1:]
        for secret in secrets:
            self._add(secret, name, in_code=in_code)
        # Of a container with an everyday name, only the secrets in it are left out.
        is_whole = is_text or self._kind_of_name(name) != "evidence"
        return (bool(secrets) and is_whole) or (is_text and value in self.secrets)

    def type_of(self, value: object) -> str:
        """What must stay the same of a value that is left out: its type, and where its secrets came from."""
        texts = [SCHEME.sub("", text) for text in self._texts_in(value)[:LARGEST_SEARCHED]]
        sources = self._sources_of(texts)
        return " ".join([type(value).__name__, *(sorted(sources) if type(value) in (set, dict) else sources)])

    def hides_column(self, label: object, first_texts: Callable[[], list[str]]) -> bool:
        """Whether a table's column of text is left out. One named `key` or `token` never is."""
        if type(label) is not str or not is_secret_name(label):
            return False
        needs_evidence = self._kind_of_name(label) != "always" and ONLY_EVERYDAY.search(words_of(label))
        return not needs_evidence or any(map(looks_like_a_credential, first_texts()))

    def may_hold_secret(self, name: str, texts: list[str]) -> bool:
        """A quick test for a whole column. False means that `notice` would find nothing in it."""
        if MAY_NAME_A_SECRET.search(name) or not self.secrets.keys().isdisjoint(texts):
            return True
        joined = "\n".join([text for text in texts if len(text) >= 20])
        return bool(KNOWN_SHAPES.search(joined) or KEY_IN_URL.search(joined) or any(credentials_in(joined)))

    def may_change(self, text: str | bytes) -> bool:
        """A quick test for a whole column at once."""
        if not isinstance(text, str):
            text = text.decode("utf-8", "surrogateescape")
        has_folder = any(folder in text for folder in self._folders)
        return has_folder or ("://" in text and "@" in text) or self._needles.occur_in(text)

    def clean(self, text: str) -> str:
        if not self.may_change(text):
            return text
        parts, end = [], 0
        for at, secret in self._needles.find_in(text):
            parts += [text[end:at], self.secrets[secret]]
            end = at + len(secret)
            self.times_hidden += 1
        text = self._folder_pattern.sub(lambda found: self._folders[found[0]], "".join([*parts, text[end:]]))
        return PASSWORD_IN_URL.sub(r"\1<secret>", text)

    def _add(
        self, secret: str, name: object, is_traced: bool = False, in_code: bool = False, renames: bool = False
    ) -> None:
        for part in self._forms_of(secret):
            if len(part) < SHORTEST or (part in self.secrets and not renames):
                continue
            source = re.sub(r"\W", "_", words_of(self._asked_for.get(secret, str(name))))
            if in_code:
                self._written_out[source] += 1
                source += f"#{self._written_out[source]}" if self._written_out[source] > 1 else ""
            if is_traced or in_code or secret in self._asked_for:
                self._traced.add(part)
            placeholder = self._placeholder(source)
            others = self._other_spellings(part) if part in self._traced else set()
            for spelling in {part, *(other for other in others if len(other) >= SHORTEST)}:
                self.secrets[spelling] = placeholder
                self._needles.add(spelling)
                self._on_secret(spelling, placeholder)

    def _forms_of(self, secret: str) -> set[str]:
        """Without `Bearer` in front, unless too little is left to search for."""
        bare = SCHEME.sub("", secret)
        return {bare if len(bare) >= SHORTEST else secret}

    def _other_spellings(self, secret: str) -> set[str]:
        return spellings_of(secret)

    def _placeholder(self, source: str) -> str:
        return f"<secret:{source}>"

    def _sources_of(self, texts: list[str]) -> list[str]:
        return [self.secrets[text] for text in texts if text in self._traced]

    def _look_in_text(self, text: str) -> None:
        for name, credential in credentials_in(text):
            self._add(credential, name)

    def _is_secret(self, name: str, value: str) -> bool:
        kind = self._kind_of_name(name) if value else None
        if kind == "evidence":
            is_from_environment = value in self._asked_for and len(value) >= SHORTEST
            return (is_from_environment and not os.path.isabs(value)) or looks_like_a_credential(value)
        return kind == "always" or (kind is not None and not is_plain(value))

    def _look_in_environment(self) -> None:
        for name, value in sorted(set(os.environ.items()) - self._environment):
            self._environment.add((name, value))
            if is_secret_variable(name, value):
                self._add(value, name, is_traced=True)

    def _look_below(self, names: Mapping[Any, object], depth: int) -> None:
        for name, value in list(names.items()):
            self.notice(name, value)
            if depth and type(value) is dict and len(value) < LARGEST_SEARCHED:
                self._look_below(value, depth - 1)

    def _texts_in(self, value: object) -> list[str]:
        """The strings that a name stands for. A dict that names its own secrets has no others."""
        if type(value) is dict:
            value = () if any(map(is_secret_name, value)) else list(value.values())
        items: Any = value if type(value) in (list, tuple, set) else [value]
        return [
            item.decode("utf-8", "replace") if isinstance(item, bytes) else str.__str__(item)
            for item in items
            if issubclass(type(item), (str, bytes))
        ]
