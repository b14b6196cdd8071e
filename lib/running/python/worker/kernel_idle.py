"""Keeps the cells' event loop turning between cells, as Jupyter does, so that a task or a server stays alive."""

from __future__ import annotations

import threading
from typing import Any


class IdleLoop:
    """On a thread, since the main one waits for the next request."""

    def __init__(self, loop: Any) -> None:
        self._loop = loop
        self._thread = threading.Thread(target=loop.run_forever, daemon=True)
        self._thread.start()

    def stop(self) -> None:
        # A task may have stopped the loop already, and a second stop would cut the next cell short.
        if self._thread.is_alive():
            self._loop.call_soon_threadsafe(self._loop.stop)
            self._thread.join()
