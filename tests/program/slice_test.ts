import assert from "node:assert/strict";
import { dependenciesOf } from "../../lib/source/program/mod.ts";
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
  "a file that a function writes": "def save(p): open(p, 'w') | save('a') | save('b') | open('a')",
  "what a function was given": "import lib | def go(m): m.train() | a = lib.A() | ~b = lib.B() | go(a) | a",
  "a submodule": "import os.path | import os | os",
  "a name in a string": "import pandas | df = pandas.DataFrame() | n = 1 | df.query('a > @n')",
  "names found at run time": "a = 1 | b = 2 | globals()['a']",
};

for (const [name, notebook] of Object.entries(SLICES)) {
  Deno.test(`a slice follows ${name}`, async () => {
    const cells = cellsOf(notebook);
    const { graph } = await analysisOf(cells.map((cell) => cell.replace(/^~/, "")));
    const slice = dependenciesOf(graph).slice(graph.cells[cells.length - 1].statements);
    const kept = new Set([...slice].map(({ cell }) => cell.index));
    assert.deepEqual(cells.filter((_, at) => kept.has(at)), cells.filter((cell) => cell[0] !== "~"));
  });
}

Deno.test("a statement tells what it touches, and what it reaches", async () => {
  const { graph } = await analysisOf(
    cellsOf("import random\nr = random.Random(1) | x = r.random() | r.random() | 1"),
  );
  const dependencies = dependenciesOf(graph);
  const { statements } = graph.cells[1];
  const { sets, changes } = dependencies.touches(...statements);
  assert.deepEqual([[...sets], [...changes]], [["x"], ["r"]]);
  assert.deepEqual([...dependencies.reach(statements)].map(({ cell }) => cell.index), [1, 2]);
});
