"""Finds the credentials inside a longer text, and the other spellings that a secret takes."""

from __future__ import annotations

import base64
import json
import re
from collections.abc import Iterator
from urllib.parse import quote, quote_plus, unquote

from .secret_names import looks_like_a_credential

# `PWD=x;` in ODBC, `password='x y'` in libpq, `&password=x` in JDBC, `?sig=x` in a signed URL.
NAMED_PART = re.compile(
    r"""(?i)(?<![\w-])([\w-]{0,30}?(?:pass(?:word|wd)?|pwd|secret|token|sig(?:nature)?|key|credential|auth|code))"""
    r""" ?= ?(?:\{([^{}]+)\}(?=;|$)|'([^']+)'|"([^"]+)"|([^\s;&"',)]+))"""
)
NAMES_A_PASSWORD = re.compile(r"(?i)(password|passwd|pwd|secret)$")
# `me:x@host` with or without a scheme, and Oracle's `thin:me/x@host`.
LOGIN = re.compile(r"(?:(?<=://)[^/\s:@]*:|(?<=thin:)\w+/|^\w+:(?=\S+@tcp\())([^/\s]+)@")
# Whoever has the address of a webhook or a bot can use it, so its path is the secret.
CALLABLE_ADDRESS = re.compile(r"(?i)https?://\S*?(?:hook|/bot(?=\d))(\S+)")
# Stands for a value that is filled in later.
TEMPLATE = re.compile(r"[{<$*]|%[s(]")
MAY_HOLD_A_CREDENTIAL = re.compile(r"=|@|://")


def credentials_in(text: str) -> Iterator[tuple[str, str]]:
    """The parts of a connection string or an address that give access, each after its name."""
    if not MAY_HOLD_A_CREDENTIAL.search(text):
        return
    for name, braced, *others in NAMED_PART.findall(text):
        value = braced or max(others)
        # A format string has a bare name in braces, and ODBC a password with signs in it.
        is_template = braced.isidentifier() or (not braced and TEMPLATE.match(value))
        if not is_template and (NAMES_A_PASSWORD.search(name) or looks_like_a_credential(unquote(value))):
            yield name, value
    for password in LOGIN.findall(text):
        if not TEMPLATE.match(password):
            yield "password", password
    for path in CALLABLE_ADDRESS.findall(text):
        for part in random_parts_of(path):
            yield "webhook", part


def random_parts_of(text: str) -> list[str]:
    return [part for part in re.findall(r"[\w+-]+", text) if looks_like_a_credential(part)]


def spellings_of(secret: str) -> set[str]:
    """As it stands in a URL, in JSON, in a `repr` and in base64."""
    data = secret.encode("utf-8", "replace")
    escaped = [quote(data, safe=""), quote_plus(data), unquote(secret), json.dumps(secret)[1:-1]]
    return {*escaped, repr(secret)[1:-1], *(_base64_after(data, offset) for offset in range(3))}


def _base64_after(data: bytes, offset: int) -> str:
    """The letters that come from `data` alone, when `offset` other bytes stand before it."""
    letters = base64.b64encode(bytes(offset) + data).decode()
    return letters[(offset * 8 + 5) // 6 : (offset + len(data)) * 8 // 6]
