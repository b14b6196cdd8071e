import { basename, join } from "node:path";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import { inPackage, Worker } from "../../running/python/worker.ts";
import masking from "../../running/python/worker/inputs/masking.py" with { type: "text" };
import parquet from "../../running/python/worker/inputs/parquet.py" with { type: "text" };
import picking from "../../running/python/worker/inputs/picking.py" with { type: "text" };
import sample from "../../running/python/worker/inputs/sample.py" with { type: "text" };
import tables from "../../running/python/worker/inputs/tables.py" with { type: "text" };
import secretNames from "../../running/python/worker/values/secret_names.py" with { type: "text" };
import { UserError } from "../../support/errors.ts";
import { quoted } from "../../support/text.ts";

const SERVICE = {
  module: "inputs.sample",
  sources: {
    ...inPackage("inputs", { masking, parquet, picking, sample, tables }),
    "values.secret_names": secretNames,
  },
};

/** One table of a sample: a file, or a sheet of a workbook. */
export interface SampledTable {
  name: string;
  rows: number;
  /** How many rows the real one has. */
  of: number;
  real_columns: string[];
  masked_columns: string[];
}

/** Cut-down inputs in a scratch folder. */
export interface Cut {
  /** By the name of an input, the file that stands in for it. */
  files: Map<string, string>;
  tables: SampledTable[];
}

/** Reads the real tables once, in the user's Python, and writes samples of any size from them. */
export class Cutter {
  readonly #worker: Worker;
  /** The names of the inputs that hold tables. */
  tables: string[] = [];

  constructor(interpreter: Interpreter, private readonly scratch: string) {
    this.#worker = new Worker({ interpreter, service: SERVICE, cwd: scratch, onText() {}, onEvent() {} });
  }

  /** `paths` are those of the inputs, by name. `cells` is the code that reads them. Columns that are `digested` are masked too. */
  async read(
    paths: Record<string, string>,
    mask: string[],
    cells: string[],
    digested: string[] = [],
  ): Promise<void> {
    const { unreadable, tables = [], unknown = [] } = await this.#worker.request<
      { unreadable?: [name: string, error: string]; tables?: string[]; unknown?: string[] }
    >("read", { paths, mask, cells, digested });
    if (unreadable) {
      throw new UserError(
        `${unreadable[0]} could not be read for the sample (${unreadable[1]}).`,
        "Parquet needs pyarrow or polars in the notebook's Python, and Excel needs openpyxl.",
      );
    }
    if (!tables.length) {
      throw new UserError(
        "There is nothing to sample: the run read no CSV, Parquet, JSON lines or Excel file.",
        "Leave --sample out, or have the notebook read its data from such a file.",
      );
    }
    if (unknown.length) {
      throw new UserError(`No input has a column ${quoted(unknown)}.`, "Check the names given to --mask.");
    }
    this.tables = tables;
  }

  async cut(rows: number): Promise<Cut> {
    const folder = Deno.makeTempDirSync({ dir: this.scratch });
    const files = new Map<string, string>();
    for (const name of this.tables) {
      const isTaken = this.tables.some((other) =>
        other !== name && basename(other).toLowerCase() === basename(name).toLowerCase()
      );
      files.set(name, join(folder, `${isTaken ? `${files.size + 1}-` : ""}${basename(name)}`));
    }
    return {
      files,
      tables: await this.#worker.request("write", { rows, targets: Object.fromEntries(files) }),
    };
  }

  /** Null for a file that cannot be searched. */
  findsMaskedValueIn(path: string): Promise<boolean | null> {
    return this.#worker.request("search", { path });
  }

  readonly close = (): Promise<void> => this.#worker.kill();
}
