"""Runs a coding agent under the worker's watchdog, so that it ends with nbproof, as do its children."""

from __future__ import annotations

import subprocess


class Service:
    def __init__(self, _: object) -> None:
        pass

    def run(self, words: list[str], prompt: str) -> int | str:
        """Its exit code, or why it did not start."""
        try:
            return subprocess.run(words, input=prompt.encode("utf-8", "replace")).returncode
        except OSError as error:
            return str(error)
