"""A shell for an interpreter without IPython: plain cells, results, history and the common magics."""

from __future__ import annotations

import ast
import builtins
import linecache
import re
import sys
import types
from typing import Any

from .event_loop import current_loop, run_at_once, run_in_loop
from .frontend import CellError, Frontend, describe_error
from .jupyter import act_as_kernel, ends_with_semicolon
from .plain_magics import ZMQInteractiveShell
from .serve import interruptible

MAGIC_LINE = re.compile(r"(\s*(?:[\w.,\s()\[\]]+=\s*)?)([!%])(.*)")
HELP_LINE = re.compile(r"(\s*)(\?.*|[\w.*]+\?\??\s*)")
COROUTINE_FLAG = 0x80


class PlainShell:
    def __init__(self, frontend: Frontend) -> None:
        self.frontend = frontend
        self.execution_count = 1
        self._compiled = 0
        self._flags = getattr(ast, "PyCF_ALLOW_TOP_LEVEL_AWAIT", 0)
        main = sys.modules["__main__"] = types.ModuleType("__main__")
        self.user_ns: dict[str, Any] = vars(main)
        self.user_ns_hidden: dict[str, Any] = {}
        self._provide(In=[""], Out={}, _="", __="", ___="", __builtins__=builtins)
        magics = ZMQInteractiveShell(self.user_ns, self.evaluate, frontend)
        vars(builtins).update(display=self._display, __magic__=magics.run)
        # Only the cells get these. A library that found them would go on to import IPython.
        self._provide(get_ipython=lambda: magics, __IPYTHON__=True)

    def execute(self, source: str, *, store: bool = True, in_loop: bool = True) -> CellError | None:
        count = self.execution_count if store else None
        if store:
            self.execution_count += 1
            self.user_ns_hidden["In"].append(source)
        if in_loop:
            act_as_kernel(source)
        try:
            with interruptible():
                # asyncio is slow to import, and code cannot see a loop without it.
                sees_loop = in_loop and ("asyncio" in source or "asyncio" in sys.modules)
                cell = self._evaluate(source)
                value = run_in_loop(cell) if sees_loop else run_at_once(cell)
                if value is not None and not ends_with_semicolon(source):
                    self.frontend.result(value, count)
                    self._remember(value, count)
        except BaseException as raised:
            error = describe_error(raised)
            self.frontend.error(error)
            return error
        return None

    def evaluate(self, source: str) -> object:
        """Runs IPython source, and gives the value of its last expression."""
        return run_at_once(self._evaluate(source))

    async def _evaluate(self, source: str) -> object:
        self._compiled += 1
        name = f"<cell-{self._compiled}>"
        linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
        tree = _parse(source, name)
        last = tree.body[-1] if tree.body else None
        if not isinstance(last, ast.Expr):
            return await self._run(tree, name, "exec")
        tree.body.pop()
        await self._run(tree, name, "exec")
        return await self._run(ast.Expression(last.value), name, "eval")

    async def _run(self, tree: ast.Module | ast.Expression, name: str, mode: str) -> object:
        import __future__

        code = compile(tree, name, mode, self._flags, dont_inherit=True)
        self._flags |= code.co_flags & __future__.annotations.compiler_flag
        value = eval(code, self.user_ns)
        if not code.co_flags & COROUTINE_FLAG:
            return value
        loop = current_loop()
        return await value if loop and loop.is_running() else run_in_loop(value)

    def _display(self, *values: object, **options: Any) -> None:
        for value in values:
            self.frontend.display(value, **options)

    def _remember(self, value: object, count: int | None) -> None:
        hidden = self.user_ns_hidden
        if self.user_ns.get("_") is hidden["_"]:
            self._provide(_=value, __=hidden["_"], ___=hidden["__"])
        if count is not None:
            hidden["Out"][count] = value
            self._provide(**{f"_{count}": value})

    def _provide(self, **names: object) -> None:
        self.user_ns.update(names)
        self.user_ns_hidden.update(names)


def _parse(source: str, name: str) -> ast.Module:
    """Python says which line it cannot read, so a `%` or `!` inside brackets or a string is never touched."""
    import textwrap

    source = textwrap.dedent(source) if source.lstrip("\n")[:1] in " \t" else source
    cell_magic = re.match(r"\s*%%(\S+)(.*)\n?((?s:.*))", source)
    if cell_magic:
        return ast.parse(f"__magic__{cell_magic.groups()!r}", name)
    lines = source.split("\n")
    while True:
        try:
            return ast.parse("\n".join(lines), name)
        except SyntaxError as error:
            at = min((error.lineno or 1), len(lines)) - 1
            rewritten = _as_python(lines[at])
            if rewritten is None:
                raise
            lines[at] = rewritten


def _as_python(line: str) -> str | None:
    found = MAGIC_LINE.fullmatch(line)
    if found:
        before, sign, rest = found.groups()
        name, _, arguments = (
            rest.partition(" ") if sign == "%" else ("sx" if before.strip() else "system", "", rest)
        )
        return f"{before}__magic__({name!r}, {arguments!r})"
    found = HELP_LINE.fullmatch(line)
    return found and f"{found[1]}pass"
