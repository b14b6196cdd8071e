import { inPackage } from "./worker.ts";
import joins from "./worker/inputs/joins.py" with { type: "text" };
import everyday from "./worker/inputs/masks/everyday.py" with { type: "text" };
import masker from "./worker/inputs/masks/masker.py" with { type: "text" };
import search from "./worker/inputs/masks/search.py" with { type: "text" };
import spelling from "./worker/inputs/masks/spelling.py" with { type: "text" };
import standIns from "./worker/inputs/masks/stand_ins.py" with { type: "text" };
import picking from "./worker/inputs/picking.py" with { type: "text" };
import sample from "./worker/inputs/sample.py" with { type: "text" };
import spoiled from "./worker/inputs/spoiled.py" with { type: "text" };
import delimited from "./worker/inputs/tables/delimited.py" with { type: "text" };
import formats from "./worker/inputs/tables/formats.py" with { type: "text" };
import jsonLines from "./worker/inputs/tables/json_lines.py" with { type: "text" };
import parquet from "./worker/inputs/tables/parquet.py" with { type: "text" };
import parquetColumns from "./worker/inputs/tables/parquet_columns.py" with { type: "text" };
import table from "./worker/inputs/tables/table.py" with { type: "text" };
import textFile from "./worker/inputs/tables/text_file.py" with { type: "text" };
import workbook from "./worker/inputs/tables/workbook.py" with { type: "text" };
import variedNumbers from "./worker/inputs/varied_numbers.py" with { type: "text" };
import vary from "./worker/inputs/vary.py" with { type: "text" };
import secretNames from "./worker/values/secret_names.py" with { type: "text" };

const TABLE_READER = {
  ...inPackage("inputs.tables", { delimited, formats, parquet, table, workbook }),
  ...inPackage("inputs.tables", {
    json_lines: jsonLines,
    parquet_columns: parquetColumns,
    text_file: textFile,
  }),
};

/** The worker that cuts inputs down, and masks them. */
export const SAMPLE_SERVICE = {
  module: "inputs.sample",
  sources: {
    ...TABLE_READER,
    ...inPackage("inputs", { joins, picking, sample }),
    ...inPackage("inputs.masks", { everyday, masker, search, spelling, stand_ins: standIns }),
    "values.secret_names": secretNames,
  },
};

/** The worker that gives inputs other values. */
export const VARY_SERVICE = {
  module: "inputs.vary",
  sources: { ...TABLE_READER, ...inPackage("inputs", { spoiled, vary, varied_numbers: variedNumbers }) },
};
