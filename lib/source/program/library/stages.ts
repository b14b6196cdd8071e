import type { Row } from "./fact.ts";

const ANY = { in: "*", on: "*" };
const PREPARING =
  "sklearn.preprocessing sklearn.impute sklearn.feature_extraction sklearn.feature_selection sklearn.compose";
const PLOTTING = "matplotlib pylab seaborn plotly altair bokeh";

/** The stage of a notebook that each call is a sign of. */
export const STAGES: Row[] = [
  { in: PREPARING, on: PREPARING, names: "fit partial_fit fit_predict", stage: "features" },
  { ...ANY, names: "fit partial_fit fit_predict train backward curve_fit polyfit minimize", stage: "train" },

  {
    ...ANY,
    names: "predict* score decision_function evaluate cross_val* permutation_importance ttest_*",
    stage: "evaluate",
  },
  { in: "sklearn.metrics", names: "*Display *Display.* pairwise* pairwise.*", stage: undefined },
  { in: "sklearn.metrics", names: "*", stage: "evaluate" },

  {
    in: `${PREPARING} sklearn.decomposition`,
    on: `${PREPARING} sklearn.decomposition`,
    names: "*",
    stage: "features",
  },
  { ...ANY, names: "train_test_split fit_transform get_dummies", stage: "features" },

  {
    ...ANY,
    names: "read_* scan_* load load_* loadtxt genfromtxt fetch_* open_dataset imread urlopen urlretrieve",
    stage: "load",
  },
  { in: "sklearn.datasets requests", on: "sklearn.datasets requests", names: "*", stage: "load" },

  { in: PLOTTING, on: PLOTTING, names: "rcParams.* *style* style.* rc use set_theme", stage: undefined },
  {
    ...ANY,
    names:
      `plot plot.* hist boxplot scatter imshow savefig to_csv to_excel to_parquet to_json to_sql to_html to_markdown
      write_* dump`,
    stage: "report",
  },

  {
    ...ANY,
    names:
      `dropna fillna drop_duplicates drop_nulls fill_null drop rename astype replace to_datetime to_numeric interpolate
      clip strip query`,
    stage: "clean",
  },
  {
    ...ANY,
    names: "groupby group_by merge join concat pivot* resample rolling agg* assign with_columns cut qcut",
    stage: "reshape",
  },
  { in: PLOTTING, on: PLOTTING, names: "*", stage: "report" },

  {
    ...ANY,
    names: "seed manual_seed use rc update set set_* *warnings simplefilter append insert basicConfig print",
    preparesSession: true,
  },
];
