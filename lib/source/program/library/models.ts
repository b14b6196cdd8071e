import type { Row } from "./fact.ts";

/** Libraries whose estimators behave as scikit-learn's do. */
const ESTIMATORS = "sklearn imblearn xgboost lightgbm catboost";

/** Libraries that train models. A method that has no row here may change its model. */
export const MODELS: Row[] = [
  { on: "sklearn.pipeline imblearn.pipeline", names: "*", fitsItsSteps: true },
  {
    on: "sklearn.neighbors sklearn.gaussian_process sklearn.kernel_ridge sklearn.semi_supervised",
    names: "*",
    keepsItsData: true,
  },
  { on: ESTIMATORS, names: "*", isEstimator: true },
  { on: "*", names: "predict* decision_function score evaluate forecast", predicts: true },
  { on: "*", names: "score", scores: true },
  { in: "sklearn.metrics sklearn.model_selection", names: "*_score *_error *_loss auc", scores: true },
  {
    on: "sklearn.preprocessing.FunctionTransformer",
    names: "*transform",
    returns: "view or copy",
    gives: "?",
  },
  { on: ESTIMATORS, names: "fit", role: "computes", fits: "afresh", returns: "self" },
  {
    on: ESTIMATORS,
    names: "fit_transform fit_predict fit_resample",
    role: "computes",
    fits: "afresh",
    gives: "numpy",
  },
  {
    on: ESTIMATORS,
    names: "partial_fit set_params set_output",
    role: "computes",
    mutates: "self",
    stores: true,
    returns: "self",
  },
  { on: ESTIMATORS, names: "transform inverse_transform", role: "computes", gives: "numpy" },
  {
    on: ESTIMATORS,
    names:
      `predict* staged_* score* decision_* kneighbors* radius_neighbors* apply sample* aic bic get_feature_names*
      get_support get_n_* get_depth get_*score get_feature_importance feature_importance`,
    role: "computes",
    gives: "numpy",
  },
  { on: ESTIMATORS, names: "get_params", role: "looks", returns: "view or copy", gives: "builtins" },
  { on: ESTIMATORS, names: "save_model", role: "computes" },
  {
    on: "sklearn.model_selection",
    names: "split",
    role: "computes",
    mutates: "self",
    gives: "numpy",
    advances: true,
  },

  { in: ESTIMATORS, names: "set_config register_*", role: "sets up" },
  { in: "sklearn", names: "experimental enable_*", importSetsUp: true },
  {
    in: "sklearn.utils",
    names: "check_* as_float_array column_or_1d",
    returns: "view or copy",
    gives: "numpy",
  },
  { in: "sklearn.utils", names: "inplace_*", mutates: 0 },
  {
    in: "sklearn.utils",
    names: "check_* as_float_array column_or_1d shuffle resample compute_*_weight Bunch",
    role: "computes",
  },
  { in: "sklearn.utils", names: "*", role: "unknown" },
  { in: "sklearn.metrics", names: "make_scorer", returns: "holder" },
  { in: "sklearn", names: "clone", returns: "deep copy" },
  { in: "sklearn.model_selection", names: "train_test_split", returns: "new", gives: "pandas" },
  {
    in: "sklearn",
    names: "cross_val* *_curve permutation_importance shuffle resample",
    returns: "new",
    gives: "numpy",
    isEager: true,
  },
  { in: "sklearn.metrics sklearn.datasets", names: "*", returns: "new", gives: "pandas" },
  { in: "xgboost lightgbm", names: "train cv", role: "computes", returns: "new" },
  {
    in: ESTIMATORS,
    names: "[A-Z]* make_pipeline make_union make_column_*",
    role: "computes",
    returns: "holder",
    gives: undefined,
  },
  { in: ESTIMATORS, names: "*", role: "computes", gives: "numpy" },

  // A model keeps its data, and `fit` gives a new object with the results.
  { in: "statsmodels", names: "*", role: "computes", returns: "holder" },
  { on: "statsmodels", names: "remove_data", mutates: "self" },
  { on: "statsmodels", names: "summary*", role: "looks" },
  { on: "statsmodels", names: "*", role: "computes", returns: "holder" },
];
