import type { Row } from "./fact.ts";

const FRAME_LIBRARIES = "pandas geopandas polars xarray";

/** pandas and its like. Their calls give new values, apart from these rows. */
export const FRAMES: Row[] = [
  { in: "pandas", names: "set_option reset_option options.*.* options.*.*.*", role: "sets print options" },
  { in: "polars.Config", names: "*", role: "sets print options" },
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

  { on: "polars", names: "insert_column replace_column drop_in_place scatter", mutates: "self" },
  { on: FRAME_LIBRARIES, names: "isetitem set_value __*__", mutates: "self" },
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
  { on: FRAME_LIBRARIES, names: "iterrows itertuples iteritems", advances: true },
  { on: FRAME_LIBRARIES, names: "tolist to_list to_dict to_dicts", gives: "builtins", returns: "items" },
  { on: FRAME_LIBRARIES, names: "to_numpy", gives: "numpy" },
  {
    on: `${FRAME_LIBRARIES} ?`,
    names: "apply applymap map agg aggregate transform pipe assign sort_values",
    isEager: true,
  },
  { in: FRAME_LIBRARIES, names: "*", role: "computes" },
  { on: FRAME_LIBRARIES, names: "*", role: "computes" },
];
