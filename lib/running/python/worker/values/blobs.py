"""Bytes stored under their hash."""

from __future__ import annotations

import binascii
import hashlib
import os
from typing import Any

INLINE_BYTES = 512


class Blobs:
    def __init__(self, folder: str) -> None:
        self.folder = folder
        self.stored: set[str] = set()

    def put(self, buffer: Any) -> dict[str, Any]:
        view = memoryview(buffer)
        digest = hashlib.sha256(view).hexdigest()
        if digest not in self.stored:
            with open(os.path.join(self.folder, digest), "wb") as file:
                file.write(view)
            self.stored.add(digest)
        return {"sha256": digest, "size": view.nbytes}

    def tree(self, text: str) -> dict[str, Any]:
        """A small one stays readable in the manifest."""
        return {"text": text} if len(text) <= INLINE_BYTES else self.put(text.encode())

    def data(self, buffer: Any) -> dict[str, Any]:
        """A few bytes stay in their node, or a forest would make thousands of files."""
        if memoryview(buffer).nbytes > INLINE_BYTES:
            return self.put(buffer)
        return {"base64": binascii.b2a_base64(buffer, newline=False).decode()}
