"""A live kernel: it runs cells, and sends what they show as the messages of Jupyter's protocol."""

from __future__ import annotations

import os
import sys
from typing import Any, cast

from . import kernel_inspect, kernel_settings, shell
from .channel import Channel
from .event_loop import current_loop
from .frontend import CellError, Frontend
from .kernel_bundle import bundle_of, jsonable
from .kernel_idle import IdleLoop
from .kernel_streams import EagerStdout, OrderedStderr
from .kernel_watch import Watcher


class Service(Frontend):
    shows_widgets = True

    def __init__(self, channel: Channel) -> None:
        self._channel = channel
        sys.stdout, sys.stderr = EagerStdout(channel), OrderedStderr(channel)
        self._shell = cast(Any, shell.make_shell(self))
        self._idle: IdleLoop | None = None
        self._has_ipython = hasattr(self._shell, "display_formatter")
        if self._has_ipython:
            os.environ["MPLBACKEND"] = (
                os.environ.get("MPLBACKEND") or "module://matplotlib_inline.backend_inline"
            )
        else:
            # Plotly then asks for IPython, where it would wait for a browser.
            os.environ.setdefault("PLOTLY_RENDERER", "plotly_mimetype")
            sys.meta_path.insert(0, _FigureSetUp(self))
        watcher = Watcher(self._shell.user_ns, self._shell.user_ns_hidden)
        self.observe, self.forget = watcher.observe, watcher.forget
        self.rename, self.log_files = watcher.rename, watcher.log_files
        self.save_settings, self.restore_settings = kernel_settings.save, kernel_settings.restore

    def inspect(self, question: str) -> str:
        return str(getattr(kernel_inspect, question)(self._shell.user_ns, self._shell.user_ns_hidden))

    def describe(self) -> str:
        return f"Python {sys.version.split()[0]}" + ("" if self._has_ipython else " without IPython")

    def execute(self, code: str, store: bool) -> bool:
        """Whether the code ran to its end."""
        if self._idle:
            self._idle.stop()
        store = store and bool(code.strip())
        self._send("execute_input", execution_count=self._shell.execution_count if store else None)
        error = self._shell.execute(code, store=store)
        if f"{__package__}.kernel_figures" in sys.modules:
            from .kernel_figures import show_quietly

            show_quietly()
        self._idle = IdleLoop(current_loop()) if current_loop() else None
        return error is None

    def result(self, value: object, count: int | None) -> None:
        data, metadata = (
            self._shell.display_formatter.format(value) if self._has_ipython else bundle_of(value)
        )
        if data:
            self._send("execute_result", data=data, metadata=metadata, execution_count=count)

    def display(self, value: object, **options: Any) -> None:
        data, metadata = (value, {}) if options.get("raw") else bundle_of(value)
        self._send("display_data", data=data, metadata=metadata)

    def publish(
        self, data: dict[str, Any], metadata: dict[str, Any], transient: dict[str, Any], update: bool
    ) -> None:
        kind = "update_display_data" if update else "display_data"
        self._send(kind, data=data, metadata=metadata, transient=transient)

    def clear(self, wait: bool) -> None:
        self._send("clear_output", wait=wait)

    def error(self, error: CellError) -> None:
        self._send("error", **error)

    def _send(self, kind: str, **content: object) -> None:
        self._channel.send({"type": kind, "content": jsonable(content)})


class _FigureSetUp:
    """Picks our backend as pyplot is imported. MPLBACKEND would name it to child processes, which lack it."""

    def __init__(self, frontend: Frontend) -> None:
        self._frontend = frontend

    def find_spec(self, name: str, path: object = None, target: object = None) -> None:
        if name == "matplotlib.pyplot":
            from .kernel_figures import use

            use(self._frontend)
