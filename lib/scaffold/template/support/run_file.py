"""IPython's `%run`."""

import os
import runpy
import shlex
import sys
from typing import Any
from unittest.mock import patch


def run_file(command: str, variables: dict[str, Any], *, shared: bool = False) -> None:
    """Run a script with its arguments and copy its variables into `variables`, which it sees if `shared`."""
    name, *arguments = shlex.split(command, posix=os.name == "posix")
    path = name if os.path.isfile(name) else f"{name}.py"
    search = [os.path.dirname(os.path.abspath(path)), *sys.path]
    with patch.object(sys, "argv", [path, *arguments]), patch.object(sys, "path", search):
        if shared:
            with open(path, "rb") as script:
                exec(compile(script.read(), path, "exec"), variables)
            return
        made = runpy.run_path(path, run_name="__main__")
    variables.update({name: value for name, value in made.items() if not name.startswith("__")})
