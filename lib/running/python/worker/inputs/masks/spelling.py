"""Finds masked values in a text, whatever their letter case, accents, escaping and punctuation.

A value is known by its key: its letters and digits, in lower case.
"""

from __future__ import annotations

import collections
import functools
import html
import json
import re
import unicodedata
from collections.abc import Iterator
from typing import NamedTuple

SIGN = re.compile(r"[^\W_]")
NO_SIGNS = re.compile(r"[\W_]+")
# JSON's and Python's escapes, URLs', mail's and HTML's, also where they were applied twice.
ESCAPE = (
    r"\\+u[dD][89abAB][0-9a-fA-F]{2}\\+u[0-9a-fA-F]{4}|\\+u[0-9a-fA-F]{4}|\\+U000[0-9a-fA-F]{5}|\\+[nrt]"
    r"|(?:(?:\\+x|%(?:25)*|=)[89a-fA-F][0-9a-fA-F])+|(?:\\+x|%(?:25)*)[0-7][0-9a-fA-F]|&(?:amp;)*#?\w{2,8};"
)
HAS_ESCAPE = re.compile(ESCAPE).search
# The first is UTF-8 that was read as Latin-1.
NOT_ASCII = r"[\xc2-\xc5][\x80-\xbf]|[^\x00-\x7f]"
SPECIAL = {False: re.compile(NOT_ASCII), True: re.compile(f"{ESCAPE}|{NOT_ASCII}")}
# Scripts that put no spaces between words.
UNSPACED = "\u0e00-\u0eff\u3040-\ud7af"
DECIMAL = r"(?<![\d.])\d+\.\d+(?!\.?\d)"
TOKEN = re.compile(
    rf"[0-9a-f]{{32,}}|{DECIMAL}|\d+|[A-Z]+(?![a-z])|[A-Z]?[a-z]+|(?=\w)[{UNSPACED}]|[^\W\d_a-zA-Z{UNSPACED}]+"
)
#: From this length on, a key is found even inside a word or a longer number.
LONG_KEY, LONG_NUMBER = 9, 10
#: A longer value is known by its start.
LONGEST_KEY = 48
FEWEST_DIGITS = 7


class Reading:
    """A text without accents, and perhaps with its escapes decoded. Each character knows where it came from."""

    def __init__(self, text: str, decodes_escapes: bool) -> None:
        self.source = text
        pieces: list[str] = []
        self._places: list[int] = []
        done = 0
        for special in SPECIAL[decodes_escapes].finditer(text):
            plain = _plain(special[0])
            pieces += [text[done : special.start()], plain]
            self._places += [*range(done, special.start()), *[special.start()] * len(plain)]
            done = special.end()
        self.text = "".join(pieces) + text[done:]
        if done:
            self._places += range(done, len(text) + 1)

    def place(self, at: int) -> int:
        """Where the character `at` starts in the source."""
        return self._places[at] if self._places else at

    def source_span(self, start: int, end: int) -> tuple[int, int]:
        # One escape may stand for several characters.
        while end < len(self.text) and self.place(end) == self.place(end - 1):
            end += 1
        return self.place(start), self.place(end)

    def respelled(self, key: str) -> str:
        """The source with the signs of another key, in the same case and with the same punctuation."""
        signs, pieces, at, last = iter(key), [], 0, 0
        while at < len(self.text):
            start, end = self.source_span(at, at + 1)
            unit = self.text[at]
            while at + len(unit) < len(self.text) and self.place(at + len(unit)) == start:
                unit += self.text[at + len(unit)]
            at += len(unit)
            if SIGN.search(unit):
                new = [
                    next(signs, "").upper() if old.isupper() else next(signs, "")
                    for old in SIGN.findall(unit)
                ]
                pieces.append("".join(new))
                last = len(pieces)
            else:
                pieces.append(self.source[start:end])
        # A key that had to grow has signs to spare.
        return "".join([*pieces[:last], *signs, *pieces[last:]])


@functools.lru_cache(maxsize=1 << 16)
def _plain(special: str) -> str:
    text = _decoded(special)
    if not re.match(f"[{UNSPACED}]", text):
        text = unicodedata.normalize("NFKD", text)
    letters = (sign for sign in text if not unicodedata.category(sign).startswith("M"))
    # `ß` becomes `ss` here, so that lower case never changes a length later.
    return "".join(sign.casefold() if len(sign.casefold()) > 1 else sign for sign in letters)


def _decoded(special: str) -> str:
    if len(special) == 1:
        is_stray_byte = "\udc80" <= special <= "\udcff"
        return _text_of(bytes([ord(special) - 0xDC00])) if is_stray_byte else special
    if not special.isascii():
        return _text_of(special.encode("latin-1"))
    if special[0] == "&":
        return html.unescape(re.sub("^&(amp;)+(?=.)", "&", special))
    escape = re.sub(r"\\+", r"\\", special)
    if escape[1] == "U":
        return chr(int(escape[2:], 16))
    if escape[1] in "unrt":
        return str(json.loads(f'"{escape}"'))
    return _text_of(bytes.fromhex("".join(re.findall(r"(?:\\x|%(?:25)*|=)(\w\w)", escape))))


def _text_of(data: bytes) -> str:
    try:
        return data.decode()
    except UnicodeDecodeError:
        return data.decode("cp1252", "replace")


def readings(text: str) -> list[Reading]:
    """`C:\\tom` holds `tom` as it stands, and `Zo\\u00eb` holds `zoe` once it is decoded."""
    return [Reading(text, True), Reading(text, False)] if HAS_ESCAPE(text) else [Reading(text, False)]


def key_in(plain: str) -> str:
    return NO_SIGNS.sub("", plain).casefold()


class Found(NamedTuple):
    start: int
    end: int
    key: str


class MaskedValues:
    """The values that are too rare to turn up by chance: three characters with a letter, or seven digits."""

    def __init__(self) -> None:
        self._keys: set[str] = set()
        # Those with a space or a mark inside. `Isa` is not found in "is a", but `Li Na` is.
        self._parted: set[str] = set()
        self._long_starts: set[str] = set()
        self._long_lengths: set[int] = set()
        self._numbers: collections.Counter[int] = collections.Counter()

    def __bool__(self) -> bool:
        return bool(self._keys)

    def add(self, value: str) -> None:
        is_plain = value.isascii() and not HAS_ESCAPE(value)
        for text in [value] if is_plain else [reading.text for reading in readings(value)]:
            key = key_in(text)[:LONGEST_KEY]
            self._add(key, not text.strip().isalnum())
            if key.isdigit():
                # A phone number is also written without its leading zeros, or without its country.
                self._add(key.lstrip("0"), False)
                self._add(key[-9:].lstrip("0") if text.lstrip().startswith("+") else "", False)

    def chance_of_number(self, key: str) -> float:
        """How likely any number of this length is to be a masked one."""
        return float(self._numbers[len(key)] / 10 ** len(key))

    def found_in(self, reading: Reading, only_long: bool = False) -> list[Found]:
        """Where the reading's text holds values, from left to right. Of two that overlap, both are given."""
        if not self._keys:
            return []
        found = [*self._long_in(reading.text), *(() if only_long else self._short_in(reading.text))]
        return sorted(found, key=lambda one: (one.start, -one.end))

    def _add(self, key: str, is_parted: bool) -> None:
        is_telling = len(key) >= FEWEST_DIGITS if key.isdigit() else len(key) >= 3 or len(key.encode()) >= 6
        if not is_telling:
            return
        self._numbers[len(key)] += key.isdigit() and key not in self._keys
        self._keys.add(key)
        if _is_long(key):
            self._long_starts.add(key[:LONG_KEY])
            self._long_lengths.add(len(key))
        elif is_parted:
            self._parted.add(key)

    def _long_in(self, text: str) -> Iterator[Found]:
        signs, starts = key_in(text), self._long_starts
        candidates = [at for at in range(len(signs) - LONG_KEY + 1) if signs[at : at + LONG_KEY] in starts]
        places = [sign.start() for sign in SIGN.finditer(text)] if candidates else []
        for at in candidates:
            keys = (signs[at : at + length] for length in sorted(self._long_lengths, reverse=True))
            key = next((key for key in keys if key in self._keys and _is_long(key)), None)
            if key and len(key) < LONGEST_KEY:
                yield Found(places[at], places[at + len(key) - 1] + 1, key)
            elif key:
                # Where the value ends is not known.
                yield Found(places[at], places[-1] + 1, key)

    def _short_in(self, text: str) -> Iterator[Found]:
        tokens = [(token.start(), token.end(), token[0].casefold()) for token in TOKEN.finditer(text)]
        for first, (start, _, _) in enumerate(tokens):
            key, has_gap, has_point, last_end = "", False, False, start
            for begin, end, token in tokens[first : first + LONG_NUMBER]:
                if begin - last_end > 3:
                    break
                has_gap, last_end = has_gap or begin > last_end, end
                has_point = "." in token and not token.endswith(".0") and not key
                key += token.replace(".", "") if has_point or key else token.partition(".")[0]
                bare = key.lstrip("0") if key.isdigit() and key not in self._keys else key
                if len(bare) > LONG_NUMBER:
                    break
                # 12345.67 is an amount, and not the number 1234567.
                is_spelled_apart = has_point or (has_gap and key.isalpha())
                if bare in self._keys and (not is_spelled_apart or bare in self._parted):
                    yield Found(start, end - 2 * (token.endswith(".0") and key == token[:-2]), bare)


def _is_long(key: str) -> bool:
    return len(key) >= (LONG_NUMBER if key.isdigit() else LONG_KEY)
