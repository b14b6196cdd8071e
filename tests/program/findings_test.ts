import assert from "node:assert/strict";
import type { FindingKind } from "../../lib/lock/findings/mod.ts";
import { analysisOf, cellsOf } from "./support.ts";
import { asText } from "../../lib/support/prose.ts";

const NP = "import numpy as np\n";
const PD = "import pandas as pd\n";
const DF = `${PD}df = pd.read_csv('a.csv') | `;
const SK = "from sklearn.pipeline import Pipeline, make_pipeline\nfrom sklearn.decomposition import PCA\n";
const ENGINE = `${DF}import sqlalchemy as sa\nengine = sa.create_engine`;
// In pieces, so that no scanner takes this file for a leak.
const KEY = ["9f8e7d6c", "5b4a3f2e", "1d0c"].join("");

/** For each kind, notebooks with the `cell:name` of each finding (cells from 1), and near misses with none. */
const TABLE: Partial<Record<FindingKind, [notebook: string, ...found: string[]][]>> = {
  use_before_def: [
    ["a | b = a | a = 1", "1:a"],
    ["a + b | a = b = 1", "1:a", "1:b"],
    ["a += 1 | a = 0", "1:a"],
    ["a += 1 | a = a + 1"],
  ],
  undefined_name: [
    ["a | a", "1:a"],
    ["x = ( | x"],
    ["spark.range(3) | sc.parallelize([1])"],
    ["sc.transform(1)", "1:sc"],
  ],
  parse_error: [["%sql\nselect a from t"], ["x = ( | y = )", "1:", "2:"], [
    "type A[T] = list[T]\ndef f[T](a: T): pass\nf'{'a'}'",
  ]],
  maybe_undefined: [
    ["if input(): late | late = 1", "1:late"],
    [`${DF}df.apply(lambda row: row * late) | late = 1`, "2:late"],
    ["exec(input()) | x", "2:x"],
    ["%load_ext cython | %%cython\ndef f(): pass | f()", "3:f"],
    ["def f(a: Missing): pass", "1:Missing"],
    ["from __future__ import annotations | def f(a: Missing): pass"],
    ["if input(): x = 1 | x"],
    ["for i in input():\n    if i: print(last)\n    last = i"],
    ["if input(): x | x"],
  ],
  function_reads_undefined: [
    ["def f(): return a + b | g = lambda: a", "1:a", "1:b"],
    ["class A:\n    def f(self): return a", "1:a"],
    ["def f(): return a | a = 1"],
    ["def f(): return a\ndef g():\n    global a\n    a = 1"],
    ["def f():\n    try: return a\n    except NameError: pass"],
    ["def f(): return a | f()"],
  ],
  maybe_star_import: [
    ["from math import * | floor(pi)", "2:floor,pi"],
    ["%pylab inline | plot(1)", "2:plot"],
    ["from math import * | x = 1 | print(x)"],
  ],
  star_import: [["from math import *", "1:math"], ["%pylab", "1:pylab"], ["from math import pi"]],
  redefined_across_cells: [
    ["a = 1 | print(a) | a = 2 | a = 3", "3:a"],
    ["a, b = 1, 2 | a + b | a, b = 3, 4", "3:a,b"],
    ["def f(): pass | f() | def f(): return 1", "3:f"],
    ["a = 1\nprint(a) | a = 2\nprint(a)"],
    ["a = 1 | a = a + 1 | a"],
    ["for i in [1]: t = i | t | for i in [2]: t = i"],
    ["import os | os | import os"],
    ["import matplotlib.pyplot as plt\nfig, ax = plt.subplots() | ax | fig, ax = plt.subplots()"],
  ],
  cross_cell_mutation: [
    ["a = [] | a.append(1) | a.append(2)", "2:a"],
    ["a = {} | a['k'] = 1", "2:a"],
    ["a = {} | a['k'], b = 1, 2", "2:a"],
    ["a = {'k': 1} | del a['k']", "2:a"],
    ["a = [] | a += [1]", "2:a"],
    ["a = input().split() | a += ['b']", "2:a"],
    ["a = [] | print(a.append(1))", "2:a"],
    [`${NP}a = np.random.default_rng(0).normal(size=2) | a *= 2`, "2:a"],
    [`${DF}df.columns = ['a']`, "2:df"],
    [`${DF}df.loc[0, 'a'] = 1`, "2:df"],
    [`${DF}df['a'].fillna(0, inplace=True)`, "2:df"],
    [`${NP}a = np.ones(2) | np.random.shuffle(a)`, "2:a"],
    ["a = []\ndef f(): a.append(1) | f()", "2:a"],
    ["a = []\ndef f(x): g(into=x)\ndef g(into): into.append(1) | f(a)", "2:a"],
    ["class A:\n    def add(self): self.n = 1\na = A() | a.add()", "2:a"],
    ["a = [[1]] | for row in a: row.append(1)", "2:a"],
    ["a = {'k': []} | b = a['k']\nb.append(1)", "2:a"],
    ["a = []\na.append(1) | a"],
    ["a = 1 | a += 1"],
    ["a = []\ndef f(x):\n    x = list(x)\n    x.append(1) | f(a)"],
    ["a = []\ndef f(a): a.append(1) | f([])"],
    ["a = [] | def f(): a.append(1)"],
    [`${DF}df.dropna()`],
    [`${NP}a = np.ones(2) | np.append(a, 1)`],
    ["import os | os.environ['A'] = '1'"],
  ],
  rerun_hazard: [
    ["n = 1 | n += 1", "2:n"],
    ["a = [] | a.append(1)", "2:a"],
    ["n = 1 | m = n * 2\nn = m", "2:n"],
    [`${DF}df['a'] = df['a'] * 2`, "2:df"],
    [`${DF}df['a'] *= 2`, "2:df"],
    [`${DF}df = df.drop(columns='a')`, "2:df"],
    [`${DF}df = df.reset_index()`, "2:df"],
    [`${DF}df = df.dropna().reset_index(drop=True)`],
    [`${DF}df = df[df.a > 0]`],
    [`${DF}df['a'] = df['a'].astype(int)`],
    [`${DF}df['b'] = df['a'] * 2`],
    ["n = 1 | n = 0\nn += 1"],
    ["n = 1 | print(n)\nn = 2"],
    ["a = [] | a.clear()\na.append(1)"],
    ["a = {} | a[1], a[2] = 1, 2"],
  ],
  inspection_only: [
    [`${DF}df.head() | print(df.shape)`, "2:"],
    [`${DF}df.to_csv('b.csv')`],
    [`${DF}assert len(df)`],
    [`${NP} | np.random.seed(0)`],
  ],
  alias: [
    ["a = [] | b = a | b.append(1) | a", "3:a,b"],
    ["a = b = [] | a.append(1) | b", "2:a,b"],
    ["a = []\nb = a\nc = b | c += [1] | a", "2:a,c,b"],
    ["a = []\nb = a\ndef f(x): x.append(1) | f(b) | a", "2:a,b"],
    [`${DF}train = df | train['a'] = 1 | df`, "3:df,train"],
    [`${NP}a = np.ones(4) | b = a[:2]\nb[0] = 0 | a`, "2:a,b"],
    [`${NP}a = np.ones(4) | b = a[[0]]\nb[0] = 0 | a`],
    ["a = [] | b = a[:]\nb.append(1) | a"],
    ["a = [] | b = a.copy()\nb.append(1) | a"],
    ["a = [] | b = a\nb = []\nb.append(1) | a"],
    ["a = 1 | b = a\nb += 1 | a"],
    ["a, b = [], [] | for each in (a, b): each.append(1) | a"],
    ["a = []\ndef f(x): x.append(1) | f(a) | a"],
  ],
  shared_estimator: [
    [`${SK}p = PCA() | a = make_pipeline(p) | b = Pipeline(steps=[('p', p)])`, "3:p"],
    [`${SK}p = PCA()\nq = p | make_pipeline(p), make_pipeline(q)`, "2:p"],
    [`${SK}steps = [('p', PCA())] | Pipeline(steps), Pipeline(steps + [])`, "2:steps"],
    [`${SK}p = PCA()\ndef build(): return make_pipeline(p) | a = build() | b = build()`, "3:p"],
    [`${SK}p = PCA()\ndef build(): return make_pipeline(p) | a, b = build(), build()`, "2:p"],
    [`${SK}p = PCA() | models = {n: make_pipeline(p) for n in 'ab'}`, "2:p"],
    [`${SK}p = PCA()\nall = [] | for n in 'ab': all.append(make_pipeline(p).fit(n))`, "2:p"],
    [`${SK}p = PCA() | a = p.fit(1) | b = p.fit(2)`, "3:p,a,b"],
    [`${SK}p = PCA() | a = make_pipeline(p)\np = PCA()\nb = make_pipeline(p)`],
    [`${SK}def build(step): return make_pipeline(step) | p, q = PCA(), PCA() | build(p), build(q)`],
    [`${SK}def build():\n    p = PCA()\n    return make_pipeline(p) | build() | build()`],
    [`${SK}from sklearn.base import clone\np = PCA() | make_pipeline(p), make_pipeline(clone(p))`],
    [`${SK}name = 'p' | Pipeline([(name, PCA())]), Pipeline([(name, PCA())])`],
    [`${SK}p = PCA() | for n in 'ab': print(make_pipeline(p).fit(n))`],
  ],
  unseeded_randomness: [
    [`${NP}np.random.rand() | np.random.randn()`, "1:numpy.random"],
    [`${NP}np.random.rand() | np.random.seed(0)`, "1:numpy.random"],
    [`${NP}np.random.seed()\nnp.random.rand()`, "1:numpy.random"],
    [`${NP}rng = np.random.default_rng(0) | np.random.rand()`, "2:numpy.random"],
    [`${NP}np.random.seed(0)\nnp.random.default_rng(None)`, "1:default_rng"],
    [`${NP}np.random.seed(0) | from random import choice\nchoice([1])`, "2:random"],
    ["import random\ndef f(): return random.random() | f()", "2:random"],
    ["import torch\ntorch.randn(2)", "1:torch"],
    ["import uuid\nuuid.uuid4()", "1:uuid.uuid4"],
    [`${DF}df.sample(3)`, "2:random_state"],
    ["from scipy import stats\nstats.norm(0).rvs(3)", "1:random_state"],
    ["from sklearn.model_selection import KFold\nKFold(shuffle=True)", "1:random_state"],
    ["from sklearn import ensemble\nensemble.RandomForestRegressor(random_state=None)", "1:random_state"],
    ["from sklearn.model_selection import KFold\nKFold(5)"],
    ["from sklearn.cluster import KMeans\nKMeans(**dict(random_state=0))"],
    [`${NP}SEED = 1\nrng = np.random.default_rng(SEED) | rng.normal()`],
    [`${NP}np.random.RandomState(seed=0).rand()`],
    [`${NP}def seed(): np.random.seed(0) | seed() | np.random.rand()`],
    ["import random\nrandom.Random(0).sample([1], 1)"],
    ["import random\ndef f(): return random.random()"],
    [`${DF}df.sample(3, random_state=0)`],
  ],
  clock_read: [
    ["from datetime import date\ndate.today()", "1:datetime.date.today"],
    ["import datetime as dt\ndt.datetime.now().year", "1:datetime.datetime.now"],
    [`${PD}pd.to_datetime('today')`, "1:pandas.to_datetime"],
    ["import time\nstamp = time.time()", "1:time.time"],
    ["import time\ntime.strftime('%Y')", "1:time.strftime"],
    ["import time\ntime.strftime('%Y', time.gmtime(0))"],
    ["import time\nstart = time.time() | took = time.time() - start"],
    [`${PD}pd.to_datetime('2020-01-01')`],
  ],
  network_access: [
    [`${PD}base = 'https://example.org' | pd.read_csv(f'{base}/a.csv')`, "2:example.org"],
    [`${PD}pd.read_parquet('s3://bucket/a')`, "1:bucket"],
    ["import requests\nrequests.Session().get(input())", "1:requests.Session().get"],
    ["from urllib.request import urlopen\nurlopen('http://me:pw@example.org/a')", "1:example.org"],
    ["import seaborn as sns\nsns.load_dataset('iris')", "1:seaborn.load_dataset"],
    ["!cd data && wget -q https://example.org/a", "1:example.org"],
    ["# !curl https://example.org\nprint('https://example.org')"],
    ["from urllib.parse import urlparse\nurlparse('https://example.org')"],
    [`${PD}requests = pd.read_csv('a.csv')\nrequests.get('a')`],
  ],
  shell_access: [
    ["!ls | x = !ls", "1:"],
    ["import subprocess\nsubprocess.run(['ls'])", "1:"],
    ["import os\nos.system(input())", "1:"],
    ["%%sh\nls", "1:"],
    ["%time 1"],
  ],
  input_overwritten: [
    [`${DF}df.to_csv('./a.csv')`, "2:a.csv"],
    ["p = 'n.txt'\nn = open(p).read() | open(p, 'w').write(n)", "2:n.txt"],
    ["from pathlib import Path\np = Path('d') / 'n'\nn = p.read_text() | p.write_text(n)", "2:d/n"],
    [`${DF}df.to_csv('b.csv') | pd.read_csv('b.csv').to_csv('b.csv')`],
    [`${PD}import os\nif os.path.exists('c'): pd.read_csv('c')\nelse: pd.DataFrame().to_csv('c')`],
  ],
  external_write: [
    ["import requests\nrequests.post('https://example.org')", "1:web service"],
    ["import httpx\nwith httpx.Client() as c: c.delete('/a')", "1:web service"],
    ["import requests\nrequests.request(method='put', url='a')", "1:web service"],
    ["import http.client\nc = http.client.HTTPConnection('h') | c.request('POST', '/')", "2:web service"],
    ["import urllib.request as u\nr = u.Request('a', data=b'') | u.urlopen(r)", "2:web service"],
    ["import requests\ndef send(): requests.post('a') | send()", "2:web service"],
    ["!curl -X POST https://example.org", "1:web service"],
    ["import smtplib\nwith smtplib.SMTP('h') as s: s.send_message(1)", "1:mail server"],
    [`${ENGINE}('postgresql://h/d') | df.to_sql('t', engine)`, "3:database server"],
    [
      `${ENGINE}(f'mysql://{df}') | with engine.begin() as c: c.execute(sa.text('DELETE FROM t'))`,
      "3:database server",
    ],
    [
      "import psycopg2\nc = psycopg2.connect().cursor() | c.execute('''\n  insert into t values (1)''')",
      "2:database server",
    ],
    ["import pymongo\npymongo.MongoClient()['d'].t.insert_one({})", "1:database server"],
    [`${DF}df.to_parquet('s3://bucket/a')`, "2:cloud service"],
    ["import boto3\nboto3.client('s3').upload_file('a', 'b', 'c')", "1:cloud service"],
    ["!aws s3 cp a.csv s3://bucket/a.csv", "1:cloud service"],
    ["!aws s3 cp s3://bucket/a.csv a.csv"],
    ["!curl -fsSL -o a https://example.org|tr -d x"],
    ["import requests\nrequests.get('a').json().update(a=1)\nrequests.request('GET', 'a')"],
    ["import urllib.request as u\nu.urlopen(u.Request('a', headers={}), timeout=1)"],
    ["import requests\ndef send(): requests.post('a')"],
    [`${DF}import sqlite3\nc = sqlite3.connect('a.db')\ndf.to_sql('t', c)\nc.execute('drop table t')`],
    [`${ENGINE}('sqlite:///a.db') | df.to_sql('t', con=engine)`],
    [`${ENGINE}(input()) | df.to_sql('t', engine)`],
    ["import psycopg2\npsycopg2.connect().cursor().execute('select last_update from t')"],
    ["import psycopg2\npsycopg2.connect().cursor().execute('create temp table t (a int)')"],
    ["import pymongo\npd.DataFrame(pymongo.MongoClient().d.t.find()).drop(columns='_id')"],
    ["import boto3\nboto3.client('s3').get_object()['Body'].read().copy()"],
    ["import boto3\nr = boto3.client('s3').list_objects()\nr.copy()"],
    [`${PD}pd.read_csv('s3://bucket/a').to_csv('a')`],
    ["import queue\nqueue.Queue().put(1)"],
  ],
  unpinned_deps: [
    ["%pip install -q pandas 'numpy>=1' scipy==1.0", "1:pandas,numpy"],
    ["!{sys.executable} -m pip install a[b] > /dev/null", "1:a"],
    ["%conda install -y -c conda-forge a b=1", "1:a"],
    ["!pip install -r requirements.txt -e . ./a.whl"],
    ["!pip list"],
  ],
  secret: [
    [`API_KEY = '${KEY}'`, "1:API_KEY"],
    ["connect(user='me', password='hunter22')", "1:password"],
    [`headers = {'X-Api-Key': '${KEY}'}`, "1:X-Api-Key"],
    [`headers = {'Authorization': 'Bearer ${KEY}'}`, "1:bearer token"],
    [`import os\nos.environ['HF_TOKEN'] = '${KEY}'`, "1:HF_TOKEN"],
    [`import os\nos.getenv('APP_SECRET', '${KEY}')`, "1:APP_SECRET"],
    [`%env SERVICE_API_KEY=${KEY}`, "1:SERVICE_API_KEY"],
    ["token = 'abcdefgh12345678'", "1:token"],
    [`# sk-${KEY}`, "1:API key"],
    [`url = 'postgresql://me:${KEY}@h/d'`, "1:password in a URL"],
    ["import os\napi_key = os.environ['API_KEY']\npassword = input('Password: ')"],
    ["api_key = 'YOUR_KEY_HERE'\npassword = ''\nsecret = '<fill in>'"],
    ["token = 'word'\nkey = 'customer_id'\npad_token = '[PAD]'\nsort_key = 'revenue_2020_2021_total'"],
    ["url = f'postgresql://{user}:{password}@h/d'\nsecret = 'DB_PASSWORD'"],
    ["columns = {'password': 'string', 'secret': 'bool'}"],
  ],
};

for (const [kind, rows] of Object.entries(TABLE)) {
  Deno.test(`${kind} is found, and its near misses are not`, async () => {
    const wrong = [];
    for (const [notebook, ...expected] of rows) {
      const { findings } = await analysisOf(cellsOf(notebook));
      const found = findings.filter((finding) => finding.kind === kind)
        .map(({ cells, names }) => `${cells[0] + 1}:${names}`);
      if (found.join() !== expected.join()) wrong.push({ notebook, found });
      assert.ok(!JSON.stringify(findings).includes(KEY), notebook);
    }
    assert.ok(!wrong.length, wrong.map((row) => JSON.stringify(row)).join("\n"));
  });
}

const HISTORY = /_execution|never_executed|stale_output/;
const HISTORIES: [notebook: string, counts: (number | undefined)[], found: string[]][] = [
  ["a = 1 | md:text | a | ", [1, undefined, 2, undefined], []],
  ["a = 1 | a", [], ["no_execution_history"]],
  ["a = 1 | a | # a note", [1, 2], []],
  ["a = 1 | a", [1], ["never_executed 2"]],
  ["a = 1 | a", [1, 5], ["hidden_executions 2"]],
  ["a = 1 |  | a", [1, 2, 3], []],
  ["a = 1 | b = 2", [2, 1], ["out_of_order_execution 2"]],
  ["a = 1 | b = 2", [1, 1], ["out_of_order_execution 2"]],
  ["import os | os", [2, 1], ["out_of_order_execution 2"]],
  ["a = 1 | a", [2, 1], ["stale_output 2", "out_of_order_execution 2"]],
  ["a = [] | a | a.append(1)", [1, 3, 2], ["stale_output 2", "out_of_order_execution 3"]],
  ["a = 1 | a = 2 | a", [1, undefined, 2], ["stale_output 3", "never_executed 2"]],
];

Deno.test("a merged message has every name, and names its cells for either reader", async () => {
  const { findings } = await analysisOf(cellsOf("a, b = 1, 2 | a + b | a, b = 3, 4"));
  const { message } = findings.find(({ kind }) => kind === "redefined_across_cells")!;
  assert.match(asText(message), /^cell 3 defines `a` and `b` afresh after cell 1, so what cell 2 gets/);
  assert.match(asText(message, 0), /^cell 2 defines `a` and `b` afresh after cell 0, so what cell 1 gets/);
});

Deno.test("execution counts tell how the saved session differed from a clean run", async () => {
  for (const [notebook, counts, expected] of HISTORIES) {
    const { findings } = await analysisOf(
      cellsOf(notebook).map((source, at) => ({ source, count: counts[at] })),
    );
    const found = findings.filter(({ kind }) => HISTORY.test(kind))
      .map(({ kind, cells }) => cells.length ? `${kind} ${cells[0] + 1}` : kind);
    assert.deepEqual(found, expected, `${notebook} ${counts}`);
  }
});

Deno.test("a cell that is skipped or expected to fail is no error", async () => {
  const errorsWith = async (tag: string) => {
    const cells = [{ source: "missing\nx = 1", tags: [tag] }, { source: "print 'a'", tags: [tag] }, "x"];
    return (await analysisOf(cells)).findings.filter(({ severity }) => severity === "error")
      .map(({ cells }) => cells[0]);
  };
  assert.deepEqual(await errorsWith("raises-exception"), []);
  assert.deepEqual(await errorsWith("skip-execution"), [2]);
});

Deno.test("silencing takes out one finding in one cell", async () => {
  const { findings } = await analysisOf([
    "a + b  # nbproof: ignore[undefined_name:a]",
    { source: "c", tags: ["nbproof-ignore:undefined_name"] },
    "d  # nbproof: ignore[alias]",
    "a + c",
    "e  # nbproof: ignore",
  ]);
  assert.deepEqual(
    findings.filter(({ severity }) => severity === "error").map(({ cells, names }) => `${cells}:${names}`),
    ["0:b", "2:d", "3:a", "3:c"],
  );
});

Deno.test("the project's own modules are followed", async () => {
  const helpers = "import numpy as np\ndef add(rows): rows.append(np.random.rand())";
  const { findings } = await analysisOf(["import helpers\nrows = []", "helpers.add(rows)"], {
    "helpers.py": helpers,
  });
  for (const kind of ["cross_cell_mutation", "unseeded_randomness"]) {
    assert.equal(findings.find((finding) => finding.kind === kind)?.cells[0], 1, kind);
  }
});
