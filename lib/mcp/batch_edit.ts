// nb_edit: several small edits that are saved together or not at all.
import * as z from "zod";
import { typedSource } from "../source/notebook/base64.ts";
import type { Edit } from "../source/notebook/document.ts";
import type { Cell } from "../source/notebook/notebook.ts";
import type { CellKey, Revision } from "../source/notebook/revision.ts";
import { unique } from "../support/collections.ts";
import { UserError } from "../support/errors.ts";
import { count } from "../support/text.ts";
import { jsonSchemaOf } from "./arguments.ts";
import { lostLines, named } from "./edits.ts";
import { CELL_TYPE, cellAt, pickCell } from "./pick_cells.ts";

const cell = z.union([z.int(), z.string()]);
const tags = z.array(z.string().regex(/^[^,"'\]\r\n]+$/, "A tag holds no comma, quote or `]`")).optional();

export const OPERATION = z.discriminatedUnion("op", [
  z.strictObject({ op: z.literal("replace"), cell, old: z.string().min(1), new: z.string() }),
  z.strictObject({ op: z.literal("move"), cell, to: z.int().min(-1) }),
  z.strictObject({ op: z.literal("split"), cell, line: z.int() }),
  z.strictObject({ op: z.literal("merge"), cell }),
  z.strictObject({ op: z.literal("retype"), cell, cell_type: CELL_TYPE }),
  z.strictObject({ op: z.literal("tag"), cell, add: tags, remove: tags }),
  z.strictObject({
    op: z.literal("insert"),
    cell: cell.default(-1),
    cell_type: CELL_TYPE.default("code"),
    source: z.string(),
  }),
  z.strictObject({ op: z.literal("delete"), cell }),
]);

/** The tool list shows one object with every field, in a fifth of the bytes. */
export const LISTED_OPERATION = jsonSchemaOf({
  ...Object.fromEntries(
    OPERATION.options.flatMap(({ shape }) => Object.entries(shape)).map((
      [name, field],
    ) => [name, field.optional()]),
  ),
  op: z.enum(OPERATION.options.map(({ shape }) => shape.op.value)),
  cell,
});

type Operation = z.output<typeof OPERATION>;

/** The revision after an operation, and its line of the reply, which names a cell as it is after the batch. */
type Applied = [next: Revision, line: (nameOf: (key: CellKey) => string) => string, lost?: string];

export function applyBatch(original: Revision, operations: Operation[]): Edit {
  let revision = original;
  const done = operations.map((operation, at) => {
    try {
      const [next, line, lost = ""] = apply(revision, original, operation);
      revision = next;
      return { line, lost };
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(`Nothing was written. edits[${at}]: ${error.message}`, error.nextStep);
    }
  });
  const nameOf = (key: CellKey) => {
    const [now, old] = [revision.cell(key), original.cell(key)];
    if (!now) return old ? `the former cell ${old.index}` : "a cell that is gone again";
    return old ? `cell ${now.index}` : named(now);
  };
  return {
    revision,
    summary: done.map(({ line }) => line(nameOf)).join("\n"),
    detailed: done.map(({ line, lost }) => line(nameOf) + lost).join("\n"),
  };
}

function apply(revision: Revision, original: Revision, operation: Operation): Applied {
  const { cells } = revision.notebook;
  if (operation.op === "insert") {
    const isEnd = [-1, original.keys.length].some((end) => end === operation.cell);
    const place = isEnd ? cells.length : find(revision, original, operation.cell).index;
    const next = revision.insert(place, { type: operation.cell_type, source: typedSource(operation.source) });
    return [next, (nameOf) => `Inserted ${nameOf(next.keys[place])}.`];
  }
  const cell = find(revision, original, operation.cell);
  const [{ index }, key] = [cell, revision.keys[cell.index]];
  switch (operation.op) {
    case "replace": {
      const [source, line] = replaced(cell.source, operation.old, operation.new);
      return [
        revision.change([[index, { source }]]),
        (nameOf) => `Replaced in ${nameOf(key)}, line ${line}.`,
      ];
    }
    case "move": {
      const to = [-1, cells.length].includes(operation.to) ? cells.length - 1 : operation.to;
      const order = [...cells.keys()].toSpliced(index, 1).toSpliced(
        cellAt(revision.notebook, to).index,
        0,
        index,
      );
      const from = original.keys.indexOf(key);
      return [revision.reorder(order), (nameOf) => `Moved the former cell ${from}, now ${nameOf(key)}.`];
    }
    case "split": {
      const next = split(revision, cell, operation.line);
      return [next, (nameOf) => `Split ${nameOf(key)}; the rest is ${nameOf(next.keys[index + 1])}.`];
    }
    case "merge": {
      const below = revision.keys[index + 1];
      return [merged(revision, cell), (nameOf) => `Merged ${nameOf(below)} into ${nameOf(key)}.`];
    }
    case "retype": {
      const type = operation.cell_type;
      if (type === "code" && cell.type !== "code") refuseToLoseAttachments(cell, cell.source);
      return [revision.change([[index, { type }]]), (nameOf) => `Made ${nameOf(key)} ${type}.`];
    }
    case "tag": {
      const { add = [], remove = [] } = operation;
      const retag = (stored: string[]) => unique([...stored, ...add]).filter((tag) => !remove.includes(tag));
      const next = revision.change([[index, { retag }]]);
      return [next, (nameOf) => `Tags of ${nameOf(key)}: ${next.cell(key)?.tags.join(" ") || "none"}.`];
    }
    case "delete":
      return [revision.remove(index), (nameOf) => `Deleted ${nameOf(key)}.`, lostLines(cell.source)];
  }
}

/** The cell, as it is now, that had this id or index before the batch. */
function find(revision: Revision, { notebook, keys }: Revision, address: number | string): Cell {
  const isId = typeof address === "string" &&
    (!/^\d+$/.test(address) || notebook.cells.some(({ id }) => id === address));
  const { index } = pickCell(notebook, isId ? { cell_id: address } : { index: Number(address) });
  const cell = revision.cell(keys[index]);
  if (cell) return cell;
  throw new UserError(
    `An earlier edit of this batch removes cell ${index}.`,
    "Change the order of the edits.",
  );
}

/** The new source, and the line of the change. */
function replaced(source: string, typedOld: string, typedNew: string): [string, number] {
  const [old, replacement] = [typedOld, typedNew].map((typed) => typedSource(typed, source));
  const lineAt = (offset: number) => source.slice(0, offset).split("\n").length;
  const [first, last] = [source.indexOf(old), source.lastIndexOf(old)];
  if (first === -1) {
    throw new UserError(
      "The cell does not hold `old`.",
      "Read it with nb_read_cell, and copy the text exactly.",
    );
  }
  if (first !== last) {
    throw new UserError(
      `The cell holds \`old\` more than once: first on line ${lineAt(first)}, last on line ${lineAt(last)}.`,
      "Give more of the text around it. To rename a variable, use nb_rename.",
    );
  }
  return [source.slice(0, first) + replacement + source.slice(first + old.length), lineAt(first)];
}

/** The first part keeps the id and the outputs. Both have the tags. */
function split(revision: Revision, cell: Cell, line: number): Revision {
  const { index, type, tags } = cell;
  const lines = cell.source.split("\n");
  if (line < 2 || line > lines.length) {
    throw new UserError(
      `The cell has ${count(lines.length, "line")}, so it cannot be split before line ${line}.`,
      "Give the line, from 1, with which the second cell starts.",
    );
  }
  const rest = lines.splice(line - 1).join("\n");
  refuseToLoseAttachments(cell, rest);
  return revision.insert(index + 1, { type, source: rest })
    .change([[index, { source: lines.join("\n") }], [index + 1, { retag: () => tags }]]);
}

function merged(revision: Revision, { index, type, source }: Cell): Revision {
  const below = revision.notebook.cells.at(index + 1);
  if (below?.type !== type) {
    throw new UserError(
      below ? `The cell is ${type}, and the one below it is ${below.type}.` : "There is no cell below it.",
      "merge joins a cell and the next, which must be of one type.",
    );
  }
  refuseToLoseAttachments(below, below.source);
  const retag = (stored: string[]) => unique([...stored, ...below.tags]);
  return revision.remove(index + 1).change([[index, { source: `${source}\n${below.source}`, retag }]]);
}

/** A picture that was pasted into Markdown is stored with its cell, and text that leaves the cell would lose it. */
function refuseToLoseAttachments({ type }: Cell, leavingText: string): void {
  if (type === "code" || !/[("']attachment:/.test(leavingText)) return;
  throw new UserError(
    "That would part a picture from the cell that stores it.",
    "Leave that text in its cell.",
  );
}
