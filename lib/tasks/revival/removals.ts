// Well-known releases that broke old code. They only save the search some steps: it finds other ones by itself.
import { daysAfter } from "../../running/environment/releases.ts";

/** The month of a release, the errors that it began, and code that cannot run from then on. */
const REMOVALS: [month: string, error: RegExp, code?: RegExp][] = [
  [
    "2018-09",
    /sklearn\.(cross_validation|grid_search|learning_curve)|name '(cross_validation|grid_search|GMM|RandomizedPCA)'/,
    /\bsklearn(\.| import .*\b)(cross_validation|grid_search)\b/,
  ],
  [
    "2019-01",
    /'pandas\.(tools|core\.datetools)|'pandas' has no attribute '(rolling_\w+|ewma|tools)'/,
    /\bpandas\.tools\b/,
  ],
  ["2019-05", /from 'scipy\.misc'|'scipy\.misc' has no attribute|'matplotlib\.mlab' has no attribute/],
  ["2019-07", /'plotly\.plotly'|plotly\.plotly module is deprecated/, /\bplotly\.plotly\b/],
  ["2019-12", /name 'Imputer'/, /sklearn\.preprocessing import .*\bImputer\b/],
  [
    "2020-01",
    /attribute '(ix|as_matrix|get_value|set_value|get_values|convert_objects|from_csv|from_items|get_dtype_counts|tsplot)'|nested renamer|list-likes to \.loc/,
    /\.ix\[|\.as_matrix\(/,
  ],
  [
    "2020-05",
    /sklearn\.externals|name '(fetch_mldata|jaccard_similarity_score)'/,
    /sklearn\.externals(\.| import )(six|joblib)\b|\bjaccard_similarity_score\b/,
  ],
  ["2020-07", /no (attribute|property) 'normed'|Unknown property normed/],
  [
    "2020-12",
    /'sklearn\.(datasets\.samples_generator|\w+\.[a-z_]+)'|random_state has no effect/,
    /\bsamples_generator\b/,
  ],
  ["2021-02", /attribute 'fit_sample'/, /\.fit_sample\(/],
  ["2022-07", /'\w+' from 'collections'|module 'collections' has no attribute/],
  [
    "2022-09",
    /\b(factorplot)'|\w+plot\(\) (takes from|got multiple values for argument 'data'|got an unexpected keyword argument 'size')/,
    /\bsns\.factorplot\(/,
  ],
  [
    "2022-12",
    /`load_boston` has been removed|'(plot_(confusion_matrix|roc_curve|precision_recall_curve)|get_feature_names)'|'numpy' has no attribute '(int|float|bool|object|str)'|__init__\(\) got an unexpected keyword argument 'normalize'/,
    /\bload_boston\b|\bnp\.(int|float|object|str)\b/,
  ],
  [
    "2023-04",
    /'(DataFrame|Series)' object has no attribute '(append|iteritems|mad)'|DataFrame\.(drop|pivot)\(\) takes|Cannot subset columns with a tuple|'error_bad_lines'|agg function failed/,
  ],
  ["2023-09", /'seaborn[\w-]*' (is not a valid package style|not found in the style library)/],
  ["2024-06", /was removed in the NumPy 2\.0 release/],
  ["2024-07", /No module named '(imp|distutils|asyncore)'/],
];

/** The last day on which code with this error can still have run, if the error is a well-known one. */
export function lastDayWithout(error: string): string | undefined {
  const month = REMOVALS.find(([, pattern]) => pattern.test(error))?.[0];
  return month && daysAfter(month, -1);
}

/** The last day on which `code` can run, if it uses a well-known name outside a comment. */
export function lastDayFor(code: string): string | undefined {
  const live = code.replace(/("""|''')[^]*?\1|#.*/g, "");
  const month = REMOVALS.find(([, , pattern]) => pattern?.test(live))?.[0];
  return month && daysAfter(month, -1);
}
