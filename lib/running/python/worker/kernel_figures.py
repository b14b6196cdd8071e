"""A matplotlib backend that shows figures in the cell, for an interpreter without IPython."""

from __future__ import annotations

import importlib
import io
from typing import Any

from .frontend import Frontend, describe_error

_matplotlib: Any = importlib.import_module("matplotlib")
_open_figures: Any = importlib.import_module("matplotlib._pylab_helpers").Gcf
_frontend = Frontend()

FigureCanvas = importlib.import_module("matplotlib.backends.backend_agg").FigureCanvasAgg


def use(frontend: Frontend) -> None:
    global _frontend
    _frontend = frontend
    # Anything but a string means that the user has chosen no backend.
    if not isinstance(dict.get(_matplotlib.rcParams, "backend"), str):
        _matplotlib.rcParams["backend"] = f"module://{__name__}"


def show(*_: object, **__: object) -> None:
    try:
        for manager in _open_figures.get_all_fig_managers():
            figure, png = manager.canvas.figure, io.BytesIO()
            figure.savefig(png, format="png", bbox_inches="tight")
            _frontend.display({"image/png": png.getvalue(), "text/plain": repr(figure)}, raw=True)
    finally:
        _open_figures.destroy_all()


def show_quietly() -> None:
    """At the end of a cell, where a figure that cannot be drawn is shown as an error and stops nothing."""
    try:
        if dict.get(_matplotlib.rcParams, "backend") == f"module://{__name__}":
            show()
    except Exception as error:
        _frontend.error(describe_error(error))
