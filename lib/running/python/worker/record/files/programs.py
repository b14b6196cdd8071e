"""Tells the journal of the programs that a run starts. Of all but Python, only the command line shows what it does."""

from __future__ import annotations

import contextlib
import glob
import importlib
import os
import re
import shlex
import subprocess
import sys
from collections.abc import Iterator
from typing import Any, Callable

from ...values.objects import is_library_path
from ..import_hooks import after_import, listen, wrap
from .audit import FileAudit
from .journal import NAMED_TO_A_PROGRAM, Journal
from .workers import STARTS_A_WORKER, python_path

# Asked about the machine by numpy, joblib and matplotlib. Python 3.7's `platform` sends the errors away.
HARMLESS_COMMAND = re.compile(
    r"(\S*[/\\])?(uname|lscpu|fc-list|sysctl|ldconfig)( [^;&|<>`$\n]*)?( 2> ?/dev/null)?"
    r"|[^;&|]* -c from [\w.]+\.(resource|semaphore)_tracker import main;.*"
)
# A word of a shell's line, after the sign that sends output to it, if any.
SHELL_WORD = re.compile(r"""(?:(>>?)\|?[ \t]*)?((?:"[^"]*"|'[^']*'|\\.|[^\s"'<>|&;()\\])+)""")
WRITES = {">": "write", ">>": "update"}


def watch_programs(audit: FileAudit) -> None:
    begin, end = audit.handler(_begin), audit.handler(lambda _, ended: ended and ended())
    path_for = audit.handler(python_path)
    starting: list[object] = []

    def system(original: Any, command: Any) -> Any:
        ended = begin(command, True, None)
        try:
            with _inherited(ended and path_for(None)):
                return original(command)
        finally:
            end(ended)

    def start(original: Any, process: Any, args: Any, *rest: Any, **options: Any) -> None:
        ended = begin(args, options.get("shell"), options.get("cwd"))
        path = ended and path_for(options.get("env"))
        if path and options.get("env") is not None:
            options["env"] = {**options["env"], "PYTHONPATH": path}
        starting.append(process)
        try:
            with _inherited(path):
                original(process, args, *rest, **options)
        except BaseException:
            end(ended)
            raise
        finally:
            starting.remove(process)
        process._nbproof_ended = ended

    def wait(original: Any, process: Any, *arguments: Any, **options: Any) -> Any:
        code = original(process, *arguments, **options)
        if code is not None:
            end(vars(process).pop("_nbproof_ended", None))
        return code

    def start_endless(*arguments: Any) -> None:
        """Nothing tells when these end."""
        if not starting:
            begin(next((part for part in arguments if isinstance(part, (list, tuple))), []), False, None)

    def fork_exec(original: Any, *arguments: Any) -> Any:
        start_endless(arguments[0])
        return original(*arguments)

    def create_process(original: Any, program: Any, line: str | None, *rest: Any) -> Any:
        start_endless([(line or program).replace('"', "")])
        return original(program, line, *rest)

    def c_function(original: Any, library: Any, name: str) -> Any:
        """What the user's own code calls through ctypes is as opaque as a program."""
        caller = sys._getframe(2).f_code.co_filename
        if not is_library_path(caller) and not caller.startswith("<_nbproof"):
            start_endless()
        return original(library, name)

    wrap(os, "system", system)
    wrap(subprocess.Popen, "__init__", start)
    for method in ("wait", "poll"):
        wrap(subprocess.Popen, method, wait)
    listen(dict.fromkeys(["os.posix_spawn", "os.spawn", "os.forkpty"], start_endless))
    after_import("ctypes", lambda ctypes: wrap(ctypes.CDLL, "__getattr__", c_function))
    # Pools start their fresh interpreters with these, and only the command line tells those from other programs.
    if sys.platform == "win32":
        wrap(importlib.import_module("_winapi"), "CreateProcess", create_process)
    else:
        wrap(importlib.import_module("_posixsubprocess"), "fork_exec", fork_exec)


@contextlib.contextmanager
def _inherited(python_path: str | None) -> Iterator[None]:
    """Sets PYTHONPATH for the programs that start meanwhile, and not in `os.environ`."""
    if python_path:
        os.putenv("PYTHONPATH", python_path)
    try:
        yield
    finally:
        if python_path:
            own = os.environ.get("PYTHONPATH")
            os.environ["PYTHONPATH"] = own or ""
            if own is None:
                del os.environ["PYTHONPATH"]


def _begin(journal: Journal, command: Any, in_shell: bool, cwd: Any) -> Callable[[], None] | None:
    """Protects the files from a program that is about to start. Gives what to call when it has ended."""
    words = [os.fsdecode(word) for word in (command if isinstance(command, (list, tuple)) else [command])]
    if any(known.fullmatch(" ".join(words)) for known in (HARMLESS_COMMAND, STARTS_A_WORKER)):
        return None
    named, in_named_folders, written, absent = [], [], [], []
    for sign, path in _paths_in(journal, words, in_shell, os.fsdecode(cwd or ".")):
        if sign or (path in journal.changed and os.path.isfile(path)):
            journal.change(WRITES.get(sign, "update"), path)
            written.append(path)
        elif not os.path.lexists(path):
            absent.append(path)
        elif os.path.isdir(path):
            journal.watch_used(path, deep=True)
            in_named_folders += [file for file in journal.scope.stamps if file.startswith(path + os.sep)]
        else:
            journal.read(path, "named")
            named.append(path)
    journal.protect(named, NAMED_TO_A_PROGRAM, links_rest=True)
    journal.protect_all(in_named_folders)
    window = journal.open_window()

    def ended() -> None:
        journal.close_window(window)
        for path in written:
            journal.let_go(path)
        for path in absent:
            journal.claim(path)

    return ended


def _paths_in(journal: Journal, words: list[str], in_shell: bool, cwd: str) -> list[tuple[str, str]]:
    """What each word would be as a path, after the sign that sends output to it."""
    if len(words) > 2 and words[0].endswith("sh") and words[1] == "-c":
        words, in_shell = words[2:], True
    signed = [("", word) for word in words]
    if in_shell:
        # To cmd.exe a backslash is part of a path.
        line = words[0].replace("\\", "/") if sys.platform == "win32" else words[0]
        cwd = os.path.abspath(cwd)
        signed = [
            (sign, match)
            for sign, word in SHELL_WORD.findall(line)
            for text in shlex.split(os.path.expanduser(os.path.expandvars(word)))
            for match in glob.glob(os.path.join(glob.escape(cwd), text)) or [text]
        ]
    paths = [
        (sign, journal.scope.resolve(os.path.join(cwd, part)))
        for sign, word in signed
        for part in {word, word.rpartition("=")[2]}
        if 0 < len(part) < 1000
    ]
    return [(sign, path) for sign, path in dict.fromkeys(paths) if path]
