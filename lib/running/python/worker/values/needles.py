"""Finds any of many strings in a text, in a time that does not grow with their number."""

from __future__ import annotations

from collections.abc import Iterator

# A shorter one would be found in ordinary words.
SHORTEST = 6
# Up to this many are searched for one by one, which is far quicker for each letter of the text.
FEW = 40


class Needles:
    def __init__(self) -> None:
        self._all: set[str] = set()
        #: By their first letters, their lengths, longest first.
        self._lengths: dict[str, list[int]] = {}

    def add(self, needle: str) -> None:
        self._all.add(needle)
        start = needle[:SHORTEST]
        self._lengths[start] = sorted({*self._lengths.get(start, ()), len(needle)}, reverse=True)

    def occur_in(self, text: str) -> bool:
        if len(self._all) <= FEW:
            return any(needle in text for needle in self._all)
        return any(self.find_in(text))

    def find_in(self, text: str) -> Iterator[tuple[int, str]]:
        """From left to right, the longest at each place."""
        end = 0
        for at in self._places(text):
            for length in self._lengths.get(text[at : at + SHORTEST], ()) if at >= end else ():
                if text[at : at + length] in self._all:
                    found = text[at : at + length]
                    end = at + len(found)
                    yield at, found
                    break

    def _places(self, text: str) -> list[int] | range:
        if len(self._all) > FEW:
            return range(len(text) - SHORTEST + 1)
        places = []
        for needle in self._all:
            at = text.find(needle)
            while at >= 0:
                places.append(at)
                at = text.find(needle, at + 1)
        return sorted(places)
