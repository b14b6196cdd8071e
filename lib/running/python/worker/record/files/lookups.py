"""Tells the journal what a run learns of files without reading them: listings, stats, and where modules are."""

from __future__ import annotations

import contextlib
import functools
import glob
import os
import pathlib
import sys
from importlib.machinery import ExtensionFileLoader
from typing import Any

from ...values.objects import STANDARD_LIBRARY
from ..callers import above_hooks, caller_of
from ..import_hooks import BuiltinWrapper, listen, wrap
from .audit import FileAudit
from .journal import Journal

# These use a stat only to learn what kind of thing is there, if any.
ASKS_ONLY_THE_KIND = {
    *("exists", "lexists", "isfile", "isdir", "islink", "ismount", "is_file", "is_dir", "is_symlink"),
    *("realpath", "resolve", "samefile", "_samefile", "select_exists"),
}
# These list a folder to find modules and packages in it.
IMPORT_SYSTEM = {
    "importlib",
    "_frozen_importlib_external",
    "importlib_metadata",
    "pkg_resources",
    "zipimport",
}
# These check whether a module's source has changed, which its read tells better.
READS_SOURCE = {"linecache", "inspect"}
# `os.scandir` also gives sizes and times, in native code. These pass on only the names.
GIVES_ONLY_NAMES = {
    "walk",
    "_walk",
    "glob",
    "rglob",
    "_iterdir",
    "iterdir",
    "_select_from",
    "select_wildcard",
}
# On Windows they do not go through `os.stat`.
NATIVE_PROBES = ("exists", "lexists", "isfile", "isdir", "islink")


def watch_lookups(audit: FileAudit) -> None:
    ask = audit.handler(_ask)
    for name in ("stat", "lstat", "access", "readlink"):
        _watch_function(os, name, functools.partial(ask, "stat" if "stat" in name else "exists"))
    for name in NATIVE_PROBES:
        if not hasattr(getattr(os.path, name), "__code__"):
            _watch_function(os.path, name, functools.partial(ask, "exists"))
    listing = audit.handler(_list)
    listen({f"os.{name}": functools.partial(listing, name) for name in ("listdir", "scandir")})

    consult = audit.handler(Journal.consult)
    sys.meta_path.insert(0, _ModuleWatch(consult))

    def load_native(original: Any, loader: Any, spec: Any) -> Any:
        if not spec.origin.startswith(STANDARD_LIBRARY) or "-packages" in spec.origin:
            consult("native", spec.name.partition(".")[0])
        return original(loader, spec)

    def open_library(*_: object) -> None:
        caller = caller_of(above_hooks(sys._getframe()))
        # `ctypes` opens Python itself as it is imported.
        if caller.package and not caller.modules & IMPORT_SYSTEM:
            consult("native", caller.package)

    wrap(ExtensionFileLoader, "create_module", load_native)
    listen({"ctypes.dlopen": open_library})


class _ModuleWatch:
    def __init__(self, consult: Any) -> None:
        self._consult = consult

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        self._consult("module", name)


class _Probe(BuiltinWrapper):
    """Announces the path before the call, since a call that fails has learned something too."""

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        if options.get("dir_fd") is None:
            self._change(arguments[0] if arguments else options.get("path"), sys._getframe(1))
        return self.__wrapped__(*arguments, **options)


def _watch_function(module: Any, name: str, announce: Any) -> None:
    original = getattr(module, name)
    probe = _Probe(original, announce, module=module.__name__)
    setattr(module, name, probe)
    for able in (os.supports_fd, os.supports_dir_fd, os.supports_follow_symlinks, os.supports_effective_ids):
        if original in able:
            able.add(probe)
    # Some versions of Python keep these functions in a class.
    for holder in (getattr(pathlib, "_NormalAccessor", None), getattr(glob, "_StringGlobber", None)):
        with contextlib.suppress(AttributeError):
            if getattr(holder, name) is original:
                setattr(holder, name, probe)


def _ask(journal: Journal, how: str, given: Any, frame: Any) -> None:
    path = None if isinstance(given, int) else journal.scope.locate(given)
    if path is None:
        return
    caller = caller_of(frame)
    if caller.kind == "nbproof" or caller.modules & (IMPORT_SYSTEM | READS_SOURCE):
        return
    if "getsize" in caller.through:
        how = "size"
    journal.consult("exists" if caller.through & ASKS_ONLY_THE_KIND else how, path)
    if caller.kind == "user" and not os.path.lexists(path):
        journal.consult("absent", os.path.realpath(path))


def _list(journal: Journal, function: str, given: Any) -> None:
    caller = caller_of(above_hooks(sys._getframe()))
    if isinstance(given, int):
        if "shutil" not in caller.modules:
            journal.consult("unseen", "a folder that it listed by its descriptor")
        return
    path = journal.scope.locate("." if given is None else given)
    if path is None or caller.kind == "nbproof":
        return
    if caller.modules & IMPORT_SYSTEM:
        journal.consult("modules", path)
    else:
        gives_stats = function == "scandir" and not caller.through & GIVES_ONLY_NAMES
        journal.consult("entries" if gives_stats else "names", path)
