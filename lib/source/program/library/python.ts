import type { Row } from "./fact.ts";

const CONTAINERS = "builtins collections";

/** Modules whose functions and methods change nothing, apart from the rows that say otherwise. */
const PLAIN =
  `math cmath statistics decimal fractions numbers datetime zoneinfo dateutil pytz calendar time re string
  textwrap unicodedata json csv pathlib os.path glob fnmatch random hashlib base64 struct uuid platform copy typing
  collections itertools urllib.parse`;

/** Python's builtins, its standard library, and IPython. */
export const PYTHON: Row[] = [
  // `math.__dict__.update(floor=round)` changes the library.
  { in: "*", names: "__dict__.*", role: "sets up" },
  // Showing.
  { in: "builtins", names: "print help display", role: "prints", isEager: true },
  { in: "pprint", names: "pprint pp", role: "prints" },
  {
    in: "IPython.display IPython.core.display IPython.lib.display sys.stdout sys.stderr",
    names: "*",
    role: "prints",
  },
  { in: "logging warnings", names: "debug info warning warn error exception critical", role: "prints" },
  { on: "logging", names: "debug info warning error exception critical", role: "prints" },
  { in: "logging", names: "basicConfig *Handler fileConfig dictConfig", capturesOutput: true },
  { in: "logging", names: "getLogger", role: "computes" },
  { in: "tqdm", names: "pandas", role: "sets up" },
  { in: "tqdm", names: "*", role: "looks", returns: "items", gives: "builtins", advances: true },
  { in: "builtins", names: "len", role: "looks", isEager: true },
  { in: "builtins", names: "dir repr str format round int float bool isinstance range id", role: "looks" },
  { in: "builtins", names: "type", role: "looks", returns: "view or copy", gives: "?" },
  { on: "builtins", names: "join", role: "looks", isEager: true },
  { on: "builtins", names: "format ljust rjust center", role: "looks" },

  // Collections and iterators.
  { in: "builtins", names: "list tuple set frozenset dict sorted sum min max any all next", consumes: true },
  {
    in: "collections functools statistics math asyncio",
    names: "deque Counter reduce mean median fsum prod run",
    consumes: true,
  },
  { on: "builtins ?", names: "join", consumes: true },
  {
    in: "builtins numpy pandas",
    names: "sorted list tuple enumerate reversed array Series",
    keepsLength: true,
  },
  { in: "builtins collections", names: "list set dict sorted Counter deque", givesMutable: true },
  { on: "collections.defaultdict", names: "*", addsMissingKeys: true },
  { in: "builtins", names: "list", converts: true },
  { in: "builtins", names: "list sorted", role: "looks", returns: "items", isEager: true },
  { in: "builtins", names: "tuple set frozenset dict sum", returns: "items", isEager: true },
  { in: "builtins", names: "enumerate zip", role: "looks", returns: "items", advances: true },
  { in: "builtins", names: "iter reversed map filter", returns: "items", advances: true },
  { in: "builtins", names: "next", mutates: 0, accumulates: true },
  {
    in: "builtins functools",
    names: "next min max reduce",
    role: "computes",
    returns: "item",
    isEager: true,
  },
  { in: "builtins re", names: "any all sub subn", isEager: true },
  { in: "builtins", names: "setattr delattr", mutates: 0, stores: true },
  { in: "builtins", names: "getattr vars", returns: "view or copy", gives: "?" },
  { in: "builtins", names: "vars", givesAttributes: true },
  { in: "builtins", names: "staticmethod classmethod property *Error *Exception", returns: "holder" },
  { in: "builtins", names: "memoryview super", returns: "view or copy" },
  { in: "builtins", names: "exec eval __import__ input breakpoint exit quit", role: "unknown" },
  {
    in: "builtins timeit unittest doctest cProfile profile",
    names: "exec eval timeit repeat Timer main testmod run",
    globals: "runs",
  },
  { in: "builtins", names: "globals locals vars dir", globals: "lists" },
  { in: "builtins", names: "list.* dict.* set.* object.*", role: "unknown" },
  { in: "collections", names: "deque OrderedDict defaultdict Counter", returns: "items" },
  {
    in: "collections types",
    names: "ChainMap SimpleNamespace MappingProxyType",
    role: "computes",
    returns: "view or copy",
    gives: "?",
  },
  {
    in: "collections typing enum dataclasses",
    names: "namedtuple NamedTuple *Enum field",
    role: "computes",
    returns: "holder",
  },
  { in: "copy dataclasses", names: "copy replace", role: "computes", returns: "copy" },
  { in: "collections typing", names: "cast User* fromkeys", returns: "view or copy", gives: "?" },
  { on: "collections typing", names: "_make fromkeys", returns: "view or copy", gives: "?" },
  { on: "*", names: "readinto* recv_into", mutates: 0 },
  { in: "struct", names: "pack_into", mutates: 1 },
  { in: "copy", names: "deepcopy", returns: "deep copy" },
  { in: "dataclasses", names: "asdict astuple fields", role: "computes", gives: "builtins" },
  { in: "itertools", names: "*", returns: "items", advances: true },
  {
    in: "heapq bisect",
    names: "heappush heappop heappushpop heapreplace insort*",
    mutates: 0,
    stores: true,
    accumulates: true,
  },
  { in: "heapq", names: "heapify", mutates: 0 },
  { in: "heapq bisect", names: "*", role: "computes", returns: "item" },
  {
    in: "functools operator",
    names: "partial itemgetter attrgetter cmp_to_key",
    role: "computes",
    returns: "holder",
  },
  {
    on: `${CONTAINERS} typing enum operator.itemgetter operator.attrgetter`,
    names: "__call__",
    role: "computes",
    mutates: undefined,
    stores: false,
    returns: "view or copy",
    gives: "?",
  },
  { on: CONTAINERS, names: "keys values items", role: "looks", returns: "items" },
  { on: CONTAINERS, names: "get pop popleft popitem setdefault __getitem__", returns: "item" },
  { on: CONTAINERS, names: "copy", isGlance: true },
  {
    on: CONTAINERS,
    names: "copy union intersection difference symmetric_difference most_common elements _replace _asdict",
    returns: "items",
  },
  {
    on: CONTAINERS,
    names: "__*__ move_to_end symmetric_difference_update send throw",
    mutates: "self",
    stores: true,
  },

  { in: "builtins itertools functools", names: "map filter starmap reduce", callback: 0 },
  { in: "itertools", names: "repeat", returns: "view or copy", gives: "?" },

  // Decorators.
  { in: "functools", names: "lru_cache cache singledispatch", role: "computes", returns: "holder" },
  { in: "functools", names: "wraps", role: "computes", returns: "new" },
  {
    in: "functools dataclasses contextlib abc numba",
    names: "total_ordering dataclass contextmanager abstractmethod jit njit",
    role: "computes",
    returns: "same",
  },
  {
    on: "functools.wraps dataclasses.dataclass numba.jit numba.njit",
    names: "__call__",
    role: "computes",
    returns: "same",
  },

  // Files and text.
  { in: "pathlib os.path", names: "Path PurePath join", joinsPath: true },
  { in: "builtins os", names: "str fspath", joinsPath: true },
  { in: "builtins", names: "str repr format print", formats: true },
  { on: "builtins", names: "format", formats: true },
  {
    in: "csv io",
    names: "reader writer DictReader DictWriter StringIO BytesIO TextIOWrapper",
    role: "computes",
    returns: "holder",
    advances: true,
  },
  { in: "re glob os", names: "finditer iglob scandir walk", advances: true },
  { on: "re pathlib", names: "finditer glob rglob iterdir", advances: true },
  { on: "io gzip bz2 lzma codecs", names: "*", role: "computes" },
  { in: "pickle joblib", names: "load loads", role: "computes", gives: "?" },
  { in: "pickle joblib", names: "dump dumps", role: "computes" },
  {
    in: "json yaml tomllib",
    names: "load loads safe_load dump dumps safe_dump",
    role: "computes",
    gives: "builtins",
  },

  // The clock.
  { in: "datetime pandas arrow pendulum", names: "now utcnow today yesterday", clock: "date" },
  {
    in: "time timeit",
    names: "perf_counter* process_time* monotonic* clock default_timer",
    clock: "stopwatch",
  },
  { in: "time", names: "time time_ns", clock: "timestamp" },
  { in: "time", names: "localtime gmtime ctime asctime strftime", clock: "date by default" },
  { in: "pandas numpy", names: "Timestamp to_datetime date_range datetime64", clock: "parses now" },

  // The process.
  {
    on: "os.environ os.getenv os.getcwd os.path.expandvars os.path.expanduser",
    names: "*",
    tellsOfProcess: true,
  },
  {
    in: "os subprocess",
    names: "system popen run call check_call check_output Popen getoutput getstatusoutput",
    spawns: true,
  },
  {
    on: "builtins.get_ipython IPython.get_ipython",
    names: "system getoutput",
    role: "alters disk",
    spawns: true,
  },
  {
    on: "builtins.get_ipython IPython.get_ipython",
    names: "run_* magic push ex",
    role: "computes",
    bindsNames: true,
  },
  { on: "builtins.get_ipython", names: "*", role: "unknown" },
  { in: "builtins", names: "exec", bindsNames: true },
  { in: "cProfile profile gettext sympy", names: "run install var init_session", bindsNames: true },
  {
    on: "contextlib.suppress contextlib.ExitStack contextlib.AsyncExitStack pytest.raises ipywidgets",
    names: "*",
    swallowsErrors: true,
  },
  {
    in:
      "requests bs4 lxml PIL cv2 skimage networkx nltk openpyxl xlrd pyarrow sqlalchemy IPython ipywidgets shap",
    names: "*",
    importSetsUp: false,
  },
  { on: "numpy pandas os datetime", names: "*", loadsItsSubmodules: true },
  { in: "this antigravity", names: "*", importSetsUp: true },
  {
    in: "os",
    names: "getcwd getenv getpid environ.get cpu_count fspath",
    role: "computes",
    gives: "builtins",
  },
  { in: "os.path", names: "*", role: "computes", gives: "builtins" },
  { in: "os sys.path sys.meta_path sys.path_hooks unittest.mock mock", names: "*", role: "sets up" },
  { in: "sys.modules", names: "pop update setdefault", role: "sets up" },
  { in: "os", names: "chdir", importsGet: "the same" },
  { in: "os sys.path site dotenv findspark", names: "*", importsGet: "other modules" },
  {
    in: "warnings logging numpy pandas scipy sympy sklearn tqdm decimal csv locale",
    names: "*",
    importsGet: "the same",
  },
  { on: "logging", names: "*", importsGet: "the same" },
  { in: "decimal", names: "getcontext", returns: "view" },
  { in: "decimal calendar time", names: "setcontext localcontext setfirstweekday tzset", role: "sets up" },
  { in: "csv", names: "*register_dialect field_size_limit", role: "sets up" },
  { in: "warnings", names: "filterwarnings simplefilter", role: "sets up" },
  { in: "warnings", names: "filterwarnings simplefilter catch_warnings", handlesWarnings: true },
  { in: "gc sys timeit", names: "collect getsizeof default_timer", role: "looks" },

  { in: `builtins ${PLAIN}`, names: "*", role: "computes" },
  { on: `builtins os sys heapq bisect ${PLAIN}`, names: "*", role: "computes", isBuiltinType: true },
];
