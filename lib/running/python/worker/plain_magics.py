"""The magics that notebooks use most, for an interpreter without IPython."""

from __future__ import annotations

import contextlib
import io
import os
import re
import shlex
import subprocess
import sys
import time
import types
from typing import Any, Callable

from .channel import flush_streams
from .frontend import Frontend

# These set up a front end, or only show something.
NO_EFFECT = re.compile(
    r"matplotlib|(re)?load_ext|autoreload|aimport|config|connect_info|autosave|precision|xmode|whos?|pinfo2?|html|HTML|markdown|latex|svg|javascript|js"
)


class ZMQInteractiveShell:
    """What `get_ipython()` gives. Code tells Jupyter from a terminal by this name, and by `config` and `kernel`."""

    __module__ = "ipykernel.zmqshell"

    def __init__(
        self, user_ns: dict[str, Any], evaluate: Callable[[str], object], frontend: Frontend
    ) -> None:
        self.user_ns, self._evaluate, self._frontend = user_ns, evaluate, frontend
        self.config: dict[str, object] = {"IPKernelApp": {}}
        self.kernel = types.SimpleNamespace()
        self._names: dict[str, Any] = {}

    def run(self, name: str, line: str, body: str = "") -> object:
        if NO_EFFECT.fullmatch(name):
            return None
        magic = getattr(self, f"magic_{name}", None)
        if magic is None:
            raise ModuleNotFoundError(f"No module named 'IPython', which %{name} needs", name="IPython")
        self._names = {**self.user_ns, **sys._getframe(1).f_locals}
        with self._frontend.magic(name):
            return magic(line.strip(), body)

    run_line_magic = run_cell_magic = run

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "magic_")):
            raise AttributeError(name)
        raise ModuleNotFoundError(
            f"No module named 'IPython', which get_ipython().{name} needs", name="IPython"
        )

    def magic_time(self, line: str, body: str) -> object:
        started = time.perf_counter()
        value = self._evaluate(body or line)
        with self._frontend.magic("timeit"):
            print(f"Wall time: {time.perf_counter() - started:.3g} s")
        return value

    def magic_timeit(self, line: str, body: str) -> None:
        started = time.perf_counter()
        exec(re.sub(r"^(-[nrp]\s*\d+\s*|-[qo]\s+)*", "", line) + "\n" + body, self._names)
        print(f"{time.perf_counter() - started:.3g} s for one loop")

    def magic_capture(self, line: str, body: str) -> None:
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            self._evaluate(body)
        for name in re.findall(r"(?<![\w-])\w+$", line):
            self.user_ns[name] = CapturedIO(stdout=out.getvalue(), stderr=err.getvalue())

    def magic_system(self, line: str, body: str) -> None:
        flush_streams()
        subprocess.call(self._expand(line), shell=True, executable=os.environ.get("SHELL"))

    def magic_sx(self, line: str, body: str) -> list[str]:
        return subprocess.getoutput(self._expand(line)).splitlines()

    def magic_bash(self, line: str, body: str, program: str = "bash") -> None:
        flush_streams()
        subprocess.run([program, *shlex.split(self._expand(line))], input=body.encode(), check=True)

    def magic_sh(self, line: str, body: str) -> None:
        self.magic_bash(line, body, "sh")

    def magic_pip(self, line: str, body: str) -> None:
        subprocess.call([sys.executable, "-m", "pip", *shlex.split(self._expand(line))])

    def magic_cd(self, line: str, body: str) -> None:
        os.chdir(os.path.expanduser(re.sub(r"^-q\s+", "", self._expand(line)).strip("'\"") or "~"))

    def magic_pwd(self, line: str, body: str) -> str:
        return os.getcwd()

    def magic_env(self, line: str, body: str) -> object:
        name, *value = re.split(r"\s*=\s*|\s+", self._expand(line), maxsplit=1)
        if not value:
            return os.environ[name] if name else dict(os.environ)
        os.environ[name] = value[0]
        return None

    def magic_writefile(self, line: str, body: str) -> None:
        *flags, path = shlex.split(self._expand(line))
        with open(os.path.expanduser(path), "a" if flags else "w", encoding="utf-8") as file:
            file.write(body if body.endswith("\n") else body + "\n")

    def magic_run(self, line: str, body: str) -> None:
        import runpy

        words = shlex.split(self._expand(line))
        given = self.user_ns if words[0] == "-i" else None
        argv, sys.argv = sys.argv, words[1:] if given else words
        try:
            names = runpy.run_path(sys.argv[0], given, "__main__")
        finally:
            sys.argv = argv
        self.user_ns.update({name: value for name, value in names.items() if not name.startswith("__")})

    def _expand(self, line: str) -> str:
        """Fills in `$name` and `{expression}`. As in IPython, one that fails leaves the whole line as it is."""

        def fill(found: re.Match[str]) -> str:
            expression = found[1] or found[2]
            return str(eval(expression, self._names)) if expression else found[0][0]

        try:
            return re.sub(r"\$\$|\{\{|\}\}|\$([\w.]+)|\{([^{}]+)\}", fill, line)
        except Exception:
            return line


class CapturedIO(types.SimpleNamespace):
    pass
