import type { Row } from "./fact.ts";

/** Calls that look their caller's variables up by the names in a string. */
export const QUERIES: Row[] = [
  {
    in: "builtins timeit pandas numexpr",
    names: "eval exec timeit repeat Timer evaluate",
    looksUp: "python",
  },
  { in: "duckdb pandasql polars", names: "sql query execute* from_query table sqldf", looksUp: "sql" },
  { on: "duckdb pandasql polars", names: "sql query execute* from_query table", looksUp: "sql" },
  { on: "pandasql", names: "__call__", looksUp: "sql" },
  { on: "scipy sklearn sqlalchemy google.cloud", names: "query", looksUp: undefined },
  { on: "*", names: "query eval", looksUp: "query" },
  { in: "statsmodels.formula statsmodels.api.formula", names: "*", looksUp: "formula" },
  { in: "*", names: "from_formula dmatri* model_matrix", looksUp: "formula" },
  { on: "*", names: "from_formula", looksUp: "formula" },
];
