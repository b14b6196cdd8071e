import type { Row } from "./fact.ts";

/** Calls that care where and how functions, classes and variables are defined. */
export const DEFINITIONS: Row[] = [
  {
    in: "collections typing typing_extensions enum dataclasses",
    names: "namedtuple NamedTuple *Enum make_dataclass",
    makes: "class",
  },
  { in: "typing typing_extensions", names: "TypeVar NewType", makes: "type" },
  {
    in: "builtins abc collections contextlib dataclasses enum functools pathlib typing typing_extensions",
    names:
      `abstractmethod asynccontextmanager auto contextmanager dataclass field float frozenset int namedtuple NewType object
      overload Path property range staticmethod classmethod total_ordering tuple TypeVar unique wraps`,
    onlyBuilds: true,
  },
  {
    in: "attr attrs pydantic numba numpy jax",
    names: "dataclass field Field jit njit vectorize",
    onlyBuilds: true,
  },
  {
    in: "builtins functools dataclasses torch",
    names: "staticmethod classmethod lru_cache cache wraps dataclass total_ordering no_grad",
    keepsCode: true,
  },

  { in: "pickle _pickle multiprocessing shelve", names: "*", pickles: "by name" },
  { in: "concurrent.futures torch", names: "ProcessPoolExecutor save multiprocessing.*", pickles: "by name" },
  {
    in: "dask distributed cloudpickle loky joblib.externals",
    on: "dask distributed",
    names: "*",
    pickles: "by value",
  },
  { in: "*", names: "Parallel", pickles: "by value" },
  { in: "*", on: "*", names: "dump to_pickle", pickles: "by name" },
  {
    in: "pickle _pickle cloudpickle dill joblib torch numpy",
    names: "load loads Unpickler",
    unpickles: true,
  },
  { in: "*", names: "read_pickle", unpickles: true },

  {
    in: "unittest doctest cProfile profile sympy",
    names: "main testmod run var init_session",
    searchesMain: true,
  },
  { in: "*", names: "*Temporary* SharedMemory Manager", hasFinalizer: true },

  { in: "asyncio", names: "create_task ensure_future", eventLoop: "starts task" },
  { in: "asyncio", names: "get_running_loop", eventLoop: "needs" },
  { in: "asyncio", names: "run", eventLoop: "turns" },
  { on: "*", names: "run_until_complete", eventLoop: "turns" },
];
