"""Makes libraries behave alike in a notebook and a script, and hands what they would show to the recorder."""

from __future__ import annotations

import builtins
import re
import sys
from typing import Any, Callable

from ..values.media import RawDisplay
from .callers import caller_of
from .import_hooks import after_import, wrap

Show = Callable[..., None]


def intercept_showing(show: Show) -> None:
    """Plotly's and Bokeh's `show()` would open a browser, and the first would then wait for it."""

    def display(
        *values: object, raw: bool = False, display_id: object = None, **_: object
    ) -> DisplayHandle | None:
        # A library publishes scripts and styles of its own in raw form. Those are no results.
        if not raw or _is_called_by_user():
            for value in values:
                show(RawDisplay(value) if raw else value)
        return DisplayHandle(display) if display_id else None

    def publish_display_data(data: object, *_: object, **__: object) -> None:
        if _is_called_by_user():
            show(RawDisplay(data))

    def take_first(_: object, value: object, *__: object, **___: object) -> None:
        show(value)

    def hook_altair(altair: Any) -> None:
        for method in ("show", "display"):
            wrap(altair.TopLevelMixin, method, take_first)

    def replace_display(module: Any) -> None:
        for replacement in (display, publish_display_data):
            if replacement.__name__ in vars(module):
                setattr(module, replacement.__name__, replacement)

    vars(builtins)["display"] = display
    for module in ("IPython.core.display_functions", "IPython.core.display", "IPython.display"):
        after_import(module, replace_display)
    after_import("plotly.io._renderers", lambda renderers: wrap(renderers, "show", take_first))
    after_import("bokeh.io.showing", lambda showing: wrap(showing, "show", take_first))
    after_import("altair", hook_altair)


def _is_called_by_user() -> bool:
    """Also by way of IPython's `display_html` and the like."""
    frame: Any = sys._getframe(2)
    while frame and str(frame.f_globals.get("__name__")).startswith("IPython."):
        frame = frame.f_back
    return caller_of(frame).kind == "user"


class DisplayHandle:
    def __init__(self, display: Callable[..., object]) -> None:
        self.display = self.update = display


def pin_pandas_printing() -> None:
    """In a script, pandas fits a frame to the terminal; in Jupyter it shows 20 columns."""
    after_import("pandas", lambda pandas: pandas.set_option("display.max_columns", 20))


def seed_generators(seed: int) -> None:
    import random

    random.seed(seed)
    after_import("numpy.random", lambda generators: generators.seed(seed))


def quieten_shell(shell: Any) -> None:
    """No window, no timings among the printed lines, and `!` lines on a pipe, as a script would run them."""
    if not hasattr(shell, "magics_manager"):
        return
    shell.system = shell.system_raw
    shell.enable_matplotlib = lambda gui=None: (None, "agg")
    after_import("IPython.core.magics.execution", lambda magics: setattr(magics, "print", _print_errors_only))


def stop_tidying(shell: Any) -> None:
    """Keeps a script as Python reads it."""
    getattr(shell, "input_transformers_cleanup", []).clear()


def tidies_blank_lines(shell: Any, source: str) -> bool:
    """Whether IPython will empty lines of `source` that hold only spaces."""
    tidiers = getattr(shell, "input_transformers_cleanup", [])
    lines = ["a\n", " \n", "b\n"]
    return bool(re.search(r"(?m)^[ \t]+$", source)) and any(tidy(lines) != lines for tidy in tidiers)


def _print_errors_only(*values: object, **options: Any) -> None:
    if options.get("file") is sys.stderr:
        print(*values, **options)
