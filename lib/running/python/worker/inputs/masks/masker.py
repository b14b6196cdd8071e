"""Replaces the values of the masked columns, there and wherever else in a table they turn up."""

from __future__ import annotations

import collections
import datetime
import decimal
import json
import re
import uuid
from typing import Any, Callable

from ...values.secret_names import kind_of_name
from .everyday import EVERYDAY_WORDS
from .spelling import MaskedValues, Reading, key_in, readings
from .stand_ins import StandIns

#: What tables write in place of a value.
MISSING = {"", "na", "n/a", "nan", "nat", "null", "none", "<na>", "unknown", "missing", "inf", "-inf"}
# Too common to count as a masked value in a column of numbers, but not in the middle of a sentence.
SHORT_NUMBER = re.compile(r"(?<![\d.,])\d{5,6}(?![.,]?\d)")
MOST_RECENT = 500_000
DATE_AND_TIME = re.compile(r"(\d{4}-\d\d-\d\d)[ T]00:00:00([+-]\d\d:\d\d|Z)?")


def text_of(cell: Any) -> str:
    """The same for a value in any format. Empty for one that is missing."""
    text = (cell.decode("utf-8", "surrogateescape") if isinstance(cell, bytes) else str(cell)).strip()
    if text.lower() in MISSING:
        return ""
    return text[:-2] if text.endswith(".0") else text


class Masker:
    def __init__(self, names: list[str], code: str) -> None:
        """`code` is the text of what reads the tables."""
        self._names = {key_in(name) or name for name in names}
        self._longest_name = max(map(len, names), default=0) + 2
        self._found: set[str] = set()
        self._words_of_code = set(re.findall(r"\w+", code))
        self.values = MaskedValues()
        self._stand_ins = StandIns(self.values)
        self._short_numbers: set[str] = set()
        # Working out a value's keys is slow, and most values repeat.
        self._recent: set[str] = set()
        # How many masked objects stand under each name, and how many of them have each key.
        self._objects: collections.Counter[str] = collections.Counter()
        self._keys: collections.Counter[tuple[str, str]] = collections.Counter()

    @property
    def has_masks(self) -> bool:
        return bool(self._found)

    def has_found(self, name: str) -> bool:
        return (key_in(name) or name) in self._found

    def is_asked_for(self, name: str) -> bool:
        return (key_in(name) or name) in self._names

    def is_masked(self, name: object) -> bool:
        """Whether a column or a field of this name is."""
        text = str(name)
        is_masked = self.is_asked_for(text) or kind_of_name(text) == "always"
        if is_masked:
            self._found.add(key_in(text) or text)
        return is_masked

    def is_in_code(self, word: str) -> bool:
        return word in self._words_of_code

    def learn(self, cell: Any, name: str, is_masked: bool) -> None:
        """Takes note of a real value, which stands under `name`."""
        if isinstance(cell, str) and cell[:1] in ("{", "["):
            self.learn(_parsed(cell), name, is_masked)
        if isinstance(cell, dict):
            self._objects[name] += is_masked
            for key, part in cell.items():
                if is_masked:
                    self._keys[name, str(key)] += 1
                self.learn(part, name if is_masked else str(key), self.is_masked(key) or is_masked)
        elif isinstance(cell, (list, tuple)):
            for part in cell:
                self.learn(part, name, is_masked)
        elif is_masked:
            self._learn_text(text_of(cell))

    def finish_learning(self) -> None:
        for name, key in self._keys:
            if not self._is_field(name, key):
                self._learn_text(key)

    def cell(self, cell: Any, name: str, is_masked: bool) -> Any:
        """The cell as the sample shows it."""
        if isinstance(cell, dict):
            return {
                self._key(key, name, is_masked): self.cell(
                    part, name if is_masked else str(key), is_masked or self.is_masked(key)
                )
                for key, part in cell.items()
            }
        if type(cell) in (list, tuple):
            return type(cell)(self.cell(part, name, is_masked) for part in cell)
        if not text_of(cell):
            return cell
        if is_masked and isinstance(_parsed(cell), (dict, list)):
            return json.dumps(self.cell(_parsed(cell), name, True))
        text = cell.decode("utf-8", "surrogateescape") if isinstance(cell, bytes) else str(cell)
        masked = self._whole(text) if is_masked else self._within(text, lambda _: False)
        return cell if masked == text else _like(cell, masked)

    def label(self, text: str) -> str:
        """A header, a key or metadata. A column `price` keeps its name, though someone is called Price."""
        return self._within(text, self.is_everyday_label)

    def is_everyday_label(self, word: str) -> bool:
        return word.lower() in EVERYDAY_WORDS and (word.islower() or self.is_in_code(word))

    def _learn_text(self, text: str) -> None:
        if text in self._recent:
            return
        if len(self._recent) == MOST_RECENT:
            self._recent.clear()
        self._recent.add(text)
        # A file that was pasted together repeats its header.
        if (len(text) <= self._longest_name and self.is_asked_for(text)) or text.lower() in ("true", "false"):
            return
        at_midnight = DATE_AND_TIME.fullmatch(text)
        self.values.add(at_midnight[1] if at_midnight else text)
        if SHORT_NUMBER.fullmatch(text):
            self._short_numbers.add(text)

    def _is_field(self, name: str, key: str) -> bool:
        """A field's name is in the code, or in most objects. Any other key is data, such as a user's name."""
        is_usual = self._keys[name, key] > 1 and self._keys[name, key] * 2 > self._objects[name]
        return key.isidentifier() and (is_usual or self.is_in_code(key))

    def _key(self, key: Any, name: str, is_masked: bool) -> Any:
        if is_masked and not self._is_field(name, str(key)):
            return self.cell(key, name, True)
        return self.label(key) if isinstance(key, str) else key

    def _whole(self, text: str) -> str:
        at_midnight = DATE_AND_TIME.fullmatch(text)
        end = at_midnight.end(1) if at_midnight else len(text)
        return self._stand_ins.of(text[:end]) + text[end:]

    def _within(self, text: str, is_harmless: Callable[[str], bool]) -> str:
        for decodes_escapes in (True, False)[-len(readings(text)) :] if self.values else ():
            reading = Reading(text, decodes_escapes)
            spans: list[tuple[int, int]] = []
            for found in self.values.found_in(reading):
                if is_harmless(reading.text[found.start : found.end]):
                    continue
                start, end = reading.source_span(found.start, found.end)
                if spans and start < spans[-1][1]:
                    start, end = spans[-1][0], max(end, spans.pop()[1])
                spans.append((start, end))
            for start, end in reversed(spans):
                text = text[:start] + self._stand_ins.of(text[start:end]) + text[end:]
        if self._short_numbers and re.search(r"[^\W\d]{2}", text):
            known = self._short_numbers
            text = SHORT_NUMBER.sub(
                lambda one: self._stand_ins.of(one[0]) if one[0] in known else one[0], text
            )
        return text


def _parsed(cell: Any) -> Any:
    """The object or list that a text holds as JSON, or None."""
    try:
        return json.loads(cell) if isinstance(cell, str) and cell[:1] in ("{", "[") else None
    except ValueError:
        return None


def _like(cell: Any, text: str) -> Any:
    """The text as a value of the cell's type, or None where the type has no room for a stand-in."""
    if isinstance(cell, bytes):
        return text.encode("utf-8", "surrogateescape")
    if isinstance(cell, bool):
        return text == "True"
    numbers = [int(digits) for digits in re.findall(r"\d+", text)]
    try:
        if isinstance(cell, datetime.datetime):
            year, month, day, hour, minute, second = numbers[:6]
            return datetime.datetime(year, month, day, hour, minute, second, tzinfo=cell.tzinfo)
        if isinstance(cell, datetime.date):
            return datetime.date(*numbers[:3])
        if isinstance(cell, datetime.time):
            return datetime.time(numbers[0], numbers[1], numbers[2])
        if isinstance(cell, datetime.timedelta):
            return datetime.timedelta(days=numbers[0] if cell.days else 0, seconds=sum(numbers[-3:]) * 60)
        return type(cell)(text) if type(cell) in (str, int, float, decimal.Decimal, uuid.UUID) else None
    except ValueError:
        return None
