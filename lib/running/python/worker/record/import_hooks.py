"""Acts when the user's code imports a library, so that the worker never imports one itself."""

from __future__ import annotations

import functools
import gc
import re
import sys
from collections.abc import Mapping
from importlib.machinery import ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType, SimpleNamespace
from typing import Any, Callable

from ..values.objects import is_library_path

Hook = Callable[[Any], object]

# Loading these makes many objects and no garbage, and the collector's passes take an eighth of the time.
LARGE_LIBRARIES = re.compile(
    r"(IPython|numpy|pandas|matplotlib|scipy|sklearn|seaborn|statsmodels|polars|plotly|altair|sympy|torch)(\.|$)"
)


class _Finder:
    def __init__(self) -> None:
        self.hooks: dict[str, list[Hook]] = {}

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        pauses_collector = gc.isenabled() and bool(LARGE_LIBRARIES.match(name))
        if name not in self.hooks and not pauses_collector:
            return None
        others = (finder for finder in sys.meta_path if finder is not self and hasattr(finder, "find_spec"))
        spec = next(filter(None, (finder.find_spec(name, path, target) for finder in others)), None)
        loader: Any = spec and spec.loader
        if isinstance(loader, SourceFileLoader):

            def load_then_hook(module: Any) -> None:
                if pauses_collector:
                    gc.disable()
                try:
                    SourceFileLoader.exec_module(loader, module)
                finally:
                    if pauses_collector:
                        gc.enable()
                for hook in self.hooks.pop(name, []):
                    _apply(hook, sys.modules.get(name, module))

            vars(loader)["exec_module"] = load_then_hook
        return spec


_handlers: dict[str, list[Callable[..., object]]] = {}
_finder = _Finder()
sys.meta_path.insert(0, _finder)


def after_import(name: str, hook: Hook) -> None:
    if sys.modules.get(name):
        _apply(hook, sys.modules[name])
    else:
        _finder.hooks.setdefault(name, []).append(hook)


def _apply(hook: Hook, module: Any) -> None:
    # A user's own module may have a library's name, and none of its functions.
    if is_library_path(module.__file__) or "." in module.__name__:
        hook(module)


def wrap(owner: Any, name: str, around: Callable[..., Any]) -> None:
    """Replaces a function or method with `around(original, *arguments)`."""
    original = getattr(owner, name)

    @functools.wraps(original)
    def wrapper(*arguments: Any, **options: Any) -> Any:
        return around(original, *arguments, **options)

    if isinstance(owner, ModuleType):
        # Pickle finds a function by these.
        wrapper.__module__, wrapper.__qualname__ = owner.__name__, name
    setattr(owner, name, wrapper)


def wrap_methods(kind: type, arounds: Mapping[str, Callable[..., Any]]) -> None:
    """Wraps those that the class itself defines. A native class refuses `setattr`, and a subclass would show."""
    members = gc.get_referents(vars(kind))[0]
    holder = SimpleNamespace(**members)
    for name in filter(lambda name: callable(members.get(name)), arounds):
        wrap(holder, name, arounds[name])
        members[name] = getattr(holder, name)
    # Python remembers where it last found each method.
    getattr(sys, "_clear_internal_caches", sys._clear_type_cache)()


class BuiltinWrapper:
    """Passes a built-in function's result through `change(result, caller)`.

    Unlike a `def`, it never becomes a method, and it pickles as the original.
    """

    def __init__(self, original: Any, change: Callable[[Any, Any], Any], module: str | None = None) -> None:
        self.__wrapped__, self._change = original, change
        self.__name__ = self.__qualname__ = original.__name__
        self.__module__, self.__doc__ = module or original.__module__, original.__doc__

    def __call__(self, *arguments: Any, **options: Any) -> Any:
        return self._change(self.__wrapped__(*arguments, **options), sys._getframe(1))

    def __reduce__(self) -> str:
        return str(self.__name__)

    def __repr__(self) -> str:
        return repr(self.__wrapped__)


def listen(handlers: dict[str, Callable[..., object]]) -> None:
    """Calls each handler with the arguments of its audit event."""
    if not _handlers:
        # One plain function, since Python calls it for every event.
        sys.addaudithook(_dispatch)
    for event, handler in handlers.items():
        _handlers.setdefault(event, []).append(handler)


def _dispatch(event: str, arguments: tuple[Any, ...]) -> None:
    if event in _handlers:
        for handler in _handlers[event]:
            handler(*arguments)


def compile_project_from_source(
    on_source: Callable[[str], None] = lambda _: None, on_module: Callable[[str, str], None] = lambda *_: None
) -> None:
    """A `.pyc` is trusted by size and second, so it can survive an edit. The project's are neither read nor written."""

    def get_code(original: Callable[..., CodeType], loader: SourceFileLoader, name: str) -> CodeType:
        if is_library_path(loader.path):
            return original(loader, name)
        source = loader.get_data(loader.path)
        on_module(name, loader.path)
        on_source(source.decode("utf-8", "replace"))
        return loader.source_to_code(source, loader.path)

    wrap(SourceFileLoader, "get_code", get_code)
