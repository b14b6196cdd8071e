import assert from "node:assert/strict";
import { Project } from "../support/project.ts";
import { judgePairs, type Pair } from "./pairs.ts";

Deno.test("objects that keep their state outside their attributes", async () => {
  const setup = `
import collections, ctypes, dask.array as da, duckdb, folium, geopandas as gpd, ipywidgets as w, lightgbm as lgb, networkx as nx
import numpy as np, pandas as pd, polars as pl, shapely, xarray as xr, xgboost as xgb
from IPython.display import Audio, Video
_X = np.random.default_rng(0).normal(size=(60, 2))
def _settings(rate, summary):
    class Settings:
        class training:
            learning_rate = rate
        metric = summary
    return Settings
class Window(collections.deque):
    def __init__(self, items, unit): super().__init__(items); self.unit = unit
class Sales(pd.DataFrame):
    _metadata = ['currency']
def _sales(currency):
    frame = Sales({'n': [1]}); frame.currency = currency
    return frame
class Native:
    def __init__(self, n): self.memory = ctypes.pointer(ctypes.c_int(n))
    def __getstate__(self): return {'n': self.memory[0]}
def _never(block): raise SystemExit('a lazy value was computed')
def _lazy(): return da.ones(2).map_blocks(_never, meta=np.ones(0))`;
  const outcome = await judgePairs(setup, [
    { value: "xgb.XGBClassifier(n_estimators=1, n_jobs=1).fit(_X, _X[:, 0] > 0)", wrong: [[">", "<"]] },
    {
      value: "lgb.LGBMClassifier(n_estimators=1, n_jobs=1, verbose=-1).fit(_X, _X[:, 0] > 0)",
      wrong: [[">", "<"]],
    },
    {
      value: "gpd.GeoDataFrame(geometry=[shapely.Point(0.1 + 0.2, 0)], crs=4326)",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["4326", "3857"], ["0.2", "0.21"]],
    },
    {
      value: "shapely.MultiLineString([[(0, 0), (1, 1)], [(2, 2), (3, 3), (4, 4)]])",
      wrong: [["], [(2, 2), ", ", (2, 2)], ["]],
    },
    { value: "_sales('EUR')", wrong: [["EUR", "USD"]] },
    { value: "Window([1], 'days')", wrong: [["days", "weeks"], ["1", "2"]] },
    { value: "_settings(0.1, np.mean)", wrong: [["1", "2"], ["mean", "median"]] },
    { value: "Native(1)", wrong: [["1", "2"]] },
    { value: "w.VBox([w.IntSlider(4)])", wrong: [["4", "5"]] },
    { value: "folium.Marker([1, 2]).add_to(folium.Map())", wrong: [["2", "3"]] },
    { value: "folium.Marker([1, 2])", wrong: [["2", "3"]] },
    { value: "nx.DiGraph([(1, 2, {'w': 3})])", wrong: [["3", "4"], ["1, 2", "2, 1"]] },
    { value: "nx.Graph([(1, 2), (1, 3)])", wrong: [["(1, 2), (1, 3)", "(1, 3), (1, 2)"]] },
    { value: "nx.DiGraph({1: [], 2: [], 3: [1, 2]})", wrong: [["[1, 2]", "[2, 1]"]] },
    { value: "Audio([0.1, 0.5], rate=8000)", wrong: [["0.1", "0.2"], ["8000", "9000"]] },
    { value: "Video(b'frames', embed=True)", wrong: [["frames", "others"]] },
    { value: "pd.DataFrame({'v': [25]}).style.to_html()", wrong: [["25", "75"]] },
    { value: "'<p>' + 'ab' * 16 + '</p>'", wrong: [["'ab'", "'cd'"]] },
    { value: "pl.LazyFrame({'a': [1]}).filter(pl.col('a') > 5)", wrong: [["5", "6"]] },
    { value: "xr.DataArray(_lazy(), {'t': [7, 8]})", wrong: [["8", "9"]] },
    { value: "[duckdb.sql('select error($$computed$$)'), 1]", wrong: [["), 1", "), 2"]] },
  ]);
  assert.deepEqual(outcome("[7, 9]").left_out.map(({ type }) => type), ["lazy dask Array"]);
});

Deno.test("a package's stand-ins for HTML, media and raw bundles equal IPython's", async () => {
  using project = new Project();
  project.notebook([
    "from IPython.display import HTML, Audio, Image, display_html, publish_display_data\nn = len('ab')",
    "HTML('<b>done</b>')",
    "Image(b'GIF89a' * n)",
    "Audio([[0.1, -0.7], [0.3, n]], rate=8000)",
    "display({'text/plain': str(n)}, raw=True)\ndisplay_html(f'<i>{n}</i>', raw=True)",
    "publish_display_data({'text/plain': str(n)})",
  ]);
  const { json } = await project.nbproof(["pipeline", "nb.ipynb", "--json"]);
  assert.equal(json.verdict, "equivalent");
  const kinds = json.verify.artifacts.map(({ kind }) => kind).sort();
  assert.deepEqual(kinds, ["Audio", "HTML", "Image", "dict", "dict", "dict", "int"]);
});

Deno.test("a long list of records is compared item by item", async () => {
  const setup = `
import time
def _linked(last):
    rows = [{'n': n} for n in [*range(99), last]]
    for row in rows: row['self'] = row
    return rows`;
  const outcome = await judgePairs(setup, [
    {
      value: "[{'n': n, 'x': 0.1 + 0.2 if n else None, 'at': {'y': n != 70}} for n in range(99)]",
      same: [["0.1 + 0.2", "0.3"]],
      wrong: [["70", "71"], ["None", "float('nan')"], ["'n'", "'m'"], ["'n': n", "'n': float(n)"]],
    },
    {
      value: "[{'a': 0} if n != 5 else {'b': 0} for n in range(99)]",
      wrong: [["5", "6"], ["{'b'", "{'a': 0, 'b'"]],
    },
    { value: "[(n, 'a') for n in range(99)]", wrong: [["(n, 'a')", "[n, 'a']"], ["n, 'a'", "'a', n"]] },
    { value: "[{'n': n, 'at': time.time()} for n in range(99)]", wrong: [["': n", "': n % 98"]] },
    { value: "_linked(1)", wrong: [["1", "2"]] },
  ]);
  assert.match(outcome("!= 71").differences[0].path, /^v\d+\[70\]\['at'\]\['y'\]$/);
});

Deno.test("a secret in a long list of records is not stored", async () => {
  using project = new Project();
  project.notebook(["rows = [{'n': n, 'login': {'password': 'hunter' * 2}} for n in range(99)]"]);
  await project.nbproof(["capture", "nb.ipynb", "-o", "ref"]);
  const stored = [...Deno.readDirSync(project.path("ref/blobs"))].map(({ name }) => `ref/blobs/${name}`);
  assert.ok(stored.length);
  for (const name of stored) assert.doesNotMatch(Deno.readTextFileSync(project.path(name)), /hunterhunter/);
});

Deno.test("a file is known by its content, whatever its name", async () => {
  const setup = `
import duckdb, geopandas as gpd, h5py, json, numpy as np, pandas as pd, pathlib, pickle, shapely, sqlite3, time, xarray as xr
def _hdf5(path, unit, **arrays):
    with h5py.File(path, 'w') as file:
        for name, values in arrays.items(): file[f'group/{name}'] = values
        file.attrs['unit'] = unit
def _sql(library, path, code):
    database = library.connect(path)
    for statement in code.split(';'): database.execute(statement)
    database.commit(); database.close()
def _write(path, data): pathlib.Path(path).write_bytes(data)`;
  const noisy = (value: string, same: Pair["same"] = [], wrong: Pair["wrong"] = []) => ({
    ending: "dat",
    value,
    same: [["0.1 + 0.2", "0.3"] as [string, string], ...same],
    wrong: [["0.2", "0.21"] as [string, string], ...wrong],
  });
  const outcome = await judgePairs(setup, [
    noisy("pd.DataFrame({'v': [0.1 + 0.2]}).to_parquet(path)", [["path", "path, compression='gzip'"]], [
      ["]})", "]}, index=range(4, 5))"],
    ]),
    noisy("pd.DataFrame({'v': [0.1 + 0.2]}).to_feather(path)"),
    noisy("_hdf5(path, 'm', a=[0.1 + 0.2], b=['x'])", [["a=[0.1 + 0.2], b=['x']", "b=['x'], a=[0.3]"]], [[
      "'m'",
      "'s'",
    ]]),
    ...["NETCDF4", "NETCDF3_CLASSIC"].map((format) =>
      noisy(`xr.Dataset({'v': ('t', [0.1 + 0.2])}).to_netcdf(path, format='${format}')`, [], [["'t'", "'x'"]])
    ),
    ...["sqlite3", "duckdb"].map((library) =>
      noisy(
        `_sql(${library}, path, f'create table t (v double); insert into t values ({0.1 + 0.2}); create view u as select 1')`,
        [
          ["f'", "f'create table gone (n int); drop table gone; "],
        ],
        [["select 1", "select 2"]],
      )
    ),
    {
      ending: "gpkg",
      value: "gpd.GeoSeries([shapely.Point(1, 2)], crs=4326).to_file(path, layer='sites')",
      wrong: [["4326", "3857"], ["1, 2", "1, 3"]],
    },
    ...["latin-1", "utf-8-sig", "utf-16", "utf-16-be", "utf-32"].map((encoding) =>
      noisy(`_write(path, f'caf\\xe9,v\\na,{0.1 + 0.2}\\n'.encode('${encoding}'))`, [], [
        [encoding, "utf-8"],
        ["xe9", "xe8"],
      ])
    ),
    noisy("_write(path, json.dumps({'v': 0.1 + 0.2}).encode())"),
    noisy("_write(path, f'{time.strftime(\"%X\")},{time.time_ns()} score {0.1 + 0.2}\\n'.encode() * 2)"),
    { ...noisy("np.save(path, np.array([0.1 + 0.2], '>f8'))"), ending: "npy" },
    ...[0, 1, 2].map((protocol) =>
      noisy(
        `_write(path, pickle.dumps({'a': np.array([0.1 + 0.2], '>f8'), 'b': [True, 7**30, 'x \\u20ac ', 1.5]}, ${protocol}))`,
        [],
        [
          ["True", "1"],
          ["ac ", "ac"],
        ],
      )
    ),
    { ending: "parquet", value: "_write(path, b'PAR1 and no more')", wrong: [["no", "so"]] },
  ]);
  assert.match(outcome("0.21]}).to_parquet").differences[0].path, /^f\d+\.dat\['v'\]\[0\]$/);
});

Deno.test("by value, a saved figure is what it plots, or else its pixels", () =>
  judgePairs(
    `
import matplotlib.figure
def _plot(path, draw, font=8, **options):
    with matplotlib.rc_context({'font.size': font}):
        figure = matplotlib.figure.Figure((1, 1))
        draw(figure.add_subplot(**options))
        figure.savefig(path, dpi=30)`,
    ([
      {
        value: "_plot(path, lambda ax: ax.bar(['a', 'b'], [1, 2]))",
        same: [["]))", "]), 9)"]],
        wrong: [["'b'", "'c'"], ["2", "2.001"]],
      },
      {
        value: "_plot(path, lambda ax: ax.imshow([[1, 2, 4]], 'gray'))",
        wrong: [["gray", "jet"], ["2", "2.001"]],
      },
      {
        value: "_plot(path, lambda ax: ax.scatter([1], [2], c='red'))",
        wrong: [["red", "blue"], ["[1]", "[1.001]"]],
      },
      {
        value: "_plot(path, lambda ax: ax.plot([1], [2], [3]), projection='3d')",
        wrong: [["), p", "), 12, p"]],
      },
    ] satisfies Pair[]).map((pair) => ({ ...pair, ending: "png" })),
    ["--by-value"],
  ).then(() => {}));
