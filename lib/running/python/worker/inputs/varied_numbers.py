"""Other values for a column, which stay of its type, within its range and among its categories."""

from __future__ import annotations

import collections
import math
import re

# Columns that identify or order rows. Other values there would break joins and calendars, and test nothing more.
KEY_NAME = re.compile(
    r"(^|[^a-z])(id|key|idx|index|code|zip|no|t|time|timestamp|date|year|quarter|month|week|day|hour|version)s?$"
    r"|^unnamed|^__"
)
NUMBER = re.compile(r"-?(?:0|[1-9][0-9]*)(?:[.,]([0-9]+))?([eE][-+]?[0-9]+)?")
GAP = re.compile(r"(?i)|na|n/a|nan|null|none|\?|-")
MOST_CATEGORIES = 20


def is_key(name: str) -> bool:
    return bool(KEY_NAME.search(re.sub("([a-z])([A-Z])", r"\1_\2", name).lower().strip()))


def varied_column(name: str, texts: list[str]) -> list[str]:
    """What is no number, such as a gap, stays. A column that is mostly text stays whole."""
    numbers = [*filter(NUMBER.fullmatch, texts)]
    if is_key(name) or not numbers or len(numbers) * 2 < sum(not GAP.fullmatch(text) for text in texts):
        return texts
    values = [*map(_value_of, numbers)]
    distinct = len(set(values))
    is_category = distinct <= MOST_CATEGORIES and distinct * 2 <= len(values)
    if len(texts) == 1:
        varied = iter([_nearby(numbers[0])])
    else:
        is_discrete = is_category or all(value.is_integer() for value in values)
        varied = iter(_borrowed(numbers) if is_discrete else _squeezed(numbers))
    return [next(varied) if NUMBER.fullmatch(text) else text for text in texts]


def _borrowed(texts: list[str]) -> list[str]:
    """Every third value that differs from the next becomes the next, so order holds and no value is new."""
    counts, varied, steps = collections.Counter(texts), [*texts], 0
    is_category = len(counts) * 2 <= len(texts)
    for at, (text, following) in enumerate(zip(texts, texts[1:])):
        if following != text and not (is_category and counts[text] == 1):
            if steps % 3 == 0:
                counts[text] -= 1
                varied[at] = following
            steps += 1
    return varied


def _squeezed(texts: list[str]) -> list[str]:
    """A rising curve from the range into itself: the order holds, while extremes, means and correlations move."""
    values = [*map(_value_of, texts)]
    low, high = min(values), max(values)
    if low == high or not math.isfinite(high - low):
        return texts
    decimals = max(1, *(len(found[1] or "") for found in map(NUMBER.fullmatch, texts) if found))
    mark = "," if any("," in text for text in texts) else "."

    def moved(text: str, value: float) -> str:
        share = (value - low) / (high - low)
        new = low + (high - low) * (0.06 + share * (0.7 + 0.15 * share))
        # Zero often means "none", and a sign means something too.
        if not value or (new > 0) != (value > 0):
            return text
        form = f".{min(decimals, 16)}e" if "e" in text.lower() else f".{min(decimals, 20)}f"
        return format(new, form).replace(".", mark)

    return [*map(moved, texts, values)]


def _nearby(text: str) -> str:
    """For a value that stands alone, such as a setting. One between 0 and 1 stays there, and keeps its sign."""
    if re.fullmatch(r"-?\d+", text):
        return str(int(text) + (-1 if text.startswith("-") else 1))
    moved = repr(float(f"{_value_of(text) * 0.9:.12g}") or 0.1)
    return moved.replace(".", ",") if "," in text else moved


def _value_of(text: str) -> float:
    return float(text.replace(",", "."))
