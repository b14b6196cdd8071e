"""The one event loop that all cells share, as they do in Jupyter."""

from __future__ import annotations

from collections.abc import Coroutine
from typing import Any, TypeVar

T = TypeVar("T")

_loop: Any = None


def current_loop() -> Any:
    """None until a cell has used one."""
    return None if _loop is None or _loop.is_closed() else _loop


def run_in_loop(coroutine: Coroutine[Any, Any, T]) -> T:
    """An interrupt cancels the coroutine."""
    import asyncio

    global _loop
    _loop = current_loop() or asyncio.new_event_loop()
    asyncio.set_event_loop(_loop)
    task: asyncio.Task[T] = _loop.create_task(coroutine)
    try:
        _loop.run_until_complete(task)
    except KeyboardInterrupt:
        task.cancel()
        _loop.run_until_complete(asyncio.wait([task]))
        raise
    return task.result()


def run_at_once(coroutine: Coroutine[Any, Any, T]) -> T:
    """Without a loop, as a script runs."""
    try:
        coroutine.send(None)
    except StopIteration as done:
        result: T = done.value
        return result
    raise RuntimeError("the cell waits for something, and no loop is running")
