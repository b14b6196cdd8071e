"""Stands in for `IPython.display`."""

from __future__ import annotations

import functools
import json
import os
from pathlib import Path
from typing import Any
from xml.dom import minidom

from .display import display as display

#: By the ending of a function's name, as in `display_html`.
MIME_TYPES = {
    "pretty": "text/plain",
    "svg": "image/svg+xml",
    **{kind: f"text/{kind}" for kind in ("html", "markdown", "latex")},
    **{kind: f"image/{kind}" for kind in ("png", "jpeg", "webp")},
    **{kind: f"application/{kind}" for kind in ("json", "javascript", "pdf")},
}


class DisplayObject:
    """Holds what Jupyter would render, given as it is or as a file."""

    def __init__(self, data: Any = None, url: str | None = None, filename: Any = None, **options: Any):
        if isinstance(data, str) and data.startswith("http"):
            data, url = None, data
        elif isinstance(data, (str, Path)) and os.path.isfile(data):
            data, filename = None, data
        self.url, self.filename = url, filename
        self.data = self.prepared(data if filename is None else Path(filename).read_text(encoding="utf-8"))

    def prepared(self, data: Any) -> Any:
        return data

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"


class HTML(DisplayObject):
    pass


class Markdown(DisplayObject):
    pass


class Latex(DisplayObject):
    pass


class Math(DisplayObject):
    pass


class Pretty(DisplayObject):
    pass


class Code(DisplayObject):
    pass


class JSON(DisplayObject):
    def prepared(self, data: Any) -> Any:
        return json.loads(data) if isinstance(data, str) else data


class SVG(DisplayObject):
    def prepared(self, data: Any) -> Any:
        drawings = minidom.parseString(data).getElementsByTagName("svg") if data else None
        return drawings[0].toxml() if drawings else data


class FileLink:
    def __init__(
        self, path: Any, url_prefix: str = "", result_html_prefix: str = "", result_html_suffix: str = "<br>"
    ):
        self.path, self.url_prefix = os.fspath(path), url_prefix
        self.result_html_prefix, self.result_html_suffix = result_html_prefix, result_html_suffix


class BrowserOnly:
    """Something that has no effect outside a browser: an image, a sound, `clear_output`."""

    def __init__(self, data: Any = None, *arguments: Any, **options: Any):
        self.data = data

    def __repr__(self) -> str:
        return f"<IPython.core.display.{type(self).__name__} object>"


class Audio(BrowserOnly):
    def __init__(
        self,
        data: Any = None,
        filename: Any = None,
        url: str | None = None,
        embed: bool | None = None,
        rate: float | None = None,
        autoplay: bool = False,
        normalize: bool = True,
        **options: Any,
    ):
        self.data, self.rate, self.normalize = data, rate, normalize


def publish_display_data(data: dict[str, Any], *arguments: Any, **options: Any) -> None:
    display(data, raw=True)


def _display_as(mime_type: str, *values: object, raw: bool = False, **options: Any) -> None:
    display(*({mime_type: value} if raw else value for value in values), raw=raw)


def __getattr__(name: str) -> Any:
    if name.startswith("_"):
        raise AttributeError(name)
    if name.startswith("display_") and name[len("display_") :] in MIME_TYPES:
        return functools.partial(_display_as, MIME_TYPES[name[len("display_") :]])
    return type(name, (BrowserOnly,), {}) if name[0].isupper() else lambda *arguments, **options: None
