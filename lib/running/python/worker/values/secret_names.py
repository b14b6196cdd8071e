"""Tells a secret by its name and its looks."""

from __future__ import annotations

import functools
import os
import re

LONGEST_NAME = 63
PASSWORD = (
    r"(^|_)(pass(word|wd|phrase)|\w+_pwd|(db|\w*sql|pg|\w*mail|smtp|s?ftp|ssh|proxy|user|admin|root)_pass|secret|"
    r"credential|authorization|"
    r"(api|access|secret|private|auth|account|license|app|subscription|signing|encryption)_?(key|token))s?"
)
# A quick test, since every key of every dict is asked.
MAY_NAME_A_SECRET = re.compile(r"(?i)pass|pwd|secret|credential|auth|key|token|cookie|bearer")
NAMES_A_PASSWORD = re.compile(rf"{PASSWORD}(_?\d+)?$")
NAMES_A_TOKEN = re.compile(r"(^|_)(token|auth|pwd|pass|cookie|bearer)(_?\d+)?$|^(pg|mysql|db)pass(word)?$")
# `api_key_prod` holds a key, and `api_key_file` does not.
MENTIONS_A_PASSWORD = re.compile(rf"{PASSWORD}_(?!.*(file|path|dir|name|col|var|env|url))")
EVERYDAY_WORD = re.compile(r"(^|_)(credential|authorization|token|pass|key)s?(_|\d|$)")
ONLY_EVERYDAY = re.compile(r"credential|authorization")
IN_THE_ENVIRONMENT = re.compile(r"(?i)(password|secret|token|_pass)$")
MAYBE_IN_THE_ENVIRONMENT = re.compile(r"(?i)(key|_pat)$|(^|_)(key|token)_")
NO_PLAIN_WORD = re.compile(r"(?=.*\d)\S{8,}|[\w.+/=~:;-]{16,}")
SCHEME = re.compile(r"(?i)^(bearer|basic|token) ")
# Credentials that their shape gives away under any name.
KNOWN_SHAPES = re.compile(
    r"(?<![\w-])(?:(?:AKIA|ASIA)[A-Z0-9]{16}\b|(?:gh[pousr]|hf|github_pat|[sr]k_live)_\w{20,}|AIza[\w-]{35}"
    r"|sk-(?=[\w-]*\d)[\w-]{20,}|xox[abpr]-[\w-]{10,}|eyJ[\w-]{10,}\.eyJ[\w-]{10,}\.[\w-]+)"
    r"|-----BEGIN [A-Z ]*PRIVATE KEY-----[^-]+"
)
KEY_IN_URL = re.compile(r"(?i)[?&](?:api_?key|access_token|token)=((?=[\w-]*\d)[\w-]{12,})")


@functools.lru_cache(maxsize=4096)
def words_of(name: str) -> str:
    """`apiKey` and `API-KEY` are both `api_key`."""
    return re.sub(r"(?<=[a-z])(?=[A-Z])|[- .]", "_", name).lower()


@functools.lru_cache(maxsize=4096)
def kind_of_name(name: str) -> str | None:
    """What a text under this name is: a secret `always`, `unless plain`, or only on `evidence`."""
    if len(name) > LONGEST_NAME:
        return None
    words = words_of(name)
    by_everyday_word = "evidence" if EVERYDAY_WORD.search(words) else None
    return _kind_as_password(ONLY_EVERYDAY.sub("word", words)) or by_everyday_word or _kind_as_token(words)


@functools.lru_cache(maxsize=4096)
def kind_of_variable(name: str) -> str | None:
    """The same for a name that has no everyday meaning, as in the environment. It needs no evidence."""
    if len(name) > LONGEST_NAME:
        return None
    return _kind_as_password(words_of(name)) or _kind_as_token(words_of(name))


def _kind_as_password(words: str) -> str | None:
    if NAMES_A_PASSWORD.search(words):
        return "always"
    return "unless plain" if MENTIONS_A_PASSWORD.search(words) else None


def _kind_as_token(words: str) -> str | None:
    return "unless plain" if NAMES_A_TOKEN.search(words) else None


def is_plain(value: str) -> bool:
    return not NO_PLAIN_WORD.fullmatch(value) or os.path.isabs(value) or "://" in value


def looks_like_a_credential(value: str) -> bool:
    """`Bearer x1y2z3` and `9f8e7d6c5b4a` do. `approved`, `sales2023_q1` and `OrderDateLocal` do not."""
    if re.fullmatch(r"(?i)bearer \S{6,}|(basic|token) (?=.*[\d=])\S{8,}", value):
        return True
    return len(value) >= 12 and not is_plain(value) and any(map(_is_random, re.findall(r"[^\W_]{8,}", value)))


def is_login(name: str, value: object) -> bool:
    """A user and a password, as HTTP clients take them."""
    if type(value) is not tuple or "credential" not in name.lower():
        return False
    return [*map(type, value[:3])] == [str, str] and not is_plain(value[1])


def _is_random(run: str) -> bool:
    """Not a number, and no words with a number at one end."""
    if re.search(r"(?i)secret|passw|token\d", run):
        return True
    pieces = re.findall(r"[A-Z]?[a-z]+|[A-Z]+|\d+", run)
    numbers = [piece for piece in pieces if piece.isdigit()]
    if not numbers:
        return len(run) >= 16 and len(pieces) * 3.5 > len(run)
    is_inner = len(numbers) > 1 or not (run[0].isdigit() or run[-1].isdigit())
    return len(pieces) > 1 and (
        len(pieces) > 3 and is_inner or len(run) >= 12 and (is_inner or len(numbers[0]) > 8)
    )


def is_secret_variable(name: str, value: str) -> bool:
    """For a variable of the environment."""
    kind = kind_of_variable(name)
    may_be_key = kind == "unless plain" or MAYBE_IN_THE_ENVIRONMENT.search(name)
    return bool(kind == "always" or IN_THE_ENVIRONMENT.search(name) or (may_be_key and not is_plain(value)))
