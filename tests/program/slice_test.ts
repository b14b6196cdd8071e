import assert from "node:assert/strict";
import { chooseResults, effectsOfStatement, sliceFor, withNeeds } from "../../lib/source/program/mod.ts";
import { analysisOf, cellsOf } from "./support.ts";

/** The last cell needs every other, but those that start with `~`. */
const SLICES: Record<string, string> = {
  "a name": "~a = 0 | a = 1 | ~b = a | a",
  "an alias": "a = [] | b = a | b.append(1) | ~len(b) | a",
  "a part": "import json | d = json.loads('{}') | part = d['k'] | part['x'] = 1 | d",
  "a container": "a = [] | d = {'k': a} | a.append(1) | d",
  "what was stored": "a = [] | d = [] | d.append(a) | a.append(1) | d",
  "not the container": "a = [1] | ~d = [a] | ~d.append(2) | a",
  "a function's global": "k = 1 | def f(): return k | ~g = 2 | f()",
  "a function's argument": "def add(to): to.append(1) | a = [] | add(a) | a",
  "a generator":
    "import numpy as np | r = np.random.default_rng(0) | x = r.random() | ~y = x + 1 | r.random()",
  "an iterator": "it = iter([1, 2]) | for x in it: break | list(it)",
  "a generator function": "def g(): yield 1 | it = g() | sum(it) | list(it)",
  "a stream since its seed":
    "import random | ~random.random() | random.seed(1) | random.random() | random.random()",
  "not another stream": "import random, numpy | ~numpy.random.rand() | random.random()",
  "a frame's sample": "import numpy, pandas | df = pandas.DataFrame() | df.sample(2) | numpy.random.rand()",
  "an unseeded fit":
    "import numpy | from sklearn.cluster import KMeans | m = KMeans() | m.fit([]) | numpy.random.rand()",
  "not a look": "import pandas | df = pandas.read_csv('a') | ~df.info() | ~df.plot() | ~df.corr() | len(df)",
  "an unknown method": "import lib | m = lib.Model() | m.train() | ~m.predict(1) | m",
  "an unknown function": "import lib | a = [] | lib.fill(a) | a",
  "the last fit": "from sklearn.svm import SVC | m = SVC() | ~m.fit(1) | m.fit(2) | m.score(3)",
  "a pipeline's step":
    "from sklearn import svm, pipeline | s = svm.SVC() | ~a = pipeline.make_pipeline(s) | ~a.fit(1) | b = pipeline.make_pipeline(s) | b.fit(2) | s.coef_",
  "a file": "~open('a', 'w') | open('a', 'w') | ~open('b', 'w') | open('a', 'a') | open('a').read()",
  "a file's handle": "f = open('a', 'w') | f.write('x') | f.close() | open('a').read()",
  "a computed path": "for n in 'ab': open(f'{n}.txt', 'w') | ~open('b.csv', 'w') | open('a.txt')",
  "a database":
    "import sqlite3 | c = sqlite3.connect('a') | k = c.cursor() | k.execute('') | sqlite3.connect('a')",
  "the folder": "import os | os.chdir('..') | ~os.getcwd() | ~!ls | !unzip a.zip | open('a')",
  "a plot's style":
    "import matplotlib.pyplot as plt | plt.rcParams['a'] = 1 | ~plt.plot([1]) | plt.plot([2])",
  "no style for data": "~import seaborn | ~seaborn.set_theme() | 1 + 1",
  "an earlier figure": "import matplotlib.pyplot as plt | fig, ax = plt.subplots() | ax.plot([1]) | fig",
  "print options": "import numpy | numpy.set_printoptions(2) | print(1)",
  "a library's state": "import decimal | decimal.getcontext().prec = 3 | 1",
  "a file that a function writes": "def save(p): open(p, 'w') | save('a') | ~save('b') | open('a')",
  "what a function was given": "import lib | def go(m): m.train() | a = lib.A() | ~b = [a] | go(a) | a",
  "a submodule": "import os.path | import os | os",
  "a name in a string": "import pandas | df = pandas.DataFrame() | n = 1 | df.query('a > @n')",
  "names found at run time": "a = 1 | b = 2 | globals()['a']",
  "a frame in a dict":
    "F | parts = {'a': df} | for name, frame in parts.items(): frame.dropna(inplace=True) | len(df)",
  "one key of a dict": "a = [] | b = [] | d = {'a': a, 'b': b} | d['a'].append(1) | len(a)",
  "not another key": "a = [] | ~b = [] | ~d = {'a': a, 'b': b} | ~d['b'].append(1) | len(a)",
  "a frame's holder":
    "F | class C:\n  def __init__(self, f): self.f = f\n  def tidy(self): self.f.dropna(inplace=True) | c = C(df) | c.tidy() | len(df)",
  "not a holder's look":
    "F | ~class C:\n  def __init__(self, f): self.f = f\n  def size(self): return len(self.f) | ~c = C(df) | ~c.size() | len(df)",
  "not a function's copy":
    "F | ~def f(d):\n  d = d.copy()\n  d['x'] = 1\n  return d | ~other = f(df) | len(df)",
  "not a selection": "F | ~few = df[df.a > 1] | ~few['x'] = 1 | ~some = df[['a']] | ~some['y'] = 2 | len(df)",
  "a column": "F | column = df['a'] | column.fillna(0, inplace=True) | df",
  "a frame's values": "F | v = df.to_numpy() | v[0] = 1 | df",
  "a flag for inplace": "F | flag = False | df.dropna(inplace=flag) | ~df.dropna(inplace=False) | df",
  "spread keywords": "F | how = {'inplace': True} | df.dropna(**how) | df",
  "a piped function": "F | def f(d): d['x'] = 1 | df.pipe(f) | ~df.pipe(len) | df",
  "a piped function of a library": "F | import lib | df.pipe(lib.clean) | df",
  "a list in a cell of a copy": "F | other = df.copy() | other.tags.apply(lambda tags: tags.append(1)) | df",
  "a patched method":
    "F | def tidy(self): self.dropna(inplace=True) | pd.DataFrame.tidy = tidy | df.tidy() | df",
  "a method found by name": "F | getattr(df, 'dropna')(inplace=True) | df",
  "a pandas option that computes":
    "import pandas as pd | ~pd.set_option('display.width', 9) | pd.set_option('mode.copy_on_write', True) | x = 1",
  "print options in a text": "N | np.set_printoptions(2) | text = f'{a}'",
  "no copy": "N | np.nan_to_num(a, copy=False); | ~np.nan_to_num(a); | a.sum()",
  "an output argument": "N | np.clip(a, 0, 1, a) | np.sqrt(a, out=a) | ~np.sqrt(a) | a.sum()",
  "a scaler that does not copy":
    "N | from sklearn.preprocessing import StandardScaler | s = StandardScaler(copy=False) | s.fit_transform(a) | a",
  "a step of the project's own":
    "N | from sklearn.pipeline import make_pipeline | class S:\n  def fit(self, X, y=None): X[0] = 0 | make_pipeline(S()).fit(a) | a",
  "not an abandoned model":
    "N | from sklearn import ensemble, linear_model | ~m = ensemble.RandomForestClassifier(random_state=0).fit(a, a) | ~m.score(a, a) | ~m = linear_model.LogisticRegression().fit(a, a) | m = ensemble.RandomForestClassifier().fit(a, a) | m.score(a, a)",
  "a warm start":
    "from sklearn.linear_model import Lasso | m = Lasso(warm_start=True) | m.fit(1) | m.fit(2) | m.coef_",
  "a fit in a branch":
    "from sklearn.svm import SVC | m = SVC() | m.fit(1) | if input(): m.fit(2) | m.score(3)",
  "the fit of what a search clones":
    "from sklearn import svm, model_selection | m = svm.SVC() | m.fit(1) | ~model_selection.GridSearchCV(m).fit(2) | m.score(3)",
  "a model that draws only on large data":
    "N | from sklearn.decomposition import PCA | PCA().fit(a) | ~PCA(random_state=0).fit(a) | np.random.rand()",
  "models in a dict":
    "from sklearn.svm import SVC | m = SVC() | models = {'m': m} | for one in models.values(): one.fit(1) | m.score(2)",
  "an unknown import":
    "import lib | ~import json, pandas | from sklearn.experimental import enable_halving_search_cv | 1",
  "what a library was told of": "import lib | a = [] | lib.watch(a) | a.append(1) | lib.report()",
  "a file that a library may write": "import lib | x = lib.fetch('a') | open('a')",
  "an ending that the writer adds": "N | np.save('x', a) | ~np.save('y', a) | np.load('x.npy')",
  "a path that a branch chooses": "p = 'a' | if input(): p = 'b' | open(p, 'w') | open('a')",
  "a file in a listed folder": "import os | open('out/a', 'w') | os.listdir('out')",
  "a subclass that registers itself":
    "seen = [] | class A:\n  def __init_subclass__(cls): seen.append(cls) | class B(A): pass | len(seen)",
  "a setter":
    "log = [] | class A:\n  def __setitem__(self, k, v): log.append(v) | a = A() | a[0] = 1 | len(log)",
  "a match": "a = [] | match {'k': a}:\n  case {'k': found}: found.append(1) | a",
  "a timed statement": "a = [] | %time a.append(1) | ~%time len(a) | a",
  "the history": "a = [] | a | _.append(1) | a",
  "code in a string": "a = [] | eval('a.append(1)') | a",
  "a quoted annotation": "import decimal | def f(x: 'decimal.Decimal'): pass | f",
  "a loop that may not run": "x = 1 | n = int(input()) | for i in range(n): x = 2 | x",
  "a defaultdict's lookup": "import collections | d = collections.defaultdict(int) | d['a'] | len(d)",
  "a cursor that is looked at": "import lib | rows = lib.query() | for row in rows: print(row) | list(rows)",
  "a file in chunks":
    "import pandas as pd | chunks = pd.read_csv('a', chunksize=2) | for one in chunks: break | pd.concat(chunks)",
  "not a look at what a file gave":
    "rows = [line for line in open('a')] | pairs = list(zip(rows, rows)) | ~print(pairs[0]) | len(pairs)",
  "a shallow copy": "F | other = df.copy(deep=False) | other.iloc[0] = 1 | df",
  "a flag in its place": "N | np.nan_to_num(a, False) | a",
  "the fit of a model that is drawn":
    "from sklearn import tree | m = tree.DecisionTreeClassifier(random_state=0) | m.fit(1) | tree.plot_tree(m)",
  "the fit of a model that is described":
    "from sklearn import tree | m = tree.DecisionTreeClassifier(random_state=0) | m.fit(1) | tree.export_text(m)",
  "the data that a model keeps":
    "N | from sklearn.neighbors import NearestNeighbors | m = NearestNeighbors().fit(a) | a[0] = 1 | m.kneighbors()",
  "not print options for a number": "N | ~np.set_printoptions(2) | text = f'{a.sum():.1f}' + '%d' % a.max()",
  "a path made with %": "for n in 'ab': open('%s.txt' % n, 'w') | open('a.txt')",
  "a loop that calls a function": "a = [] | def f(x): return [x] | ~for i in range(3): f(i) | len(a), f",
  "a method named in a string":
    "F | import operator | operator.methodcaller('dropna', inplace=True)(df) | df",
  "an accessor":
    "F | @pd.api.extensions.register_dataframe_accessor('own')\nclass A:\n  def __init__(self, f): self.f = f\n  def fix(self): self.f.dropna(inplace=True) | df.own.fix() | df",
  "a method's output argument": "N | a.clip(0, 1, a) | ~a.clip(0, 1) | a",
  "a transformer that gives its input":
    "N | from sklearn.preprocessing import FunctionTransformer | b = FunctionTransformer().fit_transform(a) | b[0] = 0 | a",
  "a method that is handed on": "import json | log = [] | json.loads('{}', object_hook=log.append) | log",
  "a test of truth": "log = [] | class A:\n  def __bool__(self): log.append(1) | a = A() | if a: pass | log",
  "an exception": "a = [] | try: raise ValueError(a)\nexcept ValueError as e: e.args[0].append(1) | a",
  "a submodule that another import loads":
    "import xml | from xml.dom import minidom | ~from xml.sax import handler | xml.dom.minidom",
  "code that a timer runs":
    "import timeit | a = [] | def f(): a.append(1) | _ = timeit.timeit('f()', globals=None) | a",
  "not a backend that a script chooses": "~get_ipython().run_line_magic('matplotlib', 'inline') | open('a')",
  "settings that a library loads":
    "import os, dotenv | dotenv.load_dotenv(dotenv.find_dotenv()) | found = dotenv.load_dotenv() | os.getenv('A')",
  "a setting whose old value is kept": "import locale | old = locale.setlocale(0) | f'{1:n}'",
  "a list in a listed column": "F | for tags in df.tags.tolist(): tags.append(1) | df",
  "a dict in a selection": "F | few = df[df.a > 1] | for meta in few.meta: meta['k'] = 1 | df",
  "a default in a cell": "F | df.dropna().meta.apply(lambda m: m.setdefault('k', 0)) | df",
  "a cell of the original": "F | few = df[df.a > 1] | for meta in df.meta: meta['k'] = 1 | few",
  "not a copy's own cells":
    "F | ~few = df.dropna() | ~few.loc[0, 'a'] = 1 | ~few['a'][0] = 1 | ~names = df.columns.tolist() | ~names.remove('a') | df",
  "records that are split":
    "from sklearn.model_selection import train_test_split as split | rows = [{}] | some, rest = split(rows) | for row in some: row['k'] = 0 | rows",
  "a step that does not copy":
    "N | from sklearn import pipeline, preprocessing | s = preprocessing.StandardScaler() | s.set_params(copy=False) | pipeline.make_pipeline(s).fit(a) | a",
  "a cast": "F | import typing | typing.cast(object, df).dropna(inplace=True) | df",
  "a query that is put together":
    "F | limit = df.a.max() | ~other = 1 | parts = ['a > @limit'] | df.query(' and '.join(parts))",
  "a query from a file": "F | limit = df.a.max() | ~df.describe() | df.query(open('q').read())",
  "a query with a part from a file":
    "F | limit = 1 | part = f'{input()}' | text = 'a > %s' % part[1:] | df.query(expr=text)",
  "a name that a query is given": "F | limit = 1 | name = 'limit' | df.query(f'a > @{name}')",
  "not other names for a query with a number or a quoted text":
    "F | ~other = 1 | top = 2 * df.a.mean() | df.query(f'a > {top} and b == \"{df.b[0]}\"').query('b == \"%s\"' % df.b[0])",
  "a table of a query from a file": "F | import duckdb | few = df.head() | duckdb.sql(open('q').read())",
  "a quoted table that a file names":
    "F | import duckdb | few = df.head() | duckdb.sql(f'from \"{input()}\"')",
  "a table of which the code has the start":
    "F | import duckdb | df_1 = df.head() | n = 1 | duckdb.sql(f'from df_{n}')",
  "each table of a query":
    "F | import duckdb | few = df.head() | ~other = 1 | duckdb.sql('select * from df, few')",
  "a formula from a file": "F | import patsy | import numpy as np | patsy.dmatrices(open('f').read(), df)",
  "a patch by name":
    "import math | from unittest import mock | mock.patch('math.floor', round).start() | math.floor(1)",
  "a patch through vars": "import math | vars(math)['floor'] = round | math.floor(1)",
  "a patch through the dict's methods": "import math | math.__dict__.update(floor=round) | math.floor(1)",
  "a patch through both": "import math | vars(math).update(floor=round) | math.floor(1)",
  "a default factory":
    "from dataclasses import dataclass, field | k = 1 | @dataclass\nclass C:\n  x: int = field(default_factory=lambda: k) | k = 2 | C().x",
  "a mode among spread keywords":
    "F | df.to_csv('o') | how = {'mode': 'a'} | df.to_csv('o', **how) | open('o')",
  "two models from one function":
    "from sklearn.svm import SVC | def make(): return SVC() | m, n = make(), make() | m.fit(1) | n.fit(2) | m.score(3)",
  "a function of numpy that the table lacks":
    "N | from numpy.lib import recfunctions | recfunctions.assign_fields_by_name(a, 0) | a",
  "a function of scipy that the table lacks": "N | from scipy.linalg import blas | b = blas.dscal(2, a) | a",
  "a function of scikit-learn's utilities":
    "N | from sklearn.utils import extmath | u, v = extmath.svd_flip(a, a) | a",
  "a method of an array that the table lacks": "N | a.harden_mask() | ~a.argsort() | a",
  "a method of a frame that the table lacks": "F | df.index.set_later('x') | ~df.nlargest(1, 'a') | df",
  "a view that the table lacks": "N | b = np.matrix_transpose(a) | b[0] = 1 | a",
  "a late argument that works in place":
    "N | m = np.median(a, 0, None, True) | ~np.median(a, 0) | np.deg2rad(a, a) | np.sum(*[a, 0, None, a]) | a",
  "an index that a copy shares": "F | other = df.assign(b=1) | other.index.name = 'x' | df",
};

/** Cells that many rows start with. */
const OPENINGS: Record<string, string> = {
  F: "import pandas as pd\ndf = pd.read_csv('a.csv')",
  N: "import numpy as np\na = np.loadtxt('a.txt')",
};

for (const [name, notebook] of Object.entries(SLICES)) {
  Deno.test(`a slice follows ${name}`, async () => {
    const cells = cellsOf(notebook).map((cell) => OPENINGS[cell] ?? cell);
    const { graph } = await analysisOf(cells.map((cell) => cell.replace(/^~/, "")));
    const slice = withNeeds(graph, graph.cells[cells.length - 1].statements);
    const kept = new Set([...slice].map(({ cell }) => cell.index));
    assert.deepEqual(cells.filter((_, at) => kept.has(at)), cells.filter((cell) => cell[0] !== "~"));
  });
}

Deno.test("an import of the project's own module stays if it changes what a result reads", async () => {
  const files = {
    "units.py": "TABLE = {}",
    "more.py": "import units\nunits.TABLE['km'] = 1",
    "idle.py": "X = 1",
  };
  const { graph } = await analysisOf(
    cellsOf("import units | import more | import idle | len(units.TABLE)"),
    files,
  );
  const slice = withNeeds(graph, graph.cells[3].statements);
  assert.deepEqual([...slice].map(({ cell }) => cell.index).sort(), [0, 1, 3]);
});

Deno.test("a statement tells what it reads, binds and mutates", async () => {
  const { graph } = await analysisOf(
    cellsOf("import random\nr = random.Random(1) | x = r.random() | r.random() | 1"),
  );
  const { reads, binds, mutates } = effectsOfStatement(graph, graph.cells[1].statements[0]);
  assert.deepEqual([[...reads], [...binds], [...mutates]], [["r"], ["x"], ["r"]]);
});

Deno.test("code with too many links to follow is kept whole", async () => {
  const chain = Array.from({ length: 1100 }, (_, at) => `m${at + 1} = [m${at}]`).join("\n");
  const { graph } = await analysisOf(["m0 = []\nidle = 1", chain, "m0.append(1)", "size = len(m0)"]);
  const { kept } = sliceFor(graph, { results: chooseResults(graph, { keep: ["size"] }), level: "tight" });
  assert.equal(kept.size, 1104);
});

Deno.test("a file that is a result needs a call of unknown effect that is given its name", async () => {
  const { graph } = await analysisOf(
    cellsOf("import lib | open('o', 'w') | n = lib.sign('o') | m = len('o')"),
  );
  const results = chooseResults(graph, { keep: ["o"], outputs: [{ name: "o", role: "file", cell: 1 }] });
  const { kept } = sliceFor(graph, { results, level: "tight" });
  assert.deepEqual([...kept].map(({ cell }) => cell.index).sort(), [0, 1, 2]);
});

Deno.test("a slice keeps what prints into a file or an object, and a call that is there to raise", async () => {
  const notebooks = [
    "import logging | ~print(0) | logging.basicConfig(filename='a.log') | if big: logging.warning('x') | r = 1",
    "import io, sys | kept = sys.stdout = io.StringIO() | if big: print('x') | r = kept.getvalue()",
    "import pandas | df = pandas.read_csv('a') | df.merge(df, validate='1:1') | ~df.merge(df) | r = len(df)",
    "import numpy as np | a = np.loadtxt('a') | ~np.log(a) | np.seterr(all='raise') | 1 / a | ~print(len(a), a.shape) | r = len(a)",
    "import numpy as np, warnings | a = np.loadtxt('a') | warnings.simplefilter('error') | b = a.astype(int) | r = len(a)",
    "import numpy as np, warnings | a = np.loadtxt('a') | warnings.simplefilter('ignore', Warning) | ~np.log(a) | r = len(a)",
    "import numpy as np | a = np.loadtxt('a') | with np.errstate(all='raise'): np.log(a) | ~np.log(a) | r = len(a)",
  ];
  for (const cells of notebooks.map(cellsOf)) {
    const { graph } = await analysisOf(cells.map((cell) => cell.replace(/^~/, "")));
    const { kept } = sliceFor(graph, { results: chooseResults(graph, { keep: ["r"] }), level: "tight" });
    const indices = new Set([...kept].map(({ cell }) => cell.index));
    assert.deepEqual(cells.filter((_, at) => indices.has(at)), cells.filter((cell) => cell[0] !== "~"));
  }
});
