"""Displayed values as JSON: their MIME bundles where there is no IPython to make them."""

from __future__ import annotations

import binascii
import contextlib
import math
import numbers
from collections.abc import Iterable
from typing import Any

REPR_METHODS = {
    "text/html": "_repr_html_",
    "text/markdown": "_repr_markdown_",
    "text/latex": "_repr_latex_",
    "image/svg+xml": "_repr_svg_",
    "image/png": "_repr_png_",
    "image/jpeg": "_repr_jpeg_",
    "application/json": "_repr_json_",
}


def bundle_of(value: Any) -> tuple[dict[str, Any], dict[str, Any]]:
    """The data and the metadata."""
    data: dict[str, Any] = {"text/plain": repr(value)}
    metadata: dict[str, Any] = {}
    for mime, method in REPR_METHODS.items():
        form, extra = _ask(value, method)
        if isinstance(form, (dict, list) if mime.endswith("json") else (str, bytes)):
            data[mime] = form
            metadata.update({mime: extra} if extra else {})
    bundle, extra = _ask(value, "_repr_mimebundle_", include=None, exclude=None)
    if isinstance(bundle, dict):
        data.update(bundle)
        metadata.update(extra or {})
    return data, metadata


def _ask(value: Any, method: str, **arguments: None) -> tuple[Any, Any]:
    # On the type, since some objects claim to have every attribute.
    with contextlib.suppress(Exception):
        answer = getattr(type(value), method)(value, **arguments)
        return (answer[0], answer[1]) if isinstance(answer, tuple) else (answer, None)
    return None, None


def jsonable(value: Any) -> Any:
    """What ipykernel would send for it."""
    if value is None or isinstance(value, (str, bool)):
        return value
    if isinstance(value, bytes):
        return binascii.b2a_base64(value, newline=False).decode()
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value) if math.isfinite(value) else repr(float(value))
    if isinstance(value, dict):
        return {str(key): jsonable(item) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [jsonable(item) for item in value]
    return value.isoformat() if hasattr(value, "isoformat") else repr(value)
