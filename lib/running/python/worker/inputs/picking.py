"""Chooses the rows of a sample so that tables still join, a parent keeps its children, and each category is there."""

from __future__ import annotations

import collections
import random

from .joins import MOST_CATEGORIES, Column, Link
from .tables.table import Table

#: Children are added to a table until it has so many times the rows that were asked for.
MOST_GROWTH = 4
#: How many rows are given up for needing too many others, before rows are sought elsewhere.
MOST_GIVEN_UP = 50


class Family:
    """The rows of a child table, by the key of their parent."""

    def __init__(self, link: Link) -> None:
        self.child, self.parent = link.source, link.target
        self.rows: dict[str, list[int]] = collections.defaultdict(list)
        for place, key in enumerate(self.child.keys):
            if key:
                self.rows[key].append(place)
        self.usual_size = self.child.filled / len(self.rows)


def _is_to_parent(link: Link, sizes: dict[Table, int]) -> bool:
    child, parent = link.source, link.target
    has_siblings = len(child.first) < child.filled
    # A column of ages or counts lies among the ids too, but fills few of them.
    is_key = (
        not child.is_numeric
        or child.name.endswith(parent.name or "id")
        or len(child.first) * 2 > len(parent.first)
    )
    return (
        link.is_likely
        and parent.is_unique
        and has_siblings
        and is_key
        and sizes[child.table] != sizes[parent.table]
    )


class Picker:
    def __init__(self, sizes: dict[Table, int], columns: list[Column], links: list[Link]) -> None:
        self._sizes, self._columns, self._links = sizes, columns, links
        # A table has one parent: of those that it refers to, the one that parts it most finely.
        to_parents = [link for link in links if _is_to_parent(link, sizes)]
        to_parents.sort(key=lambda link: len(link.source.first))
        self._families = [*map(Family, {link.source.table: link for link in to_parents}.values())]

    def pick(self, rows: int, follows_guesses: bool) -> dict[Table, list[int]]:
        """`follows_guesses` also follows the links that are not likely."""
        links = [link for link in self._links if link.is_likely or follows_guesses]
        # With few parents, each gets several children by chance.
        families = [one for one in self._families if one.usual_size * 2 <= rows or len(one.rows) * 3 > rows]
        choice = Choice(rows, self._sizes, links, families)
        parents = {self._sizes[family.parent.table] for family in families}
        for size in choice.picked:
            choice.take(size, 0)
        for column in self._columns:
            size = self._sizes[column.table]
            room = (rows - len(choice.picked[size])) // 2
            if len(column.first) <= min(MOST_CATEGORIES, room) and not column.is_unique:
                for place in column.first.values():
                    choice.take(size, place)
        # The longest table first, since it is likely to look up the others. A parent has come with its children.
        for size in sorted(choice.picked, reverse=True):
            if size <= rows:
                choice.take_all(size)
            elif size not in parents:
                choice.fill(size)
        return {table: sorted(choice.picked[size]) for table, size in self._sizes.items()}


class Choice:
    """The rows taken so far. Tables of one length may belong together row by row, so a table is known by its size."""

    def __init__(self, rows: int, sizes: dict[Table, int], links: list[Link], families: list[Family]) -> None:
        self._rows, self._sizes = rows, sizes
        self.picked: dict[int, set[int]] = {size: set() for size in sizes.values()}
        self._links: dict[int, list[Link]] = collections.defaultdict(list)
        self._families: dict[int, list[Family]] = collections.defaultdict(list)
        for link in links:
            self._links[sizes[link.source.table]].append(link)
        for family in families:
            self._families[sizes[family.parent.table]].append(family)

    def fill(self, size: int) -> None:
        drawn = random.Random(0).sample(range(size), min(self._rows + MOST_GIVEN_UP, size))
        # In a chain of rows that each need the one before, only the first or the last can be had.
        for places in (drawn, range(size), range(size - 1, -1, -1)):
            given_up = 0
            for place in places:
                if len(self.picked[size]) >= self._rows or given_up == MOST_GIVEN_UP:
                    break
                self.take(size, place)
                given_up += place not in self.picked[size]
        # Every row needs most others, as in a ring. The code may still not follow them.
        self.picked[size].update(drawn[: max(0, self._rows - len(self.picked[size]))])

    def take_all(self, size: int) -> None:
        for place in range(size):
            self.take(size, place, with_children=False)
        self.picked[size].update(range(size))

    def take(self, size: int, place: int, with_children: bool = True) -> None:
        """Takes a row with all that it refers to, and the children of those."""
        waiting = collections.deque([(size, place)] if size else [])
        while waiting:
            for parent_size, parent in self._take_needed(*waiting.popleft()):
                for family in self._families[parent_size] if with_children else []:
                    child_size = self._sizes[family.child.table]
                    if len(self.picked[child_size]) + len(waiting) < self._rows * MOST_GROWTH:
                        waiting.extend((child_size, child) for child in self._children(family, parent))

    def _children(self, family: Family, parent: int) -> list[int]:
        """All of them, unless families are so large that only one or two would fit."""
        most = self._rows if family.usual_size * 2 <= self._rows else max(3, self._rows // 5)
        return family.rows.get(family.parent.keys[parent], [])[:most]

    def _take_needed(self, size: int, place: int, follows_guesses: bool = True) -> list[tuple[int, int]]:
        """Takes a row and those that it refers to, unless they would flood the sample.

        Gives the new rows, but for those that only a guess led to.
        """
        new = [] if place in self.picked[size] else [(size, place)]
        self.picked[size].add(place)
        added: collections.Counter[int] = collections.Counter()
        guessed: set[tuple[int, int]] = set()
        for row_size, row in new:
            for source, target, is_likely in self._links[row_size]:
                key, target_size = source.keys[row], self._sizes[target.table]
                found = target.first.get(key) if key and (is_likely or follows_guesses) else None
                if found is not None and found not in self.picked[target_size]:
                    self.picked[target_size].add(found)
                    new.append((target_size, found))
                    added[target_size] += 1
                    if not is_likely or (row_size, row) in guessed:
                        guessed.add(new[-1])
            if added[row_size] > self._rows:
                for taken_size, taken in new:
                    self.picked[taken_size].discard(taken)
                return self._take_needed(size, place, False) if follows_guesses else []
        return [one for one in new if one not in guessed]
