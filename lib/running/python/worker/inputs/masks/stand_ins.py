"""Draws the stand-in of a value: as long, with the same punctuation, and valid for its type."""

from __future__ import annotations

import datetime
import itertools
import random
import re
import string
from typing import Callable

from .spelling import SIGN, MaskedValues, Reading, key_in

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
MONTH = "|".join([*MONTHS, *(month[:3] for month in MONTHS)])
CLOCK = r"\d\d?:\d\d(:\d\d([.,]\d+)?)?( ?[ap]m)?"
ZONE = r" ?(z|utc|gmt|[-+]\d\d(:?\d\d)?)"
DAY = (
    rf"\d{{4}}([-/.])\d\d?\2\d\d?|\d\d?([-/.])\d\d?\3(\d\d){{1,2}}|\d{{4}}-(0\d|1[012])"
    rf"|\d\d?[-. ]*({MONTH})[-., ]*(\d\d){{1,2}}|({MONTH})[. ]*\d\d?,? \d{{4}}"
)
# A whole number stays between two of these, and so fits the same types.
BOUNDS = [0, *(2**bits for bits in (7, 8, 15, 16, 31, 32, 63, 64))]
#: After so many draws that were taken, a stand-in may leave its bounds. After three times as many, it grows.
MOST_TRIES = 300


class StandIns:
    """A stand-in is drawn at random and not worked out from the value, so guessing values does not undo it."""

    def __init__(self, values: MaskedValues) -> None:
        self._values = values
        self._random = random.Random(0)
        self._given: dict[tuple[bool, str], str] = {}
        self._taken: set[str] = {"na", "nan", "nat", "null", "none"}
        self._domains: dict[str, str] = {}
        forms: dict[str, Callable[[str, int], str]] = {
            rf"({DAY})([t ,]+{CLOCK}({ZONE})?)?|{CLOCK}": self._time,
            r"(19|20)\d\d(0[1-9]|1[012])(0[1-9]|[12]\d|3[01])": self._packed_date,
            r"\d{1,3}(\.\d{1,3}){3}": self._ip_address,
            r"[-+]?[\d.,]+e[-+]?\d{1,3}": self._with_exponent,
            r"[\d\W_]+": self._digits,
            r"[{]?[0-9a-f]{8}(-?[0-9a-f]{4}){3}-?[0-9a-f]{12}[}]?": self._uuid,
            r"[0-9a-f]{16,}|[0-9a-f]{0,4}([-:][0-9a-f]{0,4}){4,7}": self._hexadecimal,
            r"[^@\s]+@[^@\s]+\.\w+": self._email,
            r"[a-z]+://.*": self._url,
            r"(?s).*": self._signs,
        }
        self._forms = [(re.compile(form).fullmatch, draw) for form, draw in forms.items()]

    def of(self, text: str) -> str:
        """All spellings of a value get the same one, each in its own case and punctuation."""
        if text.lower() in ("true", "false"):
            return self._truth(text)
        if re.fullmatch(r"\s*-?\d+\.0\s*", text):
            whole, _, end = text.rpartition(".")
            return f"{self.of(whole)}.{end}"
        reading = Reading(text, True)
        plain = reading.text.strip().casefold()
        if not SIGN.search(plain):
            return text
        draw = next(draw for fits, draw in self._forms if fits(plain))
        # Other numbers share their digits with any spelling, where these need digits of their own.
        is_strict = draw in (self._time, self._packed_date, self._ip_address, self._with_exponent)
        name = (is_strict, key_in(plain))
        for tries in itertools.count():
            if name in self._given:
                break
            drawn = draw(plain, tries) + self._signs("0" * (tries // MOST_TRIES - 2))
            key = key_in(drawn)
            # A value whose digits must all stay, such as midnight, can only stand for itself.
            is_free = key not in self._taken and (key != name[1] or tries > MOST_TRIES)
            if is_free and (tries > 5 * MOST_TRIES or not self._values.found_in(Reading(drawn, False))):
                self._given[name] = key
                self._taken.add(key)
        return reading.respelled(self._given[name])

    def _truth(self, text: str) -> str:
        """Two values cannot hide behind each other, so each cell is drawn anew."""
        drawn = self._random.choice(["true", "false"])
        return drawn.upper() if text.isupper() else drawn.title() if text.istitle() else drawn

    def _signs(self, text: str, _: int = 0) -> str:
        choice, letters = self._random.choice, string.ascii_lowercase
        return SIGN.sub(lambda sign: choice(string.digits if sign[0].isdigit() else letters), text)

    def _hexadecimal(self, text: str, _: int = 0) -> str:
        return SIGN.sub(lambda _: self._random.choice("0123456789abcdef"), text)

    def _uuid(self, text: str, _: int) -> str:
        """Its version and its variant stay."""
        old, new = key_in(text), self._hexadecimal(key_in(text))
        return new[:12] + old[12] + new[13:16] + old[16] + new[17:]

    def _digits(self, text: str, tries: int) -> str:
        """Leading zeros stay, so that a code keeps its form and 0.25 stays below 1."""
        key = key_in(text)
        digits = key.lstrip("0")
        if not digits or len(digits) > 19 or tries > MOST_TRIES:
            drawn = self._signs(key)
            return drawn if key[0] == "0" else str(self._random.randrange(1, 10)) + drawn[1:]
        above = next(at for at, bound in enumerate(BOUNDS) if int(digits) < bound)
        lowest = max(BOUNDS[above - 1], 10 ** (len(digits) - 1))
        drawn = str(self._random.randrange(lowest, min(BOUNDS[above], 10 ** len(digits))))
        return drawn.zfill(len(key))

    def _with_exponent(self, text: str, tries: int) -> str:
        body, _, exponent = text.partition("e")
        return f"{self._digits(body, tries)}e{exponent}"

    def _ip_address(self, text: str, _: int) -> str:
        between = self._random.randrange
        return re.sub(
            r"\d+", lambda part: str(between(10 ** (len(part[0]) - 1), min(255, 10 ** len(part[0])))), text
        )

    def _email(self, text: str, tries: int) -> str:
        """Addresses of one domain share another one."""
        user, _, domain = text.partition("@")
        if domain not in self._domains or tries % 50 == 49:
            self._domains[domain] = self._signs(domain)
        return f"{self._signs(user)}@{self._domains[domain]}"

    def _url(self, text: str, _: int) -> str:
        scheme, rest = text.split("://", 1)
        return f"{scheme}://{self._signs(rest)}"

    def _packed_date(self, _: str, tries: int) -> str:
        first = datetime.date(self._year(tries), 1, 1)
        return (first + datetime.timedelta(self._random.randrange(365))).strftime("%Y%m%d")

    def _year(self, tries: int) -> int:
        """The years widen as the days are used up, but stay within what pandas can hold."""
        return self._random.randrange(max(1700, 1930 - tries), 2020)

    def _time(self, text: str, tries: int) -> str:
        """Each number is replaced by one that is valid in whichever role it has, and that tells the same roles."""
        between = self._random.randrange

        def part(found: re.Match[str]) -> str:
            old = found[0]
            if found.lastgroup == "month":
                names = [name for month in MONTHS for name in (month, month[:3]) if len(name) == len(old)]
                # `May` may be the whole name or the short one.
                return old if old == "may" else self._random.choice(names)
            if found.lastgroup == "fraction":
                return self._signs(old)
            if len(old) == 4:
                return str(self._year(tries))
            if not int(old):
                return old
            low, high = (1, 10) if len(old) == 1 else (1, 13) if int(old) < 13 else (13, 24)
            return str(between(32, 60) if int(old) > 31 else between(low, high)).zfill(len(old))

        zone = re.search(rf"{CLOCK}(?P<zone>{ZONE})$", text)
        end = zone.start("zone") if zone else len(text)
        parts = rf"(?P<fraction>(?<=:\d\d[.,])\d+)|(?P<month>{MONTH})|\d+"
        return re.sub(parts, part, text[:end]) + text[end:]
