// The input tables that some code reads with pandas, and what is in them.
import { basename, extname, resolve } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { textOf, valueOf } from "../../source/program/expressions.ts";
import { type Call, fileUses, type Graph } from "../../source/program/mod.ts";
import { escapeRegExp } from "../../support/text.ts";
import type { Context } from "../code/context.ts";
import DESCRIBE_TABLES from "./describe_tables.py" with { type: "text" };

/** One call, and one file that it reads. */
export interface Read {
  call: Call;
  path: string;
  reader: string;
  /** The code of its other arguments. */
  arguments: string;
}

export type Kind = "NUMBER" | "TEXT" | "DATE" | "BOOLEAN";

export interface Described {
  rows: number;
  columns: [name: string, kind: Kind | null][];
  unique: string[][];
}

/** Of the files that match one pattern, so many are looked at. */
const MOST_FILES = 12;

export function isRead({ name }: Call): boolean {
  return /^pandas\.read_\w+$/.test(name);
}

/** `inputs` are the absolute paths that the run read and did not write. */
export function readsIn(graph: Graph, { cwd, parameters }: Context, inputs: string[]): Read[] {
  const reads = fileUses(graph).filter(({ call }) => isRead(call));
  const uses = reads.map((use) => {
    // In `load("train")` and `load("test")`, one line reads both files, and only the callers tell them apart.
    if (reads.some(({ call }) => call.node === use.call.node && call.at !== use.call.at)) {
      return { ...use, path: pathFromCaller(graph, use.call, inputs) };
    }
    const given = parameters.find(({ name }) => name === use.argument.text)?.default;
    return { ...use, path: typeof given === "string" ? given : use.path };
  });
  const named = new Set(uses.map(({ path }) => resolve(cwd, pathOf(path, cwd))));
  return uses.flatMap(({ call, argument, path }) => {
    const pattern = new RegExp(`^${basename(path).split("{}").map(escapeRegExp).join(".*")}$`);
    const exact = inputs.filter((input) => input === resolve(cwd, pathOf(path, cwd)));
    const like = inputs.filter((input) =>
      !named.has(input) && pattern.test(basename(input)) && !input.endsWith(".py")
    );
    const others = call.node.children[1].children.filter((one) =>
      one !== argument && one.child("value") !== argument
    );
    const code = others.map((one) =>
      one.type === "keyword_argument"
        ? `${one.children[0].text}=${valueOf(graph.resolved, one.last).text}`
        : valueOf(graph.resolved, one).text
    );
    return (exact.length ? exact : like.slice(0, MOST_FILES))
      .map((file) => ({
        call,
        path: file,
        reader: call.name.slice("pandas.".length),
        arguments: code.join(", "),
      }));
  });
}

/** The input that a text among the caller's arguments names, with or without its ending. */
function pathFromCaller({ resolved }: Graph, { at }: Call, inputs: string[]): string {
  const caller = at.type === "call" ? at : at.outer;
  const names = caller.descendants().map((node) => basename(textOf(resolved, node)));
  return inputs.find((input) =>
    [basename(input), basename(input, extname(input))].some((name) => names.includes(name))
  ) ?? "{}";
}

/** Asks the notebook's Python. `keys` are the sets of columns whose uniqueness matters, beside each single one. */
export async function describeTables(
  reads: Read[],
  keys: string[][],
  python: string,
): Promise<(Described | { error: string })[]> {
  if (!reads.length) return [];
  const requests = reads.map(({ call: _, ...read }) => ({ ...read, keys }));
  const args = ["-B", "-c", DESCRIBE_TABLES, JSON.stringify(requests)];
  const { success, stdout, stderr } = await new Deno.Command(python, { args, stdin: "null" }).output();
  const lastLine = (bytes: Uint8Array) => new TextDecoder().decode(bytes).trim().split("\n").at(-1) ?? "";
  return success ? JSON.parse(lastLine(stdout)) : reads.map(() => ({ error: lastLine(stderr) }));
}
