"""Searches a file for masked values, also inside what it has packed or encoded."""

from __future__ import annotations

import base64
import bz2
import gzip
import io
import lzma
import os
import re
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from typing import Any, Callable

from ..tables.parquet import Parquet
from ..tables.text_file import encoding_of
from .everyday import EVERYDAY_WORDS
from .masker import Masker
from .spelling import TOKEN, Found, Reading, readings

UNPACKERS: dict[bytes, Callable[[bytes], bytes]] = {
    b"\x1f\x8b": gzip.decompress,
    b"BZh": bz2.decompress,
    b"\xfd7zXZ": lzma.decompress,
    **dict.fromkeys([b"x\x01", b"x^", b"x\x9c", b"x\xda"], zlib.decompress),
}
DEEPEST = 4
BASE64 = re.compile(r"(?<=base64)\W{1,6}([A-Za-z0-9+/]{4,}=*)|([A-Za-z0-9+/]{200,}=*)")
PRINTABLE = re.compile(rb"(?:[\x20-\x7e]|[\xc0-\xff][\x80-\xbf]{0,3}){9,}")
# What code imports, the methods that it calls and their keywords. Its author did not choose these words.
LIBRARY_NAME = re.compile(r"(?m)^\s*(?:from [\w.]+ )?import [\w., ]+$|\.[a-z_]+\(|[(,]\s*[a-z_]+=")
PIECE, OVERLAP = 1 << 20, 1000
#: A computed number that equals a masked one is taken for chance, if any number does so more often than this.
CHANCE = 1e-7


class Search:
    """A lone word such as `Will` or `test` is often there for another reason. It counts only where it can have
    come from the user: if it is no everyday word and `own_text` has it, or if it stands in quotes with a capital.
    """

    def __init__(self, masker: Masker, own_text: str) -> None:
        self._masker = masker
        self._own_words = _words_in(own_text)
        self._library_words = _words_in(" ".join(LIBRARY_NAME.findall(own_text)))
        #: The names of the sample's columns and sheets.
        self.labels: set[str] = set()

    def in_file(self, path: str, origin: str) -> str | None:
        """The first value found, as it is spelled. A file's `origin` is `user`, `nbproof`, or `sample` for what
        was computed from masked tables."""
        with open(path, "rb") as file:
            data = file.read()
        found = (self.in_text(text, origin, is_binary) for text, is_binary in _texts_in(data))
        return next(filter(None, found), None)

    def in_text(self, text: str, origin: str, is_binary: bool = False) -> str | None:
        for start in range(0, len(text), PIECE):
            for reading in readings(text[max(0, start - OVERLAP) : start + PIECE + OVERLAP]):
                for found in self._masker.values.found_in(reading, only_long=is_binary):
                    if self._counts(reading, found, origin):
                        return reading.text[found.start : found.end][:80]
        return None

    def _counts(self, reading: Reading, found: Found, origin: str) -> bool:
        spelled = reading.text[found.start : found.end]
        if found.key.isdigit():
            spans_cells = bool(re.search(r"[,;|\t\n\"]|  ", spelled))
            is_rare = self._masker.values.chance_of_number(found.key) < CHANCE
            return origin != "sample" or (is_rare and not spans_cells)
        is_lone_word = spelled.isalpha() and spelled.isascii() and (spelled.istitle() or len(spelled) < 13)
        if not is_lone_word:
            return True
        is_everyday = found.key in EVERYDAY_WORDS
        if is_everyday and (origin == "sample" or spelled in self.labels):
            return False
        before, after = reading.text[found.start - 1 : found.start], reading.text[found.end : found.end + 1]
        is_quoted = before in ('"', "'") and after in (before, "\\") and not spelled.islower()
        is_users = (
            origin == "user" or found.key in self._own_words or len(found.key) > 8 and origin == "sample"
        )
        return is_quoted or (is_users and not is_everyday and found.key not in self._library_words)


def _words_in(text: str) -> set[str]:
    words = {word for reading in readings(text) for word in re.findall(r"[^\W\d_]+", reading.text)}
    return {part.casefold() for word in words for part in [word, *TOKEN.findall(word)]}


def is_text(path: str) -> bool:
    with open(path, "rb") as file:
        return _is_text(file.read(1 << 16))


def _is_text(data: bytes) -> bool:
    return b"\0" not in data or encoding_of(data) == "utf-16"


def _texts_in(data: bytes, depth: int = 0) -> Iterator[tuple[str, bool]]:
    """Each text in the bytes, and whether it lay among other data. There, short values turn up by chance."""
    try:
        parts = [*_unpacked(data)] if depth < DEEPEST else []
    except Exception:
        # It only started like that format.
        parts = []
    for part in parts:
        yield from _texts_in(part, depth + 1)
    if parts or not _is_text(data):
        # Without the zeros, UTF-16 and NumPy's strings can be read too.
        runs = PRINTABLE.findall(data.replace(b"\0", b""))
        yield b"\n\n\n\n".join(runs).decode("utf-8", "surrogateescape"), True
        return
    text = data.decode(encoding_of(data), "surrogateescape")
    yield BASE64.sub(" ", text), False
    for found in BASE64.finditer(text):
        encoded = (found[1] or found[2]).rstrip("=")
        yield encoded, True
        decoded = base64.b64decode(encoded[: len(encoded) - (len(encoded) % 4 == 1)] + "==")
        yield from ((part, True) for part, _ in _texts_in(decoded, depth + 1))


def _unpacked(data: bytes) -> Iterator[bytes]:
    for start, unpack in UNPACKERS.items():
        if data.startswith(start):
            yield unpack(data)
    if data.startswith(b"PK\3\4"):
        archive = zipfile.ZipFile(io.BytesIO(data))
        # A workbook's theme is the same in every file, and lists names of fonts and scripts.
        yield from (archive.read(name) for name in archive.namelist() if "/theme/" not in name)
    if data.startswith(b"PAR1"):
        yield from _parquet_parts(data)


def _parquet_parts(data: bytes) -> Iterator[bytes]:
    with tempfile.TemporaryDirectory(dir=".") as folder:
        path = os.path.join(folder, "searched.parquet")
        with open(path, "wb") as file:
            file.write(data)
        parquet = Parquet(path)
    columns = parquet.columns
    categories: list[Any] = [columns.ordered_categories(at) for at in range(len(columns.names))]
    yield from columns.metadata()
    yield "\n".join(map(repr, [columns.names, categories, *parquet.tables[0].rows()])).encode()
