"""Tells the journal of the files that libraries open in native code, where Python's audit hook hears nothing."""

from __future__ import annotations

import contextlib
import functools
import glob
import itertools
import os
import re
from typing import Any, Callable

from ..import_hooks import after_import, wrap
from .audit import FileAudit
from .journal import Journal, files_at

POLARS = r"(csv|parquet|ipc|n?d?json|avro|excel|ods|lines|delta)\w*"
# By module, `Class.` and a pattern of functions, and what they do to the first path that they are given.
# `open` gives a handle, and takes a mode like Python's. `create` gives a handle that writes.
FUNCTIONS = {
    "pandas": {
        "read_(parquet|feather|orc|hdf)": "read",
        "DataFrame.to_(parquet|feather|orc)": "write",
        "DataFrame.to_hdf": "update",
    },
    "polars": {
        f"(read|scan)_{POLARS}": "read",
        f"DataFrame.write_{POLARS}": "write",
        f"LazyFrame.sink_{POLARS}": "write",
    },
    "pyarrow": {"memory_map": "open", "input_stream": "read", "output_stream": "create"},
    "pyarrow.parquet": {
        r"read_\w+": "read",
        "ParquetFile.__init__": "read",
        "ParquetDataset.__init__": "read",
        r"write_\w+": "write",
        "ParquetWriter.__init__": "create",
    },
    "pyarrow.csv": {"(read|open)_csv": "read", "write_csv": "write"},
    "pyarrow.json": {"(read|open)_json": "read"},
    "pyarrow.feather": {r"read_\w+": "read", "write_feather": "write"},
    "pyarrow.orc": {"read_table": "read", "write_table": "write"},
    "pyarrow.ipc": {"open_(file|stream)": "read", "new_(file|stream)": "create"},
    "pyarrow.dataset": {"dataset": "read", "write_dataset": "write"},
    "duckdb": {
        r"(read|from)_(csv|json|parquet)\w*": "read",
        r"DuckDBPyConnection.(read|from)_(csv|json|parquet)\w*": "read",
        "DuckDBPyRelation.(write|to)_(csv|parquet)": "write",
    },
    "scipy.io": {"mmread": "read"},
    "h5py": {"File.__init__": "open"},
    "tables": {"open_file": "open"},
    "netCDF4": {"Dataset.__init__": "open"},
    "xarray": {"(open|load)_(mf)?data(set|array)": "read", "Dataset.to_netcdf": "write"},
    "pyogrio": {r"read_\w+": "read", r"write_\w+": "update"},
    "fiona": {"open": "open"},
    "rasterio": {"open": "open"},
    "lightgbm": {"Booster.__init__": "read", "Dataset.__init__": "read", "Booster.save_model": "write"},
    "xgboost": {"Booster.load_model": "read", "DMatrix.__init__": "read", "Booster.save_model": "write"},
    "catboost": {"CatBoost.load_model": "read", "CatBoost.save_model": "write"},
    "torch": {"save": "write"},
    "safetensors.torch": {"load_file": "read", "save_file": "write"},
    "cv2": {"imread": "read", "imwrite": "write"},
    "soundfile": {"SoundFile.__init__": "open"},
}
NAMES_A_PATH = re.compile(r"path|file$|name$|where|source|dest|sink|_dir$|database|^fp?$")


def watch_native_libraries(audit: FileAudit) -> None:
    for name, functions in FUNCTIONS.items():
        after_import(name, functools.partial(_hook_functions, audit, functions))


def _hook_functions(audit: FileAudit, functions: dict[str, str], module: Any) -> None:
    begin, end = audit.handler(_begin), audit.handler(lambda _, ended: ended and ended())

    def call(how: str, original: Any, *arguments: Any, **options: Any) -> Any:
        ended = begin(how, arguments, options)
        try:
            return original(*arguments, **options)
        finally:
            end(ended)

    for pattern, how in functions.items():
        wrap_matching(module, pattern, functools.partial(call, how))


def wrap_matching(module: Any, pattern: str, around: Callable[..., Any]) -> None:
    """Passes over what this version of the library lacks, or does not let anyone change."""
    kind, _, names = pattern.rpartition(".")
    with contextlib.suppress(AttributeError, TypeError):
        owner = getattr(module, kind) if kind else module
        for name in filter(re.compile(names).fullmatch, dir(owner)):
            wrap(owner, name, around)


def _begin(journal: Journal, how: str, arguments: tuple[Any, ...], options: dict[str, Any]) -> Any:
    """Announces a call. Gives what to call when it has returned, if anything."""
    given = [*arguments, *(value for name, value in options.items() if NAMES_A_PATH.search(name))]
    at = next(at for at, value in enumerate(given) if _paths_in(value))
    paths = _paths_in(given[at])
    mode = str(options.get("mode", next(iter(arguments[at + 1 :]), "") if how == "open" else ""))
    is_handle = how in ("open", "create")
    if mode.startswith(("a", "r+")):
        how = "update"
    elif how == "open":
        how = "write" if mode.startswith(("w", "x")) else "read"
    if how == "read":
        for path in paths:
            note_read(journal, path)
        return None
    return begin_write(journal, "update" if how == "update" else "write", paths[0], is_handle)


def _paths_in(value: Any) -> list[str]:
    items = value if type(value) in (list, tuple) else [value]
    paths = itertools.takewhile(lambda item: isinstance(item, (str, os.PathLike)), items)
    return [os.path.expanduser(os.fsdecode(path)) for path in paths]


def note_read(journal: Journal, pattern: str) -> None:
    """The library may be given a file, a folder, a pattern or a URL."""
    if "://" in pattern:
        journal.consult("url", pattern.partition("://")[0])
        return
    for folder in filter(None, map(journal.scope.locate, _folders_searched(pattern))):
        journal.consult("names", folder)
    for match in [pattern] if os.path.exists(pattern) else glob.glob(pattern, recursive=True) or [pattern]:
        path = journal.resolve_read(match)
        for file in files_at(path) or [path] if path else ():
            journal.read(file)


def _folders_searched(pattern: str) -> list[str]:
    if os.path.exists(pattern):
        return [folder for folder, _, _ in os.walk(pattern)]
    if not glob.has_magic(pattern):
        return []
    above, name = os.path.split(pattern)
    if "**" in name:
        above = os.path.join(above, "**")
    matches = glob.glob(os.path.join(above, ""), recursive=True) if glob.has_magic(above) else [above or "."]
    return [*(_folders_searched(above) if glob.has_magic(above) and "**" not in name else []), *matches]


def begin_write(journal: Journal, how: str, given: str, is_handle: bool = False) -> Callable[[], None] | None:
    """The path may be a folder, as for a partitioned table, and a library may put other files beside it."""
    path = None if "://" in given else journal.scope.resolve(given)
    if path is None:
        return None
    files = files_at(path) if os.path.isdir(path) else [path]
    folders = {folder for folder, _, _ in os.walk(path)}
    for file in files:
        journal.change("update" if folders else how, file)
    if is_handle:
        return None
    window = journal.open_window()

    def ended() -> None:
        journal.close_window(window)
        for file in files:
            journal.let_go(file)
        journal.claim(path, folders)

    return ended
