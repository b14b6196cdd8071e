"""Prints, as JSON, what `from module import *` binds for each module named in the arguments.

A name that stands for a module of another library has that module's name, and any other has null.
"""

import json
import os
import sys


def other_library(value: object, module: str) -> "str | None":
    name = value.__name__ if isinstance(value, type(sys)) else ""
    is_other = name.partition(".")[0] != module.partition(".")[0]
    return name if is_other and sys.modules.get(name) is value else None


# Only installed modules are imported here, never the project's.
sys.path = [entry for entry in sys.path if entry not in ("", os.getcwd())]
found = {}
for module in sys.argv[1:]:
    namespace: "dict[str, object]" = {}
    try:
        exec(f"from {module} import *", namespace)
    except Exception:
        continue
    del namespace["__builtins__"]
    found[module] = {name: other_library(value, module) for name, value in namespace.items()}
print(f"\n{json.dumps(found)}")
