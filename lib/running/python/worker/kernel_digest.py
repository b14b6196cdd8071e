"""A checksum of an object's state. It tells whether a cell changed the object, and whether a rerun gave an equal one."""

from __future__ import annotations

import functools
import gc
import pickle
import re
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
#: Types whose pickle holds all that they are. Another may stand for more, as a lazy frame does for its file.
PLAIN_DATA = re.compile(
    r"(builtins|collections|array|datetime|decimal|fractions|pathlib|re|uuid|random|functools|types|argparse|zoneinfo"
    r"|pickle|_cython_\w+|dateutil|pytz|numpy|scipy|sklearn|statsmodels"
    r"|pandas(?!\.io)|pyarrow\.lib|polars\.(dataframe|series|datatypes))\b"
)
#: Two objects that share one of these are still independent.
IMMUTABLE = re.compile(
    r"builtins\.(str|bytes|tuple|frozenset|range|slice|complex|builtin_function_or_method|method_descriptor|module)$"
    r"|(_cython_\w+|datetime|decimal|fractions|pathlib|re|uuid|zoneinfo|dateutil|pytz|pyarrow\.lib|numpy\.dtypes)\."
    r"|numpy\.(dtype|ufunc|bool_?|\w+\d+)$|pandas\..*(Dtype|Index|NAType|NaTType|Timestamp|Timedelta)$"
)
CACHED_FUNCTION = type(functools.lru_cache()(len))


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
    #: By id, the arrays that own the memory of those that it met.
    buffers: dict[int, object]
    is_plain_data = True

    def reducer_override(self, value: Any) -> Any:
        """The user's own objects are read from outside, so that none of the user's code runs."""
        kind = type(value)
        if value is int:
            return NotImplemented
        if issubclass(kind, (type, types.FunctionType, types.ModuleType)) and not self.is_own(value):
            # What a decorator makes of a function has that function's name.
            self.is_plain_data &= kind is not types.FunctionType or not value.__closure__
            return int, (0,), _name_of(value)
        if issubclass(kind, (type, types.FunctionType, types.ModuleType, types.CodeType, CACHED_FUNCTION)):
            self.is_plain_data = False
            return int, (id(value),), _state_of_code(value)
        if kind.__module__ in self.own_modules:
            self.is_plain_data = False
            return int, (id(value),), gc.get_referents(value)
        if any(base.__module__ == "matplotlib.artist" for base in kind.__mro__):
            raise TypeError("a figure is slow to pickle, and never gives the same bytes twice")
        if _size_of(value) > MOST_BYTES:
            raise _TooLarge
        self.is_plain_data &= bool(PLAIN_DATA.match(kind.__module__))
        if any(base.__name__ == "ndarray" for base in kind.__mro__):
            while getattr(value, "base", None) is not None:
                value = value.base
            self.buffers[id(value)] = value
        elif kind.__name__ == "DataFrame" and kind.__module__.startswith("pandas"):
            # pandas regroups a frame's columns when it is only read.
            columns = [(name, column.array) for name, column in value.items()]
            return int, (0,), (value.index, value.columns.names, value.attrs, columns)
        return NotImplemented

    def is_own(self, code: Any) -> bool:
        """Also a function or a class that a library has made for the occasion, which its name does not tell apart."""
        module, _, name = _name_of(code).partition(":")
        return module in self.own_modules or "<" in name


class Digest:
    def __init__(self, value: object, own_modules: set[str]) -> None:
        self._pickler: _StatePickler | None = None
        #: A number, `OPAQUE` or `TOO_LARGE`.
        self.checksum: int | str = TOO_LARGE
        #: An equal checksum then means an equal value, in another process too.
        self.is_plain_data = False
        # Before Python 3.8, pickling cannot be kept from running the user's code.
        if pickle.HIGHEST_PROTOCOL < 5:
            return
        checksum = _Checksum()
        pickler = _StatePickler(checksum, protocol=5)
        pickler.own_modules, pickler.buffers = own_modules, {}
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                pickler.dump(value)
        except _TooLarge:
            return
        except Exception:
            self.checksum = OPAQUE
            return
        self._pickler, self.checksum, self.is_plain_data = pickler, checksum.value, pickler.is_plain_data

    def mutable_parts(self) -> set[int] | None:
        """The ids of the objects in it that can change in place, if all are known. They hold until `release`."""
        pickler: Any = self._pickler
        if pickler is None:
            return None
        parts = (part for _, part in pickler.memo.copy().values() if type(part) is not str)
        return {id(part) for part in parts if _can_change(part, pickler)} | set(pickler.buffers)

    def release(self) -> None:
        """Lets go of the object, and of the copies that pickling has made."""
        self._pickler = None


def data_of(members: Any) -> dict[str, Any]:
    """The members of a class or a module, without Python's own, its modules and the descriptors that hold nothing."""
    members = {
        name: value.__func__ if type(value) in (staticmethod, classmethod) else value
        for name, value in list(members.items())
        if not name.startswith(("__", "_abc_")) and not issubclass(type(value), types.ModuleType)
    }
    return {
        name: value.fget if type(value) is property else value
        for name, value in members.items()
        if type(value) in (types.FunctionType, CACHED_FUNCTION, property)
        or not hasattr(type(value), "__get__")
    }


def _state_of_code(value: Any) -> object:
    """What can change in a function or a class, without a new definition."""
    if type(value) is types.FunctionType:
        return (
            value.__defaults__,
            value.__kwdefaults__,
            vars(value),
            gc.get_referents(*value.__closure__ or ()),
        )
    if type(value) is CACHED_FUNCTION:
        info = value.cache_info()
        # A bounded cache also has its entries in a list, and its dict holds the links of that.
        entries = [part for part in gc.get_referents(value) if not info.maxsize or type(part) is not dict]
        return info.misses, entries
    return data_of(vars(value)) if issubclass(type(value), type) else None


def _name_of(code: Any) -> str:
    """Of a module, a class or a function. A metaclass is passed over, since it may be the user's."""
    if issubclass(type(code), types.ModuleType):
        return f"{types.ModuleType.__getattribute__(code, '__name__')}:"
    read = type.__getattribute__ if issubclass(type(code), type) else getattr
    return f"{read(code, '__module__')}:{read(code, '__qualname__')}"


def _can_change(part: object, pickler: _StatePickler) -> bool:
    if issubclass(type(part), (type, types.FunctionType)):
        return pickler.is_own(part)
    return not IMMUTABLE.match(_name_of(type(part)).replace(":", "."))


def _size_of(value: Any) -> int:
    """Asked first, since some libraries copy all their data to pickle it."""
    if hasattr(type(value), "estimated_size"):
        return int(value.estimated_size())
    return int(value.nbytes) if hasattr(type(value), "nbytes") else 0
