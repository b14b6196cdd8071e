/** The metadata of an Arrow table or a Parquet file, of which `--by-value` keeps only what is data. */
import { isScalar, type Mapping, type Node, type Table } from "../../running/record/node.ts";
import { show } from "./show.ts";

/** The keys under which pandas, Arrow, polars, Spark and Avro note dtypes and writers. Any other key counts. */
const ABOUT_THE_WRITER =
  /^(pandas$|ARROW:schema$|PARQUET:field_id$|_PL_|org\.apache\.spark\.|writer\.|parquet\.avro\.)/;

/** The table without those notes. What pandas noted of its index becomes the table's index. */
export function withoutWriterNotes(table: Table): Table {
  const { metadata } = table.details;
  if (!isMapping(metadata)) return table;
  const noted = entryOf(entryOf(metadata, "pandas"), "index_columns") ?? null;
  const levels = !isScalar(noted) && noted.kind === "sequence" ? noted.items : [];
  const index = levels.flatMap((level): Table["index"] => {
    if (isMapping(level)) return rangeIndex(level, table.rows);
    const column = table.columns.find(([label]) => label === level);
    return column ? [[/^__index_level_\d+__$/.test(`${level}`) ? null : level, column[1]]] : [];
  });
  const columns = table.columns.filter(([label]) => !levels.includes(label));
  return { ...table, index, columns, details: { ...table.details, metadata: dataIn(metadata) } };
}

function dataIn({ entries }: Mapping): Mapping {
  const kept = entries.flatMap(([key, note]): Mapping["entries"] => {
    if (!`${key}`.startsWith("column ") || !isMapping(note)) {
      return ABOUT_THE_WRITER.test(`${key}`) ? [] : [[key, note]];
    }
    const ofColumn = dataIn(note);
    return ofColumn.entries.length ? [[key, ofColumn]] : [];
  });
  return { kind: "mapping", type: "dict", entries: kept };
}

/** Empty if it only counts the rows. */
function rangeIndex(level: Mapping, rows: number): Table["index"] {
  const [name, start, step] = ["name", "start", "step"].map((key) => entryOf(level, key) ?? null);
  const range: [string, string] = [show(start), show(step)];
  if (name === null && `${range}` === "0,1") return [];
  return [[name, { kind: "array", type: "column", dtype: "int64", shape: [rows], storage: "range", range }]];
}

function isMapping(node: Node | undefined): node is Mapping {
  return node !== undefined && !isScalar(node) && node.kind === "mapping";
}

function entryOf(node: Node | undefined, key: string): Node | undefined {
  return isMapping(node) ? node.entries.find(([name]) => name === key)?.[1] : undefined;
}
