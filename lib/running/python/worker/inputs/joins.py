"""Finds the columns by which tables refer to each other, or to themselves. No step compares all pairs of tables."""

from __future__ import annotations

import collections
import functools
import itertools
import os
import re
import sys
from collections.abc import Collection, Iterable
from typing import NamedTuple

from .masks.masker import text_of
from .masks.spelling import Reading
from .tables.table import NUMBER, Table

MOST_CATEGORIES = 30
LONGEST_KEY = 100
#: How many of a column's values are looked up in another.
PROBED = 200
#: Small numbers lie among the ids of every table, so only a few tables are tried for them.
MOST_GUESSED = 4
#: Two names within so many words of each other in the code may be the two sides of a join.
NEAR = 6
PLAIN_IDS = ("id", "")


def key_of(cell: object) -> str:
    """The same for a value in any format and encoding."""
    text = text_of(cell)
    return (text if text.isascii() else Reading(text, False).text).lower()


@functools.lru_cache(maxsize=4096)
def _key_of_text(text: str) -> str:
    return sys.intern(key_of(text))


class Column:
    """One that may hold categories, or keys."""

    def __init__(self, table: Table, at: int, keys: list[str]) -> None:
        self.table, self.at, self.keys = table, at, keys
        self.name = table.names[at].lower()
        #: The first row with each value.
        self.first = dict(zip(reversed(keys), range(len(keys) - 1, -1, -1)))
        self.filled = len(keys) - keys.count("")
        self.is_unique = len(self.first) > 0.9 * self.filled
        self.probes = [*itertools.islice(filter(None, self.first), PROBED)]
        self.is_numeric = all(map(NUMBER.fullmatch, self.probes[:5]))

    def lies_in(self, keys: Collection[str]) -> bool:
        return 2 * sum(key in keys for key in self.probes) > len(self.probes)


class Link(NamedTuple):
    """Code may look the values of `source` up in `target`."""

    source: Column
    target: Column
    #: Not so if the source fits another column better, or only has small numbers, as any ids do.
    is_likely: bool


def columns_of(table: Table, is_alone: bool) -> tuple[int, list[Column]]:
    """The number of rows, and the columns that bear on the choice of rows. Only those are held in memory."""
    heads = [{key_of(row[at]) for row in table.head if at < len(row)} for at in range(len(table.names))]
    # A table's ids and the column that refers to them have values of one form.
    forms = [{_form_of(key) for key in sorted(keys - {""})[:20]} for keys in heads]
    uses = collections.Counter(form for some in forms for form in some)

    def matters(at: int) -> bool:
        keys = heads[at]
        may_be_key = not any(len(key) > LONGEST_KEY or re.fullmatch(r"-?\d+\.\d+", key) for key in keys)
        has_partner = not is_alone or not forms[at] or any(uses[form] > 1 for form in forms[at])
        return (may_be_key and has_partner) or len(keys) <= MOST_CATEGORIES

    kept: dict[int, list[str]] = {at: [] for at in range(len(table.names)) if matters(at)}
    size = 0
    for row in table.rows():
        size += 1
        for at, keys in kept.items():
            cell = row[at] if at < len(row) else None
            keys.append(_key_of_text(cell) if type(cell) is str else sys.intern(key_of(cell)))
    return size, [Column(table, at, keys) for at, keys in kept.items()]


def _form_of(key: str) -> str:
    return "0" if key.isdigit() else re.sub(r"[^\W_]+", "a", key)


class Joins:
    def __init__(self, columns: list[Column], file_names: dict[Table, str], code: str) -> None:
        self._columns = [column for column in columns if column.probes]
        self._nouns = {table: _noun(table.sheet or name) for table, name in file_names.items()}
        self._named: dict[str, list[Column]] = collections.defaultdict(list)
        for column in sorted(self._columns, key=lambda one: (not one.is_unique, -len(one.first))):
            self._named[column.name].append(column)
        words = re.findall(r"\w+", code.lower())
        by_word = {word: name for name in self._named for word in re.findall(r"\w+", name)[:1]}
        by_word.update((name, name) for name in self._named)
        self._near: dict[str, set[str]] = collections.defaultdict(set)
        for at, word in enumerate(words):
            if word in by_word:
                nearby = words[max(0, at - NEAR) : at + NEAR]
                self._near[by_word[word]].update(by_word[other] for other in nearby if other in by_word)

    def links(self) -> list[Link]:
        pairs: dict[tuple[Column, Column], None] = {}
        # Columns of one name meet in the one that has the most values.
        for hub, *others in self._named.values():
            for other in others:
                if other.table is not hub.table:
                    pairs.update({(other, hub): None, (hub, other): None})
        unique = [column for columns in self._named.values() for column in columns if column.is_unique]
        by_table: dict[Table, list[Column]] = collections.defaultdict(list)
        by_noun: dict[str, list[Column]] = collections.defaultdict(list)
        holders: dict[str, list[Column]] = {key: [] for column in self._columns for key in column.probes}
        for column in unique:
            by_table[column.table].append(column)
            by_noun[self._nouns[column.table]].append(column)
            for key in filter(holders.__contains__, column.first):
                if len(holders[key]) < MOST_GUESSED:
                    holders[key].append(column)
        for column in self._columns:
            votes = collections.Counter(holder for key in column.probes for holder in holders[key])
            near = (self._named[name][0] for name in sorted(self._near[column.name]))
            candidates = [
                *by_table[column.table],
                *by_noun[_noun(column.name)][:MOST_GUESSED],
                *near,
                *(holder for holder, _ in votes.most_common(MOST_GUESSED)),
            ]
            pairs.update(((column, other), None) for other in candidates if other.is_unique)
        targets: dict[Column, list[Column]] = collections.defaultdict(list)
        for source, target in pairs:
            # Of two unique columns in one table, such as `event` and `after`, the first is the key.
            is_key = source.table is target.table and source.is_unique and source.at <= target.at
            if source is not target and not is_key and source.lies_in(target.first):
                targets[source].append(target)
        likely = {source: self._likely_targets(source, some) for source, some in targets.items()}
        # An `id` that other columns refer to is its own table's, and another table's `id` means something else.
        own_ids = {one for source, some in likely.items() for one in some if one.name != source.name}
        return [
            Link(source, target, target in likely[source] and not _are_two_ids(source, target, own_ids))
            for source, some in targets.items()
            for target in some
        ]

    def joined_to(self, masked: Iterable[Column]) -> set[Column]:
        """These columns, and all that hold the same keys. Both sides of a join need the same stand-ins."""
        joined = set(masked)
        waiting = [column for column in self._columns if column in joined]
        while waiting:
            group = [column for column in waiting if column.name == waiting[0].name]
            waiting = [column for column in waiting if column.name != group[0].name]
            one, keys = group[0], {key for column in group for key in column.first}
            has_unique = any(column.is_unique for column in group)
            for other in self._columns:
                may_join = other not in joined and (has_unique or other.is_unique)
                is_named = may_join and (self._may_refer(one, other) or self._may_refer(other, one))
                if is_named and (other.lies_in(keys) or one.lies_in(other.first)):
                    joined.add(other)
                    waiting.append(other)
        return joined

    def _may_refer(self, source: Column, target: Column) -> bool:
        """Any small numbers lie among a table's ids, so for numbers the names must say so too, or their range."""
        suffix = "id" if target.name in PLAIN_IDS else f"_{target.name}"
        fills_it = not source.is_unique and len(source.first) * 2 > len(target.first) > MOST_CATEGORIES
        return (
            not source.is_numeric
            or f"_{source.name}".endswith(suffix)
            or _noun(source.name) == self._nouns[target.table]
            # Code names a table's id beside any of its own columns.
            or (source.table is not target.table and (target.name in self._near[source.name] or fills_it))
        )

    def _likely_targets(self, source: Column, targets: list[Column]) -> list[Column]:
        """`order_id` refers to the `id` of `orders`. Without such a name, it refers to the ids that it fills best."""
        # A parent does not refer to its children.
        targets = [one for one in targets if one.is_unique or not source.is_unique]
        if not source.is_numeric:
            return targets
        noun = _noun(source.name)
        named = [one for one in targets if one.name == source.name or noun == self._nouns[one.table]]
        if named or source.name in PLAIN_IDS:
            return named
        hinted = [one for one in targets if self._may_refer(source, one)]
        ranked = sorted(
            hinted,
            key=lambda one: (-sum(key in one.first for key in source.probes), len(one.first)),
        )
        return ranked[:1]


def _are_two_ids(source: Column, target: Column, own_ids: set[Column]) -> bool:
    return source.name == target.name and source.name in PLAIN_IDS and bool({source, target} & own_ids)


def _noun(name: str) -> str:
    """`data/orders.csv`, `order_id` and `OrderID` are all about an `order`."""
    stem = os.path.basename(name).lower().partition(".")[0]
    return re.sub(r"[ _]?id$|(?<=ss)es$|(?<!s)s$", "", re.sub("ies$", "y", stem))
