"""A checksum of an object's state, which tells whether a cell changed the object in place."""

from __future__ import annotations

import gc
import pickle
import types
import warnings
import zlib
from typing import Any

#: For state that cannot be read, such as a generator's or a connection's. Any use may change it.
OPAQUE = "opaque"
#: For an object that would take too long. Only the code tells whether it changes.
TOO_LARGE = "too large"
MOST_BYTES = 64 << 20
#: Pickle writes once for each 64 kB of small objects, which cost far more than an array of that size.
MOST_WRITES = 100


class _TooLarge(Exception):
    pass


class _Checksum:
    value = size = writes = 0

    def write(self, data: Any) -> None:
        view = pickle.PickleBuffer(data).raw()
        self.size += view.nbytes
        self.writes += 1
        if self.size > MOST_BYTES or self.writes > MOST_WRITES:
            raise _TooLarge
        self.value = zlib.crc32(view, self.value)


class _StatePickler(pickle.Pickler):
    own_modules: set[str]

    def reducer_override(self, value: Any) -> Any:
        """The user's own objects are read from outside, so that none of the user's code runs."""
        kind = type(value)
        state: object
        if value is int:
            return NotImplemented
        if kind is types.FunctionType:
            is_own = value.__module__ in self.own_modules
            state = (
                (value.__defaults__, vars(value), gc.get_referents(*value.__closure__ or ()))
                if is_own
                else None
            )
        elif issubclass(kind, type):
            state = data_of(vars(value)) if value.__module__ in self.own_modules else None
        elif issubclass(kind, (types.ModuleType, types.CodeType)):
            state = None
        elif kind.__module__ in self.own_modules:
            state = gc.get_referents(value)
        elif any(base.__module__ == "matplotlib.artist" for base in kind.__mro__):
            raise TypeError("a figure is slow to pickle, and never gives the same bytes twice")
        elif _size_of(value) > MOST_BYTES:
            raise _TooLarge
        elif kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas"):
            # pandas regroups a frame's columns when it is only read.
            return (
                int,
                (0,),
                (value.index, value.attrs, [(name, column.array) for name, column in value.items()]),
            )
        else:
            return NotImplemented
        return int, (id(value),), state


def digest_of(value: object, own_modules: set[str]) -> int | str:
    # Before Python 3.8, pickling cannot be kept from running the user's code.
    if pickle.HIGHEST_PROTOCOL < 5:
        return TOO_LARGE
    checksum = _Checksum()
    pickler = _StatePickler(checksum, protocol=5)
    pickler.own_modules = own_modules
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            pickler.dump(value)
    except _TooLarge:
        return TOO_LARGE
    except Exception:
        return OPAQUE
    return checksum.value


def data_of(members: Any) -> dict[str, Any]:
    """The members of a class or a module, without Python's own, its modules and its descriptors."""
    return {
        name: value
        for name, value in list(members.items())
        if not name.startswith(("__", "_abc_"))
        and not issubclass(type(value), types.ModuleType)
        and (type(value) is types.FunctionType or not hasattr(type(value), "__get__"))
    }


def _size_of(value: Any) -> int:
    """Asked first, since some libraries copy all their data to pickle it."""
    if hasattr(type(value), "estimated_size"):
        return int(value.estimated_size())
    return int(value.nbytes) if hasattr(type(value), "nbytes") else 0
