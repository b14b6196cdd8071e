"""A text file, perhaps compressed, that can be written again in the same encoding."""

from __future__ import annotations

import bz2
import codecs
import gzip
import io
import lzma
from collections.abc import Iterator
from typing import Any

PACKERS: dict[str, Any] = {"gz": gzip, "bz2": bz2, "xz": lzma}
MARKS = {codecs.BOM_UTF8: "utf-8-sig", codecs.BOM_UTF16_LE: "utf-16", codecs.BOM_UTF16_BE: "utf-16"}


def encoding_of(start: bytes) -> str:
    """Bytes that are no UTF-8 pass through as surrogates, so a file in an older encoding keeps it."""
    return next((name for mark, name in MARKS.items() if start.startswith(mark)), "utf-8")


class TextFile:
    def __init__(self, path: str, name: str) -> None:
        self._path, self._packer = path, PACKERS.get(name.rpartition(".")[2], io)
        with self._packer.open(path, "rb") as file:
            self._encoding = encoding_of(file.read(3))

    def lines(self) -> Iterator[str]:
        with self._open(self._path, "rt") as file:
            yield from file

    def create(self, target: str) -> Any:
        return self._open(target, "wt")

    def _open(self, path: str, mode: str) -> Any:
        return self._packer.open(path, mode, encoding=self._encoding, errors="surrogateescape", newline="")
