"""What the run depended on besides its code: modules, the system, the CPU, BLAS and the font library."""

from __future__ import annotations

import contextlib
import os
import re
import sys
from typing import Any

from ..values.objects import is_library_path


def describe_modules(before: set[str]) -> dict[str, Any]:
    """Those imported since `before`: installed ones by top-level name, the project's own in full."""
    installed, own = set(), set()
    for name in sys.modules.keys() - before:
        path = getattr(sys.modules.get(name), "__dict__", {}).get("__file__")
        if type(path) is str and ("site-packages" in path or "dist-packages" in path):
            installed.add(name.partition(".")[0])
        elif type(path) is str and not is_library_path(path):
            own.add(name)
    version = ".".join(map(str, sys.version_info[:3]))
    return {
        "version": version,
        "path": [*filter(os.path.isdir, sys.path)],
        "installed": sorted(installed),
        "own": sorted(own),
    }


def describe_machine() -> dict[str, str]:
    system = os.uname() if hasattr(os, "uname") else None
    found = {"system": f"{system.sysname} {system.machine}" if system else "Windows"}
    found["cpu"] = os.environ.get("PROCESSOR_IDENTIFIER") or (system.machine if system else "unknown")
    with contextlib.suppress(OSError, TypeError), open("/proc/cpuinfo") as details:
        found["cpu"] = re.search(r"model name\s*: (.*)", details.read(4096))[1]  # type: ignore[index]
    if "numpy" in sys.modules:
        found.update(_blas())
    fonts = sys.modules.get("matplotlib.ft2font")
    if fonts:
        found["fonts"] = f"FreeType {fonts.__freetype_version__}"
    return found


def peak_memory() -> int:
    if sys.platform == "win32":
        return 0
    import resource

    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)


def _blas() -> dict[str, str]:
    """OpenBLAS picks its kernels by CPU when it loads, so only the loaded library can say which."""
    import ctypes

    with contextlib.suppress(Exception):
        core: Any = (
            sys.modules.get("numpy._core._multiarray_umath") or sys.modules["numpy.core._multiarray_umath"]
        )
        library = ctypes.CDLL(core.__file__)
        for spelling in ("scipy_openblas_{}64_", "scipy_openblas_{}", "openblas_{}64_", "openblas_{}"):
            if hasattr(library, spelling.format("get_config")):
                config, kernel, threads = (
                    getattr(library, spelling.format(f"get_{name}"))
                    for name in ("config", "corename", "num_threads")
                )
                config.restype = kernel.restype = ctypes.c_char_p
                return {
                    "blas": f"{' '.join(config().decode().split()[:2])} {kernel().decode()}",
                    "threads": str(threads()),
                }
    name = "unknown"
    with contextlib.suppress(Exception):
        name = "{name} {version}".format(
            **sys.modules["numpy"].show_config("dicts")["Build Dependencies"]["blas"]
        )
    return {"blas": name, "threads": os.environ.get("OMP_NUM_THREADS") or str(os.cpu_count())}
