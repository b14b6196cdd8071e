// `scripts/old_libraries.ts` builds these Pythons. Without them, these tests are skipped.
import assert from "node:assert/strict";
import { delimiter, dirname, join } from "node:path";
import { entriesOf } from "../../lib/support/file_system.ts";
import { exists } from "../../lib/support/paths.ts";
import { Project, ROOT } from "../support/project.ts";
import { judgePairs } from "./pairs.ts";

const PYTHONS = Deno.env.get("OLD_PYTHONS")?.split(delimiter) ??
  [join(ROOT, "dist/libraries/2018/bin/python")];

const SETUP = `import numpy as np, pandas as pd
from importlib import import_module as _
_X, _y = np.arange(24.0).reshape(12, 2) ** 0.5, np.arange(12.0) % 5
def _frame(n): return pd.DataFrame({'a': [1, n], 'attrs': ['x', None]}, index=pd.Index([10, 20], name='id'))
def _days(n): return pd.date_range('2020-01-0%d' % n, periods=2)`;

/** By library, values whose `7` must not become an `8`. */
const VALUES: Record<string, string[]> = {
  numpy: [
    "np.array([[1.5, 7]])",
    "np.ma.array([7, 2], mask=[0, 1])",
    "np.array([(1, 7.5)], [('id', 'i4'), ('v', 'f8')])",
    "np.array(['a', None, 7], object)",
    "np.random.RandomState(7)",
  ],
  pandas: [
    "_frame(7)",
    "_frame(7).a",
    "_frame(7).describe()",
    "[_frame(1).dtypes, 7]",
    "_frame(7).groupby('attrs')",
    "_frame(7).a.rolling(2)",
    "_frame(1).style.format('{}7')",
    "_frame(7).set_index(['a', 'attrs'])",
    "pd.Series([1], pd.RangeIndex(7, 9, 5))",
    "pd.Series(['a7'] * 2000 + [None])",
    "pd.Series(pd.Categorical(['s'], ['s', '7'], ordered=True))",
    "pd.Categorical(['7', None])",
    "pd.Series(pd.cut([1, 9], [0, 7, 10]))",
    "pd.Series([1, 9]).groupby(pd.cut([1, 9], [0, 7, 10])).size()",
    "pd.Series(_days(7))",
    "pd.Series(_days(7).tz_localize('UTC'))",
    "pd.Series([1, 2], _days(7).tz_localize('Asia/Tokyo'))",
    "pd.Series([1, 2], _days(7).to_period('D'))",
    "pd.Series(_days(7).to_period('D'))",
    "pd.Series(_days(7) - _days(1))",
    "pd.Series([1, 2], _days(7)).resample('D')",
    "[pd.Timestamp('2020-01-07'), pd.NaT]",
    "pd.DateOffset(months=7)",
    "pd.Interval(0, 7)",
  ],
  scipy: [
    "_('scipy.sparse').csr_matrix([[0, 7.0]])",
    "_('scipy.stats').norm(1, 7)",
    "_('scipy.stats').ttest_ind(_y, _y + 7)",
  ],
  sklearn: [
    "_('sklearn.linear_model').Ridge().fit(_X, _y * 7)",
    "_('sklearn.ensemble').RandomForestRegressor(2, random_state=0).fit(_X, _y * 7)",
    "_('sklearn.ensemble').GradientBoostingRegressor(n_estimators=2, random_state=0).fit(_X, _y * 7)",
    "_('sklearn.neighbors').KNeighborsRegressor(1).fit(_X * 7, _y)",
    "_('sklearn.model_selection').GridSearchCV(_('sklearn.svm').SVR(), {'C': [1]}, cv=2).fit(_X, _y * 7)",
  ],
  statsmodels: [
    "_('statsmodels.api').OLS(_y * 7, _X).fit()",
    "_('statsmodels.api').OLS(_y * 7, _X).fit().summary()",
  ],
  xarray: ["_('xarray').DataArray([7.5], {'t': [3]}, 't')", "_('xarray').Dataset({'v': ('t', [7.5])})"],
  pyarrow: [
    "_('pyarrow').Table.from_pandas(_frame(7).astype({'attrs': 'category'}))",
    "_('pyarrow').array([7, None])",
  ],
  polars: ["_('polars').DataFrame({'n': [7, None], 's': ['a', None]})"],
};

function librariesOf(python: string): string[] {
  const lib = join(dirname(python), "../lib");
  return entriesOf(lib).flatMap(({ name }) => entriesOf(join(lib, name, "site-packages"))).map(({ name }) =>
    name
  );
}

for (const python of PYTHONS) {
  const options = { ignore: !exists(python) };

  Deno.test(`values are read whole with ${python}`, options, async () => {
    const values = librariesOf(python).flatMap((library) => VALUES[library] ?? []);
    assert.ok(values.includes("_frame(7)"));
    const outcome = await judgePairs(
      SETUP,
      values.map((value) => ({ value, wrong: [["7", "8"]] })),
      [],
      python,
    );
    assert.deepEqual(values.filter((value) => outcome(value).in_part), []);
  });

  Deno.test(`a figure and chance are locked with ${python}`, options, async () => {
    const script = `import matplotlib.pyplot as plt, numpy as np
total = np.random.rand(9).sum()
plt.bar(['a', 'b'], [1, 7])
plt.show()`;
    using project = new Project({ "changed.py": script.replace("7", "8") });
    project.env.NBPROOF_PYTHON = python;
    project.notebook([script]);
    await project.nbproof(["capture", "nb.ipynb"]);
    const { json } = await project.nbproof(["verify", "-p", "changed.py", "-r", "nb.ipynb", "--json"], 1);
    assert.deepEqual([json.artifacts[0].status, json.figures[0].status], ["identical", "differs"]);
  });
}
