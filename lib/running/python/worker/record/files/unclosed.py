"""Completes the files that the code left open."""

from __future__ import annotations

import contextlib
import gc
import io
import itertools
import sys
from collections.abc import Iterable
from typing import Any

WHOLE_WHEN_CLOSED = {
    "gzip": "GzipFile",
    "bz2": "BZ2File",
    "lzma": "LZMAFile",
    "zipfile": "ZipFile",
    "sqlite3": "Connection",
    "duckdb": "DuckDBPyConnection",
    "h5py": "File",
    "netCDF4": "Dataset",
    "pandas": "HDFStore",
}


def finish_open_files(variables: Iterable[object]) -> None:
    """A kernel's end would complete a file that a cell never closed. Each layer writes to the next."""
    closed = [getattr(sys.modules.get(module), name, None) for module, name in WHOLE_WHEN_CLOSED.items()]
    layers: dict[Any, tuple[int, str]] = {
        io.TextIOWrapper: (0, "flush"),
        **dict.fromkeys(closed, (1, "close")),
        **dict.fromkeys([io.BufferedWriter, io.BufferedRandom], (2, "flush")),
    }
    by_id = {id(kind): layer for kind, layer in layers.items()}
    # The collector does not track every object of native code.
    objects = itertools.chain(gc.get_objects(), variables)
    found = [(by_id[id(type(one))], one) for one in objects if id(type(one)) in by_id]
    for (_, method), one in sorted(found, key=lambda pair: pair[0]):
        with contextlib.suppress(Exception):
            getattr(one, method)()
