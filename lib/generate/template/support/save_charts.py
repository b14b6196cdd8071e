import importlib
from pathlib import Path
from typing import Any

from .display import figure_library


def save_charts(name: str, value: Any, out: Path) -> bool:
    """Saves a chart of Plotly, Altair or Bokeh as HTML."""
    library, path = figure_library(value), out / f"{name}.html"
    if library == "plotly":
        value.write_html(path, include_plotlyjs="cdn")
    elif library == "altair":
        value.save(str(path))
    elif library == "bokeh":
        path.write_text(importlib.import_module("bokeh.embed").file_html(value, "cdn"), encoding="utf-8")
    return library in ("plotly", "altair", "bokeh")
