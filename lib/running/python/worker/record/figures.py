"""Renders each matplotlib figure when it is shown or closed, the same way in a notebook and in a script."""

from __future__ import annotations

import contextlib
import copy
import io
import os
import sys
import warnings
import weakref
from typing import Any, Callable

from .import_hooks import after_import, wrap
from .outputs import Describer

DPI = 72


class Figures:
    def __init__(
        self,
        on_figure: Callable[[bytes | None, Any], None],
        is_recording: Callable[[], bool],
        describer: Describer,
    ) -> None:
        """`on_figure` gets a PNG and the tree of what it plots, or else None and the tree of the error in drawing it."""
        self._on_figure, self._is_recording, self._describer = on_figure, is_recording, describer
        self._saved: dict[tuple[int, int, int], Any] = {}
        self._last: weakref.WeakKeyDictionary[Any, bytes | None] = weakref.WeakKeyDictionary()
        #: What the pages so far plot, by the identity of each open `PdfPages`.
        self._pages: dict[int, list[Any]] = {}
        self._pyplot_close: Any = None
        #: The code closes its own figures, and may have a backend of its own.
        self.only_observes = False
        self._is_showing = False
        after_import("matplotlib.pyplot", self._hook_pyplot)
        after_import("matplotlib.figure", lambda module: wrap(module.Figure, "savefig", self._save))
        after_import(
            "matplotlib.backends.backend_pdf", lambda pdf: wrap(pdf.PdfPages, "close", self._close_pdf)
        )

    def record(self, figure: Any) -> None:
        is_empty = not (figure.axes or figure.lines or figure.texts or figure.images)
        if is_empty or self._is_showing or not self._is_recording():
            return
        picture, error = _render(figure)
        if figure not in self._last or self._last[figure] != picture:
            self._last[figure] = picture
            described = self._describer.undrawn(error) if error else self._describer.plotted(figure)[0]
            self._on_figure(picture, _tree_of(described))

    def saved_plot(self, path: str) -> Any:
        """The tree of what a file plots, if `savefig` was the last to write it."""
        with contextlib.suppress(OSError):
            return self._saved.get(_version_of(path))

    def flush(self) -> bool:
        """Records and closes the open figures, as the inline backend does. Says whether there were any."""
        figures = _open_figures()
        for figure in figures:
            self.record(figure)
            self._pyplot_close(figure)
        return bool(figures)

    def _hook_pyplot(self, pyplot: Any) -> None:
        self._pyplot_close = pyplot.close
        wrap(pyplot, "show", self._show)
        wrap(pyplot, "pause", lambda pause, *_, **__: pause(1e-6) if self.only_observes else None)
        wrap(pyplot, "close", self._close)
        wrap(pyplot, "switch_backend", self._switch_backend)
        wrap(pyplot.Figure, "show", lambda *_, **__: None)

    def _save(self, save: Any, figure: Any, fname: Any, *arguments: Any, **options: Any) -> None:
        save(figure, fname, *arguments, **options)
        if isinstance(fname, (str, os.PathLike)) and os.path.isfile(fname):
            self._saved[_version_of(fname)] = _tree_of(self._describer.plotted(figure)[0])
        elif type(fname).__name__ == "PdfPages":
            self._pages.setdefault(id(fname), []).append(self._describer.plotted(figure)[1])

    def _close_pdf(self, close: Any, pdf: Any) -> None:
        path = getattr(getattr(getattr(pdf, "_file", None), "fh", None), "name", None)
        pages = self._pages.pop(id(pdf), None)
        close(pdf)
        if pages and isinstance(path, (str, os.PathLike)) and os.path.isfile(path):
            self._saved[_version_of(path)] = _tree_of(self._describer.pages(pages))

    def _switch_backend(self, switch: Any, backend: object) -> None:
        is_own = self.only_observes and str(backend).startswith("module://") and ".support." in str(backend)
        switch(backend if is_own else "agg")

    def _show(self, show: Any, *arguments: object, **options: object) -> None:
        if not self.only_observes:
            self.flush()
            return
        for figure in _open_figures():
            self.record(figure)
        # What the backend then does with them would only draw them again.
        self._is_showing = True
        try:
            show(*arguments, **options)
        finally:
            self._is_showing = False

    def _close(self, close: Any, *arguments: Any, **options: Any) -> None:
        before = _open_figures()
        close(*arguments, **options)
        still_open = _open_figures()
        for figure in before:
            if figure not in still_open:
                self.record(figure)


def figure_of(value: object) -> Any:
    """The figure that showing `value` draws, if it does."""
    module = sys.modules.get("matplotlib.figure")
    return value if module and isinstance(value, module.Figure) else None


def _tree_of(described: dict[str, Any] | None) -> Any:
    return described and described["tree"]


def _version_of(path: Any) -> tuple[int, int, int]:
    status = os.stat(path)
    return status.st_ino, status.st_size, status.st_mtime_ns


def _open_figures() -> list[Any]:
    helpers = sys.modules.get("matplotlib._pylab_helpers")
    managers = helpers.Gcf.get_all_fig_managers() if helpers else []
    return [manager.canvas.figure for manager in sorted(managers, key=lambda manager: manager.num)]


def _render(figure: Any) -> tuple[bytes | None, Exception | None]:
    picture = io.BytesIO()
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        try:
            _safe_to_draw(figure).savefig(
                picture, format="png", dpi=DPI, bbox_inches="tight", metadata={"Software": None}
            )
        except Exception as error:
            return None, error
    return picture.getvalue(), None


def _safe_to_draw(figure: Any) -> Any:
    """Each draw moves a constrained or tight layout a little, which would change the user's own `savefig`."""
    if not (figure.get_constrained_layout() or figure.get_tight_layout()):
        return figure
    # A copy of a figure that pyplot manages would join pyplot.
    manager, figure.canvas.manager = figure.canvas.manager, None
    try:
        return copy.deepcopy(figure)
    except Exception:
        return figure
    finally:
        figure.canvas.manager = manager
