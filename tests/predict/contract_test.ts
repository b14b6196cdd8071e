import assert from "node:assert/strict";
import { resolve } from "node:path";
import { schemaOf, type Table } from "../../lib/generate/contract/schemas.ts";
import { type Described, readsIn } from "../../lib/generate/contract/tables.ts";
import { columnUses, joinsIn } from "../../lib/generate/contract/uses.ts";
import type { Context } from "../../lib/generate/code/context.ts";
import { fileUses } from "../../lib/source/program/mod.ts";
import { analysisOf, cellsOf } from "../program/support.ts";

const FILES: Record<string, Described> = {
  "orders.csv": {
    rows: 90,
    columns: [["id", "NUMBER"], ["region", "TEXT"], ["units", "NUMBER"], ["note", "TEXT"]],
    unique: [["id"]],
  },
  "rates.csv": {
    rows: 4,
    columns: [["region", "TEXT"], ["rate", "NUMBER"], ["note", "TEXT"]],
    unique: [["region"], ["note"]],
  },
};
const READ = "import pandas as pd\norders, rates = pd.read_csv('orders.csv'), pd.read_csv('rates.csv')";

/** Each table's columns: with its kind after a colon, `?` if it may be missing, and `!` if it must be unique. */
async function asked(code: string): Promise<string> {
  const { graph } = await analysisOf([READ, ...cellsOf(code)]);
  const tables = fileUses(graph).map(({ call, path }): Table => ({
    call,
    path,
    reader: "",
    arguments: "",
    ...FILES[path],
  }));
  return tables.map((table) => {
    const { columns, unique } = schemaOf(table, tables, columnUses(graph), joinsIn(graph), false);
    return columns.map(({ name, kind, isRequired }) =>
      `${name}${kind ? `:${kind[0]}` : ""}${isRequired ? "" : "?"}${unique.flat().includes(name) ? "!" : ""}`
    ).join(" ");
  }).join(" / ");
}

Deno.test("a contract asks only for what the code needs", async () => {
  const cases = {
    "orders.groupby('region').sum()['units']": "region units:N / ",
    "print('note') | orders.units.plot(title='note') | rates.note": "units:N / note:T",
    "orders['note'] = 'x' | orders.note.str.upper()": " / ",
    "orders['units'] = orders['units'] * 2": "units:N / ",
    "for name in ['id', 'units']:\n    print(orders[name].max())": "id:N units:N / ",
    "orders.query('units > 2 and region == \"note\"')": "region:T units:N / ",
    "if 'note' in orders:\n    orders.note.str.len()": "note:T? / ",
    "orders.drop(columns=['id']).drop(columns='note', errors='ignore')": "id / ",
    "def total(table):\n    return table.units.sum() | total(orders)": "units:N / ",
    "orders.merge(rates, on='region').rate": "region:T / region:T! rate:N",
    "pd.merge(rates, orders, on='region')": "region:T / region:T!",
    "orders.join(rates.set_index('region'), on='region', rsuffix='_')": "region:T / region:T!",
    "orders.merge(rates.drop_duplicates('region'), on='region')": "region:T / region:T",
    "orders.merge(rates[rates.rate > 1], on='region')": "region:T / region:T rate:N",
  };
  for (const [code, schemas] of Object.entries(cases)) assert.equal(await asked(code), schemas, code);
});

Deno.test("a function that reads several files gives each its own contract", async () => {
  const load = "import pandas as pd\ndef load(name):\n    return pd.read_csv(f'data/{name}.csv', sep=';')";
  const { graph } = await analysisOf([load, "a, b = load('orders'), load('rates')"]);
  const inputs = ["rates.csv", "orders.csv"].map((name) => resolve("data", name));
  const reads = readsIn(graph, { cwd: resolve("."), parameters: [] } as unknown as Context, inputs);
  assert.deepEqual(
    reads.map((read) => [read.path, read.arguments]),
    inputs.toReversed().map((path) => [path, "sep=';'"]),
  );
});
