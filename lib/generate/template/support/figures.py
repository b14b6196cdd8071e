"""Hands pyplot's figures to the code that drew them. It is also a matplotlib backend that opens no window."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager

import matplotlib
import matplotlib.pyplot as plt
from matplotlib.backends import backend_agg
from matplotlib.figure import Figure

FigureCanvas = backend_agg.FigureCanvasAgg
new_figure_manager = vars(backend_agg).get("new_figure_manager")  # matplotlib 2 asks a backend for this.
finished: list[Figure] = []


def show(*arguments: object, **options: object) -> None:
    """As in Jupyter, `plt.show()` ends the open figures, so that the next drawing starts afresh."""
    finished.extend(plt.figure(number) for number in plt.get_fignums())
    plt.close("all")


def take_figures() -> list[Figure]:
    """The figures that were drawn since the last call."""
    show()
    figures, finished[:] = finished[:], []
    return figures


def take_figure() -> Figure:
    return (take_figures() or [Figure()])[-1]


def start_afresh(backend: str) -> None:
    """Nothing is drawn on a figure that was open before."""
    take_figures()
    plt.switch_backend(backend)


@contextmanager
def without_windows() -> Iterator[None]:
    before = matplotlib.get_backend()
    start_afresh(f"module://{__name__}")
    try:
        yield
    finally:
        start_afresh(before)
