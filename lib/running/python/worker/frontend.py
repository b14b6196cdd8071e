"""What a shell tells whoever is watching its cells."""

from __future__ import annotations

import contextlib
import traceback
from contextlib import AbstractContextManager
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from typing import TypedDict
else:
    TypedDict = dict


class CellError(TypedDict):
    ename: str
    evalue: str
    traceback: list[str]


class Frontend:
    """Override what you want to see."""

    #: Whether libraries should draw with HTML and widgets, as they do in Jupyter.
    shows_widgets = False

    def result(self, value: object, count: int | None) -> None:
        """A cell's last expression, unless it is None or ends with a semicolon."""

    def display(self, value: object, **options: Any) -> None:
        """A call of `display()` where there is no IPython."""

    def publish(
        self, data: dict[str, Any], metadata: dict[str, Any], transient: dict[str, Any], update: bool
    ) -> None:
        """A MIME bundle from IPython's `display()`."""

    def clear(self, wait: bool) -> None:
        """A call of `clear_output()`."""

    def error(self, error: CellError) -> None:
        """A traceback to show, which need not have ended the cell."""

    def magic(self, name: str) -> AbstractContextManager[None]:
        """Entered while the magic of that name runs."""
        return contextlib.nullcontext()


def describe_error(error: BaseException) -> CellError:
    """Without the frames of the worker and the import system, which say nothing to the user."""
    described = traceback.TracebackException.from_exception(error)
    described.stack[:] = [
        frame for frame in described.stack if not frame.filename.startswith(("<_nbproof", "<frozen"))
    ]
    return {
        "ename": type(error).__name__,
        "evalue": text_of(error),
        "traceback": "".join(described.format()).splitlines(),
    }


def text_of(error: BaseException | None) -> str:
    try:
        return str(error)
    except Exception:
        return "(a message that cannot be printed)"
