"""IPython's shell, set up as a Jupyter kernel's is, with no kernel around it."""

from __future__ import annotations

import sys
import types
from typing import Any

from IPython import version_info
from IPython.core import page
from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from .event_loop import run_at_once, run_in_loop
from .frontend import CellError, Frontend, describe_error, text_of
from .jupyter import act_as_kernel, ends_with_semicolon, sees_jupyter
from .serve import interruptible

if version_info < (7,):
    raise ImportError("before version 7, IPython cannot run a cell in an event loop")
TAKES_PREPARED_CELLS = version_info >= (7, 17)


class ResultHook(DisplayHook):  # type: ignore[misc]
    def __call__(self, result: object = None) -> None:
        self.check_for_underscore()
        if result is not None and not self.quiet():
            self.shell.frontend.result(result, self.shell.running_count)
            self.update_user_ns(result)
            self.fill_exec_result(result)

    def quiet(self) -> bool:
        # IPython looks at the last stored cell, which a scratch cell is not.
        return ends_with_semicolon(self.shell.running_source)


class Publisher(DisplayPublisher):  # type: ignore[misc]
    def publish(
        self, data: Any, metadata: Any = None, *_: Any, transient: Any = None, update: bool = False, **__: Any
    ) -> None:
        self.shell.frontend.publish(data, metadata or {}, transient or {}, update)

    def clear_output(self, wait: bool = False) -> None:
        self.shell.frontend.clear(wait)


class ShellClass(type(InteractiveShell)):  # type: ignore[misc]
    @property
    def __name__(cls) -> str:
        return "ZMQInteractiveShell" if sees_jupyter(cls.frontend) else "InteractiveShell"


class KernelConfig(Config):  # type: ignore[misc]
    def __contains__(self, key: object) -> bool:
        return super().__contains__(key) and (key != "IPKernelApp" or sees_jupyter(KernelShell.frontend))


class KernelShell(InteractiveShell, metaclass=ShellClass):  # type: ignore[misc]
    # Code tells Jupyter from a terminal by these names.
    __module__, __qualname__ = "ipykernel.zmqshell", "ZMQInteractiveShell"
    frontend = Frontend()
    # ipywidgets 7 registers itself with the kernel as it is imported.
    kernel = types.SimpleNamespace(comm_manager=types.SimpleNamespace(register_target=lambda *_: None))
    running_source = ""
    running_count: int | None = None
    shown_error: CellError | None = None

    def execute(self, source: str, *, store: bool = True, in_loop: bool = True) -> CellError | None:
        if in_loop:
            act_as_kernel(source)
        self.shown_error = None
        self.running_count = self.execution_count if store else None
        try:
            self.running_source, failure = self.transform_cell(source), None
        except Exception:
            self.running_source, failure = source, sys.exc_info()
        prepared = {"transformed_cell": self.running_source, "preprocessing_exc_tuple": failure}
        if not TAKES_PREPARED_CELLS:
            prepared = {}
        result = None
        try:
            with interruptible():
                cell = self.run_cell_async(source, store_history=store, **prepared)
                needs_loop = in_loop or self.should_run_async(source, **prepared)
                result = run_in_loop(cell) if needs_loop else run_at_once(cell)
            error = result.error_before_exec or result.error_in_exec
        except BaseException as raised:
            error = raised
        self.events.trigger("post_execute")
        self.events.trigger("post_run_cell", result)
        if error is None:
            return None
        if self.shown_error is None:
            self.shown_error = describe_error(error)
            # IPython has reported what it caught, a usage error or an exception group only on stderr.
            if result is None:
                self.frontend.error(self.shown_error)
        return self.shown_error

    def _showtraceback(self, etype: type, evalue: BaseException, stb: list[str]) -> None:
        frames = [frame for frame in stb if "<_nbproof." not in frame.partition("\n")[0]]
        self.shown_error = {"ename": etype.__name__, "evalue": text_of(evalue), "traceback": frames}
        self.frontend.error(self.shown_error)

    def run_line_magic(self, magic_name: str, line: str, _stack_depth: int = 1) -> Any:
        with self.frontend.magic(magic_name):
            # One frame more lies between the magic and the code whose locals it may read.
            return super().run_line_magic(magic_name, line, _stack_depth + 1)

    def run_cell_magic(self, magic_name: str, line: str, cell: str) -> Any:
        with self.frontend.magic(magic_name):
            return super().run_cell_magic(magic_name, line, cell)

    def enable_gui(self, gui: object = None) -> None:
        """There is no window to keep alive."""

    def ask_exit(self) -> None:
        raise SystemExit


def make_ipython_shell(frontend: Frontend) -> KernelShell:
    KernelShell.frontend = frontend
    config = KernelConfig(HistoryManager={"enabled": False, "hist_file": ":memory:"}, IPKernelApp={})
    shell: KernelShell = KernelShell.instance(
        config=config, displayhook_class=ResultHook, display_pub_class=Publisher
    )
    shell.extension_manager.load_extension("IPython.extensions.storemagic")
    for name in ("autosave", "clear", "connect_info", "less", "more", "qtconsole"):
        shell.register_magic_function(lambda line: None, "line", name)
    # No pager may wait for a key.
    shell.set_hook("show_in_pager", page.as_hook(page.display_page), 99)
    return shell
