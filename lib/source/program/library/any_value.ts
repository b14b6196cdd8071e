import type { Row } from "./fact.ts";

/** Methods that mean the same in whatever library they are found. */
export const ANY_VALUE: Row[] = [
  // These namesakes of the methods below give a copy.
  { on: "pandas geopandas", names: "add subtract", mutates: undefined, returns: "new" },
  {
    on: "polars pyspark PIL",
    names: "sort reverse update clear rotate resize remove",
    mutates: undefined,
    returns: "new",
  },

  { on: "*", names: "append appendleft extend extendleft insert subtract", accumulates: true },
  {
    on: "*",
    names: "append appendleft extend extendleft insert subtract update add add_node* add_edge*",
    mutates: "self",
    stores: true,
    returns: "nothing",
  },
  { on: "*", names: "remove reverse rotate", mutates: "self", accumulates: true, returns: "nothing" },
  {
    on: "*",
    names:
      `sort clear discard difference_update intersection_update fill resize put remove_node remove_edge compile
      load_state_dict load_weights`,
    mutates: "self",
    returns: "nothing",
  },
  { on: "*", names: "pop popleft popitem", mutates: "self", accumulates: true, returns: "item" },
  { on: "*", names: "setdefault set_params", mutates: "self", stores: true },
  { on: "*", names: "partial_fit", fits: "further", accumulates: true },
  { on: "*", names: "fit fit_transform fit_predict fit_resample", fits: "further" },
  { on: "*", names: "sum mean median std min max count corr groupby sort_values", summarizes: true },
  { in: "builtins numpy statistics", names: "sum mean median std min max", summarizes: true },
  { on: "*", names: "mean median std var quantile count nunique", givesNumber: true },
  {
    in: "builtins numpy statistics",
    names: "len int float round mean median std percentile quantile",
    givesNumber: true,
  },
  { on: "*", names: "drop", accumulates: true },
  { on: "*", names: "items keys values iterrows itertuples", keepsLength: true },
  {
    on: "*",
    names:
      `abs array asarray astype bfill clip copy DataFrame dict drop_duplicates drop_nulls dropna ffill fill_null fillna
      filter fit flatten float head int list lower query ravel reindex rename reshape round set sort sort_index
      sort_values sorted str strip to to_datetime to_numeric tuple unique upper`,
    isIdempotent: true,
  },
  { on: "*", names: "fit_transform predict score extend sort", isEager: true },
];

/** Methods that change nothing. These rows count only where the method's own library gives it no role. */
export const HARMLESS_METHODS: Row[] = [
  { on: "*", names: "head tail describe summary keys values items", role: "looks", returns: "view or copy" },
  {
    on: "*",
    names:
      `sum mean median std var min max any all corr cov quantile argmin argmax idxmin idxmax nlargest nsmallest
      groupby agg aggregate pivot pivot_table sort_values sort_index reset_index set_index dropna fillna
      drop_duplicates astype reshape copy strip lower upper startswith endswith to_numpy to_dict to_csv to_parquet
      predict predict_proba decision_function score`,
    role: "computes",
    returns: "view or copy",
  },
];
