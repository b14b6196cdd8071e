"""Makes `show()` hand a figure to `display`, as in Jupyter, so that no window opens and nothing waits."""

from __future__ import annotations

import importlib
from typing import Any

from .display import display, has_front_end


def show_inline(*libraries: str) -> None:
    if has_front_end():
        return
    if "matplotlib" in libraries:
        importlib.import_module("matplotlib").use(f"module://{__package__}.inline_backend")
    if "plotly" in libraries:
        vars(importlib.import_module("plotly.io"))["show"] = show_chart
    if "altair" in libraries:
        importlib.import_module("altair").TopLevelMixin.show = show_chart
    if "bokeh" in libraries:
        bokeh = importlib.import_module("bokeh.io")
        bokeh.install_notebook_hook("jupyter", do_nothing, show_chart, do_nothing, overwrite=True)
        bokeh.output_notebook()


def show_chart(chart: object, *arguments: Any, **options: Any) -> None:
    display(chart)


def do_nothing(*arguments: Any, **options: Any) -> None:
    pass
