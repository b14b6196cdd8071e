import type { Row } from "./fact.ts";

export const FRAME_LIBRARIES = "pandas geopandas polars xarray";

/** pandas and its like. `computations.ts` names the calls that do no more than this. */
export const FRAMES: Row[] = [
  { in: "pandas.options", names: "display display.* styler.*", role: "sets print options" },
  {
    in: "pandas",
    names: "set_option reset_option",
    role: "sets print options",
    topics: ["display", "styler", "max_", "precision", "float_format", "width", "expand_"],
  },
  { in: "polars.Config", names: "*", role: "sets print options" },
  {
    in: FRAME_LIBRARIES,
    names: "register_*_accessor register_*_namespace",
    role: "sets up",
    addsAttribute: true,
  },
  { in: FRAME_LIBRARIES, names: "assert_*", role: "checks" },
  { in: FRAME_LIBRARIES, names: "register_* set_options enable_* DataFrame.* Series.*", role: "unknown" },
  { on: `${FRAME_LIBRARIES} ?`, names: "info glimpse", role: "prints" },
  {
    on: `${FRAME_LIBRARIES} ?`,
    names:
      `head tail sample describe value_counts unique nunique isna isnull notna notnull null_count duplicated
      memory_usage keys items tolist to_list to_string to_frame iterrows round astype transpose`,
    role: "looks",
  },

  {
    on: `${FRAME_LIBRARIES} ?`,
    names: "head tail sample describe info copy shape columns dtype dtypes",
    isGlance: true,
  },
  { on: `${FRAME_LIBRARIES} ?`, names: "tolist to_list", converts: true },
  {
    on: `${FRAME_LIBRARIES} ?`,
    names: "isna isnull notna notnull duplicated isin between contains startswith endswith",
    givesMask: true,
  },
  { on: FRAME_LIBRARIES, names: "to_string to_html to_latex to_markdown", formats: true },
  { on: FRAME_LIBRARIES, names: "apply applymap map agg aggregate transform pipe", callback: 0 },

  {
    on: "?",
    names: "value_counts unique nunique isna isnull notna notnull duplicated tolist to_list round",
    returns: "items",
  },
  {
    on: "?",
    names: "head tail sample keys items to_frame iterrows astype transpose",
    returns: "view or copy",
  },
  { on: "polars", names: "insert_column replace_column drop_in_place scatter", mutates: "self" },
  { on: FRAME_LIBRARIES, names: "isetitem set_value __*__", mutates: "self" },
  { on: "pandas", names: "index columns", isSharedByCopies: true },
  { on: "pandas", names: "to_sql", mutates: 1 },

  {
    in: FRAME_LIBRARIES,
    names: "*Frame Series Index DataArray Dataset array to_numeric to_datetime",
    returns: "view or copy",
  },
  {
    on: FRAME_LIBRARIES,
    names:
      `head tail get xs squeeze transpose swapaxes to_numpy to_frame to_series ravel view reshape pipe truncate first
      last items iteritems iterrows groupby resample rolling expanding ewm get_group sel isel __*__`,
    returns: "view or copy",
  },
  { on: FRAME_LIBRARIES, names: "iterrows itertuples iteritems items iter_*", advances: true },
  {
    on: "*",
    names: "groupby sort_values drop drop_duplicates duplicated set_index value_counts explode",
    columns: "labels",
  },
  { on: "*", names: "pop agg aggregate astype pivot pivot_table melt", columns: "values" },
  // In these, `columns` and `index` make labels, or name ones that need not be there.
  { in: "*", on: "*", names: "DataFrame Series reindex read_*", columns: "none" },
  { on: "*", names: "clip fillna dropna where mask replace abs", mends: true },
  { in: "pandas", names: "concat DataFrame Series", isEager: true },
  { in: "pandas", names: "read_*", advancesWith: ["chunksize", "iterator"] },
  { on: "pandas", names: "copy infer_objects", inPlaceFrom: 0 },
  // Before pandas 2, `inplace` and `copy` could be given by place.
  { on: "pandas", names: "query eval ffill bfill astype to_numpy to_period", inPlaceFrom: 1 },
  {
    on: "pandas",
    names:
      `dropna fillna interpolate drop drop_duplicates re*index* set_index set_axis sort_* rename* replace where mask clip
      align merge truncate tz_* swaplevel to_timestamp`,
    inPlaceFrom: 2,
  },
  { in: "pandas", names: "Index array", inPlaceFrom: 2 },
  { in: "pandas", names: "DataFrame Series Categorical *Index merge eval", inPlaceFrom: 3 },
  { on: FRAME_LIBRARIES, names: "tolist to_list to_dict to_dicts", gives: "builtins", returns: "new" },
  { on: FRAME_LIBRARIES, names: "to_numpy", gives: "numpy" },
  {
    on: `${FRAME_LIBRARIES} ?`,
    names: "apply applymap map agg aggregate transform pipe assign sort_values rename groupby filter",
    isEager: true,
  },
  { on: FRAME_LIBRARIES, names: "*", isData: true },
];
