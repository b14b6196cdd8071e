"""Which reader a file's name calls for."""

from __future__ import annotations

import re
from typing import Callable

from .delimited import Delimited
from .json_lines import JsonLines
from .parquet import Parquet
from .table import TableFile
from .workbook import Workbook

PACKED = r"(\.(gz|bz2|xz))?$"
FORMATS: dict[str, Callable[[str, str], TableFile]] = {
    rf"\.(csv|tsv|tab|psv){PACKED}": Delimited,
    rf"\.(jsonl|ndjson){PACKED}": JsonLines,
    r"\.(parquet|pq)$": Parquet,
    r"\.xls[xm]$": Workbook,
}


def open_tables(path: str, name: str) -> TableFile | None:
    """The file at `path`, in the format that its `name` says. None if that is not one of tables."""
    reader = next((FORMATS[ending] for ending in FORMATS if re.search(ending, name.lower())), None)
    return reader(path, name.lower()) if reader else None
