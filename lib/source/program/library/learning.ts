import type { Row } from "./fact.ts";

const ANY = "*";

const STATISTICS =
  `mean median std var sum prod min max amin amax ptp quantile percentile average mode sem skew kurt kurtosis mad iqr
  any all count nunique idxmax idxmin argmax argmin count_nonzero`;

/** What learns from data, and what works row by row. */
export const LEARNING: Row[] = [
  { on: ANY, names: `${STATISTICS} agg aggregate`, rows: "reduces" },
  {
    in: "numpy scipy.stats statistics",
    names: `${STATISTICS} nanm* nanstd nanvar nansum nanq* nanp* stdev`,
    rows: "reduces",
  },
  { in: "numpy.linalg", names: "norm", rows: "reduces" },
  {
    in: "builtins",
    names: "len set frozenset sorted min max sum any all type isinstance",
    rows: "summarizes",
  },
  {
    on: ANY,
    names:
      `unique value_counts describe corr corrwith cov to_dict pivot pivot_table resample first last keys item
      items iteritems memory_usage info first_valid_index last_valid_index score get_feature_names*`,
    rows: "summarizes",
  },
  {
    in: "numpy pandas",
    names:
      "unique bincount histogram* corrcoef cov polyfit shape size crosstab pivot* value_counts is_*_dtype",
    rows: "summarizes",
  },
  { in: "collections", names: "Counter", rows: "summarizes" },
  { in: "scipy.stats", names: "*_normmax linregress pearsonr spearmanr", rows: "summarizes" },
  {
    in: "sklearn.metrics",
    names: "*_score *_error *_loss *_matrix *_report *_curve auc",
    rows: "summarizes",
  },
  {
    in: "sklearn",
    names: "cross_val_score cross_validate compute_*_weight mutual_info_* chi2 f_*",
    rows: "summarizes",
  },
  { on: ANY, names: "fit partial_fit", rows: "trains" },
  { in: "xgboost lightgbm", names: "train cv Dataset", rows: "trains" },
  {
    in: "statsmodels",
    names: "*LS *ls Logit logit Probit probit GLM glm Poisson MNLogit",
    rows: "trains",
  },

  {
    on: ANY,
    names: `shift rolling expanding ewm cumcount ngroup duplicated melt explode stack unstack
      pad backfill`,
    rows: "needs neighbours",
  },
  {
    in: "sklearn scipy.stats pandas",
    names: "cross_val_predict quantile_transform power_transform winsorize rankdata melt merge_asof",
    rows: "needs neighbours",
  },
  {
    on: ANY,
    names: "diff pct_change cumsum cumprod cummax cummin rank ffill bfill interpolate argsort",
    rows: "runs along",
  },
  { in: "numpy", names: "diff cumsum cumprod roll gradient sort argsort convolve", rows: "runs along" },

  { on: ANY, names: "dropna query drop", rows: "filters" },
  {
    on: ANY,
    names: "head tail sample sort_values sort_index drop_duplicates nlargest nsmallest take truncate",
    rows: "selects",
  },
  { in: "sklearn.utils", names: "shuffle resample", rows: "selects" },
  { in: "sklearn", names: "train_test_split", rows: "splits" },
  { on: ANY, names: "fit_resample fit_sample", rows: "resamples" },
  { on: ANY, names: "groupby", rows: "groups" },
  { in: "pandas", on: ANY, names: "merge", rows: "joins" },
  { in: "pandas", names: "concat", rows: "concatenates" },
  { on: ANY, names: "isin map replace", rows: "looks up" },
  { on: ANY, names: "apply applymap pipe assign", rows: "calls back" },

  { on: ANY, names: "fit_transform fit_predict", rows: "fits and applies" },
  { on: ANY, names: "transform inverse_transform", rows: "applies" },
  { on: ANY, names: "predict predict_* decision_function score_samples inplace_predict", rows: "predicts" },
  { in: "pandas", names: "get_dummies", rows: "learns dummies" },
  { in: "pandas", names: "Categorical", rows: "learns categories" },
  { in: "pandas", on: ANY, names: "factorize", rows: "learns codes" },
  { in: "pandas", names: "cut qcut", rows: "learns bins" },
  { in: "sklearn.preprocessing scipy.stats", names: "scale *_scale zscore", rows: "learns scale" },
  { in: "pandas", names: "to_datetime", rows: "learns date format" },

  { in: "numpy", names: "zeros ones full empty arange repeat reshape", rows: "takes a size" },
  { in: "builtins", names: "range", rows: "takes a size" },
  { on: ANY, names: "reshape", rows: "takes a size" },
  { on: ANY, names: "to_numpy as_matrix toarray todense tolist to_list", rows: "makes array" },
  { in: "numpy", names: "array asarray", rows: "makes array" },
];
