import assert from "node:assert/strict";
import { judgePairs, type Pair } from "./pairs.ts";

Deno.test("values of the standard library", async () => {
  const setup = `
import array, collections, dataclasses, datetime, decimal, enum, fractions, functools, io, pathlib, random, re, time, types, uuid, zoneinfo
@dataclasses.dataclass
class Fit:
    slope: float
class Liar:
    __slots__ = ("_n",)
    def __init__(self, n): self._n = n
    def __eq__(self, other): return True
    def __repr__(self): return "Liar"
class Tagged(list):
    def __init__(self, items, tag): super().__init__(items); self.tag = tag
def configured(rate):
    class Config:
        learning_rate = rate
        def method(self): pass
    return Config()
_rows = [{'n': n} for n in range(600)]
Colour = enum.IntEnum("Colour", "RED GREEN")
Point = collections.namedtuple("Point", "x y")
def ring(first):
    items = [first]
    items.append(items)
    return items
def nested(depth, leaf):
    for _ in range(depth): leaf = [leaf]
    return leaf`;
  const outcome = await judgePairs(setup, [
    { value: "0.1 + 0.2", same: [["0.1 + 0.2", "0.3"]], wrong: [["0.2", "0.2001"], ["0.1 + 0.2", "'0.3'"]] },
    {
      value: "[1.5, float('nan'), float('inf')]",
      wrong: [["float('nan')", "None"], ["'inf'", "'-inf'"], ["1.5, ", ""]],
    },
    { value: "123456789.0", wrong: [["789", "790"], [".0", ""]] },
    { value: "2**80 + 1", wrong: [[" + 1", ""]] },
    { value: "7**9000", wrong: [["9000", "9000 + 1"]] },
    { value: "True", wrong: [["True", "1"]] },
    { value: "None", wrong: [["None", "0"], ["None", "len"]] },
    { value: "'caf\\u00e9'", wrong: [["\\u00e9", "e\\u0301"], ["'caf", "b'caf'.decode() + ' "]] },
    { value: "'x\\udc80'", wrong: [["80", "81"]] },
    { value: "'a' * 5000 + 'b'", wrong: [["'b'", "'c'"]] },
    { value: "b'ab' * 500", wrong: [["500", "499 + b'ac'"]] },
    { value: "1 + 2j", same: [["2j", "2.00000000001j"]], wrong: [["+", "-"]] },
    {
      value: "{'a': 1, 'b': [1, 2, {'c': (3, 4)}]}",
      wrong: [["(3, 4)", "(3, 5)"], ["(3, 4)", "[3, 4]"], ["'a': 1", "'a': 1, 'z': None"]],
    },
    { value: "dict(a=1, b=2)", same: [["a=1, b=2", "b=2, a=1"]] },
    { value: "collections.OrderedDict(a=1, b=2)", wrong: [["a=1, b=2", "b=2, a=1"]] },
    {
      value: "{1: 'x', '1': 'y', 0.3: 'z'}",
      same: [["0.3", "0.1 + 0.2"]],
      wrong: [["1: 'x', '1': 'y'", "1: 'y', '1': 'x'"]],
    },
    { value: "{'__proto__': 1, 'constructor': 2}", wrong: [["1", "3"]] },
    { value: "{'x', 'y', 0.3}", same: [["0.3", "0.1 + 0.2"]], wrong: [["'y'", "'w'"], ["'y', ", ""]] },
    { value: "list(range(1000))", wrong: [["list(range(1000))", "[*range(999), 999.0]"], ["list", "tuple"]] },
    { value: "[0.5] * 100 + [None, 'a']", same: [["0.5", "0.5 + 1e-13"]], wrong: [["None", "float('nan')"]] },
    { value: "[{'id': n} for n in range(100)]", wrong: [["': n", "': n % 99"]] },
    { value: "[]", wrong: [["[]", "[0]"], ["[]", "()"], ["[]", "{}"]] },
    { value: "decimal.Decimal('19.990000000000000001')", wrong: [["001'", "002'"]] },
    { value: "fractions.Fraction(1, 3)", wrong: [["3", "4"]] },
    {
      value: "datetime.datetime(2024, 3, 1, tzinfo=datetime.timezone.utc)",
      wrong: [[", tzinfo=datetime.timezone.utc", ""]],
    },
    { value: "datetime.timedelta(microseconds=1)", wrong: [["1", "2"]] },
    { value: "collections.Counter('abracadabra')", wrong: [["bra'", "brr'"]] },
    { value: "collections.deque([1, 2])", wrong: [["1, 2", "2, 1"]] },
    { value: "collections.defaultdict(list, a=[1])", wrong: [["[1]", "[2]"]] },
    { value: "array.array('d', [1.5])", wrong: [["1.5", "1.6"]] },
    { value: "range(0, 10, 2)", wrong: [["10", "12"]] },
    { value: "re.compile('a+', re.I)", wrong: [[", re.I", ""]] },
    { value: "pathlib.Path('a/b').resolve()", wrong: [["a/b", "a/c"]] },
    { value: "uuid.UUID(int=5)", wrong: [["5", "6"]] },
    { value: "io.StringIO('text')", wrong: [["text", "next"]] },
    { value: "random.Random(1)", wrong: [["1", "2"]] },
    { value: "types.SimpleNamespace(a=1)", wrong: [["1", "2"]] },
    { value: "ValueError('a')", wrong: [["'a'", "'b'"], ["Value", "Key"]] },
    { value: "Colour.RED", wrong: [["RED", "GREEN"], ["Colour.RED", "1"]] },
    { value: "Point(1, 2)", wrong: [["2", "3"]] },
    { value: "Fit(2.0)", same: [["2.0", "2.0 + 1e-13"]], wrong: [["2.0", "2.1"]] },
    { value: "Liar(3)", wrong: [["3", "4"]] },
    { value: "Tagged([1], 'a')", wrong: [["'a'", "'b'"], ["[1]", "[2]"]] },
    { value: "configured(0.1)", wrong: [["1", "2"]] },
    { value: "[_rows, _rows]", same: [["_rows]", "list(_rows)]"]], wrong: [["_rows]", "_rows[::-1]]"]] },
    { value: "(lambda a, b: [a, b, a])(ring(1), ring(2))", wrong: [["b, a]", "b, b]"]] },
    { value: "{'qc_pass': str('lowpass')}", wrong: [["low", "high"]] },
    { value: "ring(1)", wrong: [["1", "2"]] },
    { value: "nested(100, 1)", wrong: [[", 1", ", 2"]] },
    {
      value: "{'score': 0.9, 'at': time.time()}",
      wrong: [["0.9", "0.8"], ["time.time()", "'now'"], [", 'at': time.time()", ""]],
    },
    { value: "[{'n': n, 'at': time.time()} for n in range(3)]", wrong: [["'n': n", "'n': -n"]] },
    { value: "[('a', 0.9, time.time()), ('b', 0.8, time.time())]", wrong: [["0.8", "0.7"]] },
    { value: "{'n': 1, 'at': time.time()}", same: [["time.time()", "time.time() + 86400"]] },
    { value: "{'rows': 2, 'lazy': iter([1])}", wrong: [["2", "3"], ["iter([1])", "None"]] },
  ]);
  assert.match(outcome("(3, 5)").differences[0].path, /^v\d+\['b'\]\[2\]\['c'\]\[1\]$/);
  assert.deepEqual([
    outcome("e\\u0301").differences[0].reference,
    outcome("e\\u0301").differences[0].candidate,
  ], ["'caf\\u00e9'", "'cafe\\u0301'"]);
});

Deno.test("arrays, frames and models", async () => {
  const setup = `
import time, numpy as np, pandas as pd, polars as pl, pyarrow as pa, scipy.sparse as sp, scipy.stats as st, sympy, xarray as xr
import statsmodels.formula.api as smf
from scipy.interpolate import interp1d
from scipy.spatial import cKDTree
from sklearn.ensemble import HistGradientBoostingRegressor, RandomForestRegressor
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import Ridge
from sklearn.model_selection import GridSearchCV, cross_validate
from sklearn.neighbors import KNeighborsRegressor
from sklearn.svm import SVR
_X, _y = np.arange(24.0).reshape(12, 2) ** 0.5, np.arange(12.0) % 5
def _frame(): return pd.DataFrame({'a': [1, 2, 3], 'b': ['x', None, 'z']}, index=pd.Index([10, 20, 30], name='id'))`;
  const outcome = await judgePairs(setup, [
    { value: "np.array([2**62 + 1, 7])", wrong: [[" + 1", ""]] },
    { value: "np.array([2**64 - 1], 'uint64')", wrong: [["- 1", "- 2"]] },
    {
      value: "np.arange(12.0).reshape(3, 4)",
      same: [["4)", "4).copy('F')"], ["4)", "4).astype('>f8')"]],
      wrong: [["3, 4", "4, 3"], ["12.0", "12.0, dtype='f4'"], ["4)", "4).tolist()"]],
    },
    { value: "np.float32([1.5, 2.25])", same: [["1.5", "1.500001"]], wrong: [["1.5", "1.501"]] },
    { value: "np.array([1 + 2j])", same: [["2j", "2.0000000001j"]], wrong: [["+", "-"]] },
    { value: "np.array(2.5)", wrong: [["2.5", "2.6"]] },
    { value: "np.zeros((0, 3))", wrong: [["3", "4"]] },
    { value: "np.array(['2024-01-01', 'NaT'], 'M8[D]')", wrong: [["NaT", "1970-01-01"]] },
    { value: "np.array(['ab', 'c'])", wrong: [["'c'", "'d'"]] },
    { value: "np.longdouble([1]) / 3", wrong: [["3", "4"]] },
    { value: "np.ma.array([1, 2], mask=[0, 1])", same: [["1, 2", "1, 9"]], wrong: [["0, 1]", "0, 0]"]] },
    {
      value: "np.array([(1, 2.5)], [('id', 'i4'), ('v', 'f8')])",
      wrong: [["2.5", "2.6"], ["'id'", "'key'"]],
    },
    { value: "np.array([1, 'a', None, [2]], object)", wrong: [["[2]", "[3]"]] },
    { value: "np.poly1d([1.5, 2])", wrong: [["1.5", "1.6"]] },
    {
      value: "_frame()",
      wrong: [
        ["()", "()[['b', 'a']]"],
        ["()", "().iloc[::-1]"],
        ["()", "().reset_index(drop=True)"],
        ["()", "().astype({'a': 'int32'})"],
        ["()", "().rename_axis('key')"],
        ["()", "().fillna('')"],
        ["()", "().head(2)"],
        ["()", "().assign(c=1)"],
      ],
    },
    {
      value: "_frame().a",
      wrong: [[".a", ".a.rename('z')"], [".a", "[['a']]"], [".a", ".a.rename({10: 11})"]],
    },
    { value: "_frame().groupby('a')", wrong: [["'a'", "'b'"]] },
    { value: "_frame().style.format('{}!')", wrong: [["!", "?"]] },
    { value: "pd.Series([123456789, None])", wrong: [["789", "795"]] },
    { value: "pd.Series(['a'] * 2000 + [None])", wrong: [["None", "''"], ["2000", "1999 + ['b']"]] },
    {
      value: "pd.Categorical(['s'], ['s', 'm'], ordered=True)",
      wrong: [["['s', 'm']", "['m', 's']"], ["'m'", "'l'"], ["True", "False"]],
    },
    { value: "pd.array([1, None], 'Int64')", wrong: [["None", "0"]] },
    {
      value: "pd.array([1.5, None], 'float64[pyarrow]')",
      same: [["1.5", "1.5 + 1e-13"]],
      wrong: [["None", "0"]],
    },
    { value: "pd.Series(pd.arrays.SparseArray([0, 1.5]))", wrong: [["1.5", "2.5"]] },
    {
      value: "pd.to_datetime(['2024-01-01 00:00:00.000000001']).tz_localize('UTC')",
      wrong: [["01'", "02'"], ["'UTC')", "'UTC').tz_convert('Asia/Tokyo')"]],
    },
    { value: "pd.Timestamp('2024-01-01 00:00:00.000000001')", wrong: [["01'", "02'"]] },
    { value: "pd.period_range('2024-01', periods=2, freq='M')", wrong: [["-01", "-02"]] },
    { value: "pd.Series(pd.cut([1, 9], [0, 5, 10]))", wrong: [["5", "6"]] },
    {
      value: "pd.Series([1, 2], pd.MultiIndex.from_tuples([('a', 1), ('a', 2)]))",
      wrong: [["'a', 2", "'a', 3"]],
    },
    { value: "pd.DataFrame([[1, 2]], columns=['v', 'v'])", wrong: [["1, 2", "2, 1"]] },
    { value: "pd.DataFrame({('a', 'min'): [5]})", wrong: [["min", "max"]] },
    {
      value: "pd.DataFrame({'score': [0.9], 'at': [time.time()]})",
      wrong: [["0.9", "0.7"], ["time.time()", "'now'"]],
    },
    {
      value: "pl.DataFrame({'v': [0.5, None], 's': ['a', None], 'l': [[1], []]})",
      same: [["0.5", "0.5 + 1e-13"]],
      wrong: [["5, None", "5, 0.0"], ["[1]", "[2]"], ["'a', None", "'a', ''"]],
    },
    {
      value: "pa.table({'s': ['a', None], 'n': [1, None]})",
      wrong: [["'a', None", "'a', ''"], ["1, None", "1, 0"]],
    },
    {
      value: "sp.csr_matrix(([1.0, 2.0], ([0, 9], [5, 9])), (99_999, 99_999))",
      same: [["[1.0, 2.0], ([0, 9], [5, 9]", "[2.0, 1.0], ([9, 0], [9, 5]"]],
      wrong: [["[5", "[6"], ["2.0", "2.5"]],
    },
    { value: "st.norm(1, 2)", wrong: [["2", "3"]] },
    { value: "st.ttest_ind(_y, _y + 1)", wrong: [["1", "2"]] },
    { value: "interp1d([0, 1], [0, 2])", wrong: [["2]", "3]"]] },
    { value: "cKDTree(_X + 1)", wrong: [["1", "2"]] },
    {
      value: "sympy.Symbol('x') ** 2 + sympy.Float('0.5')",
      wrong: [["2", "3"], ["'x'", "'x', positive=True"]],
    },
    { value: "xr.DataArray([1.5], {'t': [3]})", wrong: [["1.5", "1.6"], ["3", "4"]] },
    {
      value: "KNeighborsRegressor(1).fit(_X, _y)",
      wrong: [["_y", "_y + 1"], ["_X", "_X + 1"], ["(1)", "(2)"]],
    },
    {
      value: "RandomForestRegressor(2, random_state=0).fit(_X, _y)",
      wrong: [["_y", "_y * 2"], ["_X", "_X * 2"]],
    },
    {
      value: "HistGradientBoostingRegressor(max_iter=2, min_samples_leaf=1, random_state=0).fit(_X, _y)",
      wrong: [["_y", "_y[::-1]"]],
    },
    { value: "SVR().fit(_X, _y)", wrong: [["_y", "_y * 2"]] },
    { value: "TfidfVectorizer().fit(['aa bb', 'aa'])", wrong: [["bb", "cc"]] },
    { value: "GridSearchCV(Ridge(), {'alpha': [1, 2]}, cv=2).fit(_X, _y)", wrong: [["_y", "_y * 2"]] },
    {
      value: "GridSearchCV(Ridge(), {'alpha': [1]}, cv=(s for s in [([0, 1], [2, 3])])).fit(_X, _y + 7)",
      wrong: [["7", "8"]],
    },
    { value: "cross_validate(Ridge(1), _X, _y, cv=2)", wrong: [["(1)", "(9)"]] },
    {
      value: "smf.ols('y ~ x', {'x': _X[:, 0], 'y': _y}).fit()",
      wrong: [["_y", "_y * 2"], ["fit()", "fit(cov_type='HC1')"]],
    },
  ]);
  assert.match(outcome("{10: 11}").differences[0].path, /^v\d+\.index\[0\]$/);
  assert.match(outcome("_y + 8").differences[0].path, /^v\d+\['fitted'\]/);
  assert.match(outcome("SVR().fit(_X, _y * 2)").differences[0].path, /^v\d+\['fitted'\]\['_dual_coef_'\]/);
});

Deno.test("the relaxing flags relax only what they name", () =>
  judgePairs("import numpy as np, pandas as pd", [
    {
      value: "pd.DataFrame({'a': [1, 2, 2], 'b': [0.5, 1.5, 2.5]})",
      same: [["})", "}).iloc[::-1][['b', 'a']].reset_index(drop=True).astype({'a': 'float32'})"]],
      wrong: [["0.5, 1.5", "1.5, 0.5"], ["})", "}).drop_duplicates('a')"], ["'b'", "'c'"]],
    },
    {
      value: "pd.DataFrame({'x': [0.3, 0.1 + 0.2], 's': ['a', 'b']})",
      same: [["0.3, 0.1 + 0.2", "0.1 + 0.2, 0.3"]],
    },
    {
      value: "pd.Series(['a', None], dtype='category')",
      same: [["category", "object"]],
      wrong: [["None", "'None'"]],
    },
    {
      value: "pd.Series(pd.to_datetime(['2024-01-01'])).astype('M8[ns]')",
      same: [["[ns]", "[s]"]],
      wrong: [["ns]')", "ns]').astype('i8')"]],
    },
    { value: "[1, 2]", same: [["[1, 2]", "(1.0, 2)"]], wrong: [["1, 2", "2, 1"], ["1", "'1'"]] },
    { value: "2**53 + 1", wrong: [["2**53 + 1", "float(2**53)"]] },
  ], ["--ignore-row-order", "--ignore-column-order", "--ignore-index", "--no-check-dtype"]).then(() => {}));

Deno.test("charts compare by specification and data, whatever ids they were given", () =>
  judgePairs(
    "import altair as alt, bokeh.plotting as bp, numpy as np, pandas as pd, plotly.graph_objects as go\ndef _line(y):\n    p = bp.figure()\n    p.line([1, 2], y)\n    return p",
    [
      {
        value: "go.Figure(go.Bar(y=[1.5, 2.5]))",
        same: [["[1.5, 2.5]", "np.array([1.5, 2.5 + 1e-13])"]],
        wrong: [["2.5", "3"], ["Bar", "Scatter"]],
      },
      {
        value: "alt.Chart(pd.DataFrame({'u': [3, 4]})).mark_point().encode(x='u').interactive()",
        same: [["alt.Chart", "alt.selection_point() and alt.Chart"]],
        wrong: [["4", "5"], ["point", "bar"]],
      },
      { value: "bp.figure().line('x', 'uid', source={'x': [1], 'uid': [7]})", wrong: [["7", "8"]] },
      { value: "_line([3, 4])", same: [["_line", "bp.figure() and _line"]], wrong: [["4", "5"]] },
    ],
  ).then(() => {}));

Deno.test("written files compare by content where bytes would mislead", async () => {
  const setup = `
import dataclasses, gzip, io, json, pathlib, pickle, random, sqlite3, sys, tarfile, time, types, zipfile, zlib
import joblib, matplotlib.figure, numpy as np
def _text(path, text): pathlib.Path(path).write_bytes(text.encode())
def _zip(path, text):
    with zipfile.ZipFile(path, 'w') as archive: archive.writestr(zipfile.ZipInfo('a.txt', (random.randint(1990, 2090), 1, 1, 0, 0, 0)), text)
def _tar(path, text):
    member = tarfile.TarInfo('a.txt'); member.size, member.mtime = len(text), time.time()
    with tarfile.open(path, 'w:gz') as archive: archive.addfile(member, io.BytesIO(text))
def _linked(path, kind, text):
    member = tarfile.TarInfo('a'); member.type, member.mtime = kind, time.time()
    if member.isfile(): member.size = len(text)
    else: member.linkname = text
    with tarfile.open(path, 'w') as archive: archive.addfile(member, io.BytesIO(text.encode()))
def _plot(path, y):
    figure = matplotlib.figure.Figure((1, 1)); figure.subplots().plot(y, 'o'); figure.savefig(path)
def _database(path, value):
    db = sqlite3.connect(path); db.execute('create table t as select ?', [value]); db.commit(); db.close()
@dataclasses.dataclass
class Fit:
    slope: float
def _moved():
    sys.modules['moved'] = types.ModuleType('moved')
    sys.modules['moved'].Fit = moved = dataclasses.make_dataclass('Fit', ['slope'])
    moved.__module__ = 'moved'
    return moved`;
  const outcome = await judgePairs(setup, [
    {
      ending: "csv",
      value: "_text(path, f'id,v\\n007,{0.1 + 0.2}\\n9007199254740993,1\\n')",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["007,", "7,"], ["993", "992"], ["0.2", "0.21"], ["id,v", "id,w"]],
    },
    { ending: "csv", value: "_text(path, f'score,at\\n0.9,{time.time()}\\n')", wrong: [["0.9", "0.8"]] },
    {
      ending: "json",
      value: "_text(path, json.dumps({'a': 0.1 + 0.2, 'n': 2**70, 'x': float('nan')}))",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["70", "70 + 1"], ["float('nan')", "None"], ["float('nan')", "'NaN'"]],
    },
    {
      ending: "txt",
      value: "_text(path, f'score 0.9\\nat {time.time()}\\n')",
      wrong: [["0.9", "0.90"], ["9\\n", "9\\r\\n"]],
    },
    { ending: "bin", value: "pathlib.Path(path).write_bytes(bytes([0, 255]))", wrong: [["255", "254"]] },
    {
      ending: "txt.gz",
      value: "pathlib.Path(path).write_bytes(gzip.compress(b'alpha', mtime=random.randrange(2**30)))",
      wrong: [["alpha", "omega"]],
    },
    {
      ending: "pkl",
      value: "pathlib.Path(path).write_bytes(bytes([128, 2]) + b'cab')",
      wrong: [["cab", "car"]],
    },
    { ending: "zip", value: "_zip(path, 'alpha')", wrong: [["alpha", "omega"]] },
    {
      ending: "tar",
      value: "_linked(path, tarfile.SYMTYPE, 'b')",
      wrong: [["SYMTYPE", "REGTYPE"], ["SYMTYPE", "LNKTYPE"], ["'b'", "'c'"]],
    },
    { ending: "tgz", value: "_tar(path, b'alpha')", wrong: [["alpha", "omega"]] },
    {
      ending: "npy",
      value: "np.save(path, [0.1 + 0.2, 1])",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["0.2", "0.21"]],
    },
    {
      ending: "npz",
      value: "np.savez_compressed(path, a=[0.1 + 0.2])",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["a=", "b="]],
    },
    {
      ending: "pkl",
      value: "pathlib.Path(path).write_bytes(pickle.dumps([Fit(0.1 + 0.2), np.arange(3), {'s'}, -2**70]))",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["0.2", "0.21"], ["(3)", "(1, 4)"], ["'s'", "'t'"], ["-2", "2"]],
    },
    ...[0, 3].map((level): Pair & { ending: string } => ({
      ending: "joblib",
      value:
        `joblib.dump([Fit(np.array([[0.1 + 0.2]])), np.array(['a', None]), np.array(['xy']), np.zeros(2, 'i1,f8'), 'end'], path, ${level})`,
      same: [["0.1 + 0.2", "0.3"], ["Fit", "_moved()"]],
      wrong: [["0.2", "0.21"], ["'a'", "'b'"], ["xy", "xz"], ["zeros", "ones"], ["end", "and"]],
    })),
    ...[4, 5].map((protocol): Pair & { ending: string } => ({
      ending: "pkl",
      value: `pathlib.Path(path).write_bytes(pickle.dumps(np.array([0.1 + 0.2, 1]), ${protocol}))`,
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["0.2", "0.21"], ["])", "]).reshape(2, 1)"]],
    })),
    ...["gzip", "zlib"].map((module): Pair & { ending: string } => ({
      ending: "z",
      value: `pathlib.Path(path).write_bytes(${module}.compress(b'first') + ${module}.compress(b'second'))`,
      wrong: [["second", "other"]],
    })),
    ...["png", "svg", "pdf"].map((ending) => ({
      ending,
      value: "_plot(path, [0, 1, 4])",
      wrong: [["1", "2"]] as [string, string][],
    })),
    { ending: "db", value: "_database(path, 1)", wrong: [["1", "2"]] },
  ]);
  assert.match(outcome("007,{0.1 + 0.21}").differences[0].path, /^f\d+\.csv\['v'\]\[id='007'\]$/);
});
