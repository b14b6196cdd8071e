import { basename, join } from "node:path";
import { groupBy } from "../../support/collections.ts";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import { SAMPLE_SERVICE } from "../../running/python/input_sources.ts";
import { Worker } from "../../running/python/worker.ts";
import { UserError } from "../../support/errors.ts";
import { quoted } from "../../support/text.ts";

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

export interface RealData {
  /** The paths of the inputs, by name. */
  paths: Record<string, string>;
  mask: string[];
  /** Columns that are masked too, if an input has them. */
  digested?: string[];
  /** The code that reads the inputs. */
  code?: string;
  /** Other text that can reach the package from the user: prose, parameters, the names of files. */
  prose?: string;
}

/** Who made a file. What was computed from masked tables has `sample`. It decides what may be there by chance. */
export type Origin = "user" | "nbproof" | "sample";

type FileError = [name: string, error: string];

/** Reads the real tables once, in the user's Python, and writes samples of any size from them. */
export class Cutter {
  readonly #worker: Worker;
  /** The names of the inputs that hold tables. */
  tables: string[] = [];
  /** Whether any column is masked, on request or for its name. */
  hasMasks = false;

  constructor(interpreter: Interpreter, private readonly scratch: string) {
    this.#worker = new Worker({
      interpreter,
      service: SAMPLE_SERVICE,
      cwd: scratch,
      onText() {},
      onEvent() {},
    });
  }

  /** Even where this throws, `search` knows the masked values of the tables that could be read. */
  async read({ paths, mask, digested = [], code = "", prose = "" }: RealData): Promise<void> {
    const { unreadable, tables, unknown, has_masks } = await this.#worker.request<
      { unreadable: FileError | null; tables: string[]; unknown: string[]; has_masks: boolean }
    >("read", { paths, mask, digested, code, own_text: `${code}\n${prose}` });
    [this.tables, this.hasMasks] = [tables, has_masks];
    if (unreadable) {
      throw new UserError(
        `${unreadable[0]} could not be read for the sample (${unreadable[1]}).`,
        "Check that it is in the format that its name says. Parquet needs pyarrow or polars in the notebook's Python, and Excel needs openpyxl.",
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
  }

  async cut(rows: number): Promise<Cut> {
    const folder = Deno.makeTempDirSync({ dir: this.scratch });
    const namesakes = groupBy(this.tables, (name) => basename(name).toLowerCase());
    const files = new Map(this.tables.map((name, at) => {
      const isTaken = namesakes.get(basename(name).toLowerCase())!.length > 1;
      return [name, join(folder, `${isTaken ? `${at + 1}-` : ""}${basename(name)}`)];
    }));
    const written = await this.#worker.request<{ tables: SampledTable[] } | { unwritable: FileError }>(
      "write",
      { rows, targets: Object.fromEntries(files) },
    );
    if ("tables" in written) return { files, tables: written.tables };
    throw new UserError(
      `No sample was made: ${written.unwritable[0]} could not be written again (${written.unwritable[1]}).`,
      "Save that table with plainer column types, or mask another column.",
    );
  }

  /** The first masked value in a file or in its `name`, as it is spelled there. Only a text can be searched whole. */
  search(path: string, name: string, origin: Origin): Promise<{ found: string | null; is_text: boolean }> {
    return this.#worker.request("search", { path, name, origin });
  }

  readonly close = (): Promise<void> => this.#worker.kill();
}
