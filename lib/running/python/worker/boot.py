"""Makes the sources that nbproof sent importable as `_nbproof`, so that nothing is installed."""

from __future__ import annotations

import marshal
import os
import sys
from importlib.machinery import ModuleSpec
from types import CodeType, ModuleType

PACKAGE = "_nbproof"


class SourceImporter:
    def __init__(self, sources: dict[str, str], compiled: dict[str, CodeType] | None = None) -> None:
        self.sources = {f"{PACKAGE}.{name}": source for name, source in sources.items()}
        self.compiled = compiled or {}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(PACKAGE):
            return None
        return ModuleSpec(name, self, is_package=name not in self.sources)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        exec(self.code_of(module.__name__), vars(module))

    def code_of(self, name: str) -> CodeType:
        return self.compiled.get(name) or compile(self.sources.get(name, ""), f"<{name}>", "exec")


def cached_importer(sources: dict[str, str], path: str) -> SourceImporter:
    """Compiling takes most of a worker's start, so the code is kept at `path`, beside the sources that it is of."""
    try:
        with open(path, "rb") as file:
            kept_sources, compiled = marshal.loads(file.read())
        if kept_sources == sources:
            return SourceImporter(sources, compiled)
    except (OSError, EOFError, ValueError, TypeError):
        pass
    importer = SourceImporter(sources)
    importer.compiled = {name: importer.code_of(name) for name in importer.sources}
    try:
        os.makedirs(os.path.dirname(path), exist_ok=True)
        with open(f"{path}.{os.getpid()}", "wb") as part:
            marshal.dump((sources, importer.compiled), part)
        os.replace(part.name, path)
    except OSError:
        pass  # Where the cache is read-only, each worker compiles.
    return importer


def boot(sources: dict[str, str], service: str, tag: str, cache: str | None) -> None:
    name = f"{service}.{sys.implementation.cache_tag}-{sys.hexversion:x}-{sys.flags.optimize}"
    importer = cached_importer(sources, os.path.join(cache, name)) if cache else SourceImporter(sources)
    sys.meta_path.insert(0, importer)
    __import__(f"{PACKAGE}.serve", fromlist=["serve"]).serve(service, tag)
