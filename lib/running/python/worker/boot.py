"""Makes the sources that nbproof sent importable as `_nbproof`, so that nothing is written to disk."""

from __future__ import annotations

import sys
from importlib.machinery import ModuleSpec
from types import ModuleType

PACKAGE = "_nbproof"


class SourceImporter:
    def __init__(self, sources: dict[str, str]) -> None:
        self.sources = {f"{PACKAGE}.{name}": source for name, source in sources.items()}

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        if not name.startswith(PACKAGE):
            return None
        return ModuleSpec(name, self, is_package=name not in self.sources)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        name = module.__name__
        exec(compile(self.sources.get(name, ""), f"<{name}>", "exec"), vars(module))


def boot(sources: dict[str, str], service: str, tag: str) -> None:
    sys.meta_path.insert(0, SourceImporter(sources))
    __import__(f"{PACKAGE}.serve", fromlist=["serve"]).serve(service, tag)
