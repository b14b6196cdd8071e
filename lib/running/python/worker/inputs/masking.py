"""Replaces the values of the masked columns, there and wherever else they turn up."""

from __future__ import annotations

import datetime
import decimal
import itertools
import random
import re
import string
from collections.abc import Iterator, Sequence
from typing import Any

from ..values.secret_names import kind_of_name

MISSING = {"", "na", "n/a", "nan", "nat", "null", "none"}
WORD = re.compile(r"[^\W_]+")
# A longer value is known by its first words.
MOST_WORDS = 6
# Too rare to turn up in another column by chance: three characters with a letter, or seven digits.
TELLING = re.compile(r"(?s)(?=.*[^\W\d_]).{3}|(\D*\d){7}")
NUMBER = re.compile(r"[-+]?\d*[.,]?\d+([eE][-+]?\d+)?")
DATE = re.compile(r"(\d{4}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){1,2})([ T][\d:.+Z -]+)?")
# A whole number stays between two of these, and so fits the same types.
BOUNDS = [0, *(2**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64))]


def key_of(cell: Any) -> str:
    """The same for a value in any format. Empty for one that is missing."""
    text = str(cell).strip().lower()
    return "" if text in MISSING else text[:-2] if text.endswith(".0") else text


def _is_data(key: object) -> bool:
    """A key such as an address or an id. One that could be a field's name stays, since the code may ask for it."""
    return not str(key).isidentifier()


def _phrase(words: list[str]) -> str:
    return " ".join(words[:MOST_WORDS]).lower()


class Masker:
    """A stand-in is drawn at random and not worked out from the value, so guessing values does not undo it."""

    def __init__(self, names: list[str]) -> None:
        self._names = {name.lower() for name in names}
        #: Those of the names that some column has.
        self.found: set[str] = set()
        self._real: set[str] = set()
        self._stand_ins: dict[str, str] = {}
        self._drawn = set(MISSING)
        self._random = random.Random(0)

    def is_masked(self, name: object) -> bool:
        lower = str(name).lower()
        if lower in self._names or kind_of_name(str(name), 2) == "always":
            self.found.add(lower)
        return lower in self.found

    def learn(self, cell: Any, is_masked: bool) -> None:
        """Takes note of a real value."""
        if isinstance(cell, (dict, list, tuple)):
            for name, part in cell.items() if isinstance(cell, dict) else zip(itertools.repeat(""), cell):
                self.learn(name, is_masked and _is_data(name))
                self.learn(part, self.is_masked(name) or is_masked)
        elif is_masked and key_of(cell) and TELLING.match(key_of(cell)):
            self._real.add(_phrase(WORD.findall(key_of(cell))))

    def row(self, masked: set[str], names: Sequence[str], row: Sequence[Any]) -> list[Any]:
        # With a cell too many, the masked value may be in any column.
        is_shifted = bool(masked) and len(row) > len(names) and any(row[len(names) :])
        named = zip(row, itertools.chain(names, itertools.repeat("")))
        return [self._cell(cell, is_shifted or name in masked) for cell, name in named]

    def spans(self, text: str) -> Iterator[tuple[int, int]]:
        """Where a text holds a masked value, in any case and with any punctuation."""
        found = [*WORD.finditer(text)] if self._real else []
        words, at = [match[0] for match in found], 0
        while at < len(words):
            sizes = range(min(MOST_WORDS, len(words) - at), 0, -1)
            size = next((size for size in sizes if _phrase(words[at : at + size]) in self._real), 0)
            if size:
                size = len(words) - at if size == MOST_WORDS else size
                yield found[at].start(), found[at + size - 1].end()
            at += size or 1

    def _cell(self, cell: Any, is_masked: bool) -> Any:
        if isinstance(cell, dict):
            return {
                self._cell(name, is_masked and _is_data(name)): self._cell(
                    part, is_masked or self.is_masked(name)
                )
                for name, part in cell.items()
            }
        if isinstance(cell, (list, tuple)):
            return type(cell)(self._cell(part, is_masked) for part in cell)
        text = before = cell.decode("latin-1") if isinstance(cell, bytes) else str(cell)
        spans = [(0, len(text))] if is_masked else [*self.spans(text)]
        for start, end in reversed(spans):
            text = text[:start] + self._stand_in(text[start:end]) + text[end:]
        return cell if text == before else _like(cell, text)

    def _stand_in(self, text: str) -> str:
        key = key_of(text)
        if not WORD.search(key):
            return text
        for tries in itertools.count():
            if key in self._stand_ins:
                break
            drawn = self._draw(key, tries)
            # Where few values have this form, a stand-in has to be a real one.
            is_real = drawn == key or _phrase(WORD.findall(drawn)) in self._real
            if drawn not in self._drawn and (tries > 200 or not is_real):
                self._stand_ins[key] = drawn
                self._drawn.add(drawn)
        # Spaces and capitals stay, so that code which evens them out still has work to do.
        start = len(text) - len(text.lstrip())
        old, new = text[start : start + len(key)], self._stand_ins[key]
        cased = "".join(
            letter.upper() if old[at : at + 1].isupper() else letter for at, letter in enumerate(new)
        )
        return text[:start] + cased + text[start + len(key) :]

    def _draw(self, key: str, tries: int) -> str:
        """Another text of the same form. One that keeps coming out taken grows longer."""
        between, choice = self._random.randrange, self._random.choice
        if re.fullmatch(r"-?[1-9]\d{0,18}|0", key) and tries < 10_000:
            digits = key.lstrip("-")
            above = next(at for at, bound in enumerate(BOUNDS) if int(digits) < bound)
            lowest = max(BOUNDS[above - 1], 10 ** (len(digits) - 1) if len(key) > 1 else 0)
            return key[: -len(digits)] + str(between(lowest, min(BOUNDS[above], 10 ** len(digits))))

        def date_part(part: re.Match[str]) -> str:
            """A number up to 12 is a valid month, day, hour or minute, in whichever order they come."""
            is_year = len(part[0]) == 4 and part.end() <= 10
            return str(between(1930 - tries // 40, 2020) if is_year else between(1, 13)).zfill(len(part[0]))

        if DATE.fullmatch(key) and tries < 10_000:
            return re.sub(r"\d+", date_part, key)
        body, *exponent = key.partition("e") if NUMBER.fullmatch(key) else (key, "", "")
        body += "0" * (tries % 10_000 // 100)
        drawn = re.sub(
            r"[^\W_]",
            lambda sign: choice(string.digits if sign[0].isdigit() else string.ascii_lowercase),
            body,
        )
        return drawn + "".join(exponent)


def _like(cell: Any, text: str) -> Any:
    """The text as a value of the cell's type, or None where the type has no room for a stand-in."""
    if isinstance(cell, bytes):
        return text.encode("latin-1")
    if isinstance(cell, datetime.date):
        year, month, day = map(int, re.findall(r"\d+", text)[:3])
        has_time = isinstance(cell, datetime.datetime)
        return (datetime.datetime if has_time else datetime.date)(year, month, day)
    return type(cell)(text) if type(cell) in (str, int, float, decimal.Decimal) else None
