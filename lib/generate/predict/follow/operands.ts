// What most operations have in common: they work row by row if any operand has rows.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import type { Cursor } from "./cursor.ts";
import { all, frozen, marked, type Need } from "./needs.ts";
import {
  combined,
  derived,
  joinedTrails,
  leading,
  NO_TRAIL,
  type Rows,
  rowsIn,
  settled,
  type Shape,
  use,
  type Value,
  wholeTrail,
} from "./values.ts";

export interface Operand {
  node: SyntaxNode;
  value: Value;
}

export function useAll(operands: Operand[]): Need {
  return all(...operands.map(({ node, value }) => use(node, value)));
}

/** For an operand that is a table of values, even if it has rows. */
export function lookedUp({ node, value }: Operand): Operand {
  const rows = rowsIn(value);
  return rows && rows.shape !== "element"
    ? { node, value: combined([value], node, { isLive: true, need: frozen(node) }) }
    : { node, value };
}

/** With no `shape`, the result is like its leading operand, and a frame keeps its columns. */
export function rowByRow(node: SyntaxNode, given: Operand[], shape?: Shape): Value {
  const first = given.map(({ value }) => rowsIn(value)).find(Boolean);
  if (!first) return combined(given.map(({ value }) => value), node);
  const operands = given.map((one) => isOtherSide(first, rowsIn(one.value)) ? lookedUp(one) : one);
  const rows = operands.flatMap(({ value }) => rowsIn(value) ?? []);
  const lead = leading(rows) ?? first;
  const keepsColumns = lead.shape === "frame" && (shape ?? "frame") === "frame";
  const fits = operands.flatMap(({ value }) => value.kind === "other" ? value.fits : []);
  const trails = rows.map((one) => keepsColumns && one === lead ? one.trail : wholeTrail(one));
  return derived(lead, {
    shape: shape ?? (lead.shape === "accessor" ? "column" : lead.shape),
    need: useAll(operands),
    trail: joinedTrails([...trails, { ...NO_TRAIL, fits }]),
    columns: keepsColumns ? lead.columns : new Map(),
    members: lead.members,
  });
}

/** Whether these are the training rows to those test rows, or the other way round. */
function isOtherSide({ changes }: Rows, rows: Rows | undefined): boolean {
  return !!rows?.changes.some(({ node, side }) =>
    changes.some((one) => one.node === node && one.side !== side)
  );
}

/** The pieces of a string and a starred item cannot be frozen on their own, but what is inside them can. */
export function operandsOf(cursor: Cursor, nodes: SyntaxNode[]): Operand[] {
  return nodes.flatMap((node) => {
    if (/_splat$|^(?:interpolation|format_specifier|pair)$/.test(node.type)) {
      return operandsOf(cursor, node.children);
    }
    return /^operators?$/.test(node.field ?? "") ? [] : { node, value: cursor.evaluate(cursor, node) };
  });
}

/** An item or an argument that new rows may do without. Its node is marked if they need it. */
export function optional({ node, value }: Operand): Value {
  const own = settled(node, value);
  return { ...own, need: marked(node, own.need) };
}
