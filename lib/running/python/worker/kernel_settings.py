"""Saves the libraries' print options and plot style, so that a later cell's can be taken back without a restart."""

from __future__ import annotations

import copy
import sys
from typing import Any, Callable

#: By setting and library, how to read the settings, and how to put them back.
ACCESS: dict[str, dict[str, tuple[Callable[[Any], Any], Callable[[Any, Any], object]]]] = {
    "print options": {
        "numpy": (lambda np: np.get_printoptions(), lambda np, saved: np.set_printoptions(**saved)),
        "pandas._config.config": (
            lambda config: {
                key: config.get_option(key) for key in config._select_options("^(display|styler)")
            },
            lambda config, saved: [
                config.set_option(key, one) for key, one in saved.items() if config.get_option(key) != one
            ],
        ),
        "polars": (lambda pl: pl.Config.save(), lambda pl, saved: pl.Config.load(saved)),
    },
    "plot style": {
        "matplotlib": (
            # The backend's own two settings are made when the first figure is.
            lambda mpl: {
                key: copy.copy(one)
                for key, one in dict.items(mpl.rcParams)
                if key not in ("backend", "interactive")
            },
            lambda mpl, saved: dict.update(mpl.rcParams, saved),
        ),
    },
}
_saved: dict[tuple[str, int], dict[str, Any]] = {}


def save(setting: str, mark: int) -> None:
    _saved[setting, mark] = {name: read(sys.modules[name]) for name, (read, _) in _loaded(setting).items()}


def restore(setting: str, mark: int) -> bool:
    """False if that cannot be done, as for a library that was imported since."""
    saved, loaded = _saved.get((setting, mark), {}), _loaded(setting)
    if not saved or set(saved) != set(loaded):
        return False
    for name, (_, write) in loaded.items():
        write(sys.modules[name], saved[name])
    return True


def _loaded(setting: str) -> dict[str, Any]:
    return {name: access for name, access in ACCESS.get(setting, {}).items() if name in sys.modules}
