// Code that drops or reorders rows. Cleaning applies to new rows too. A split, or a filter on the target, does not.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import type { Cursor } from "./cursor.ts";
import { all, type Need, type Out, rewritten } from "./needs.ts";
import { derived, type RowChange, type Rows } from "./values.ts";

export interface Changing {
  change: RowChange;
  /** The table before the change, and its code. */
  rows: Rows;
  table: SyntaxNode;
  /** What it takes to decide which rows go on. */
  condition: Need;
  /** The change as code, given the code of the table and a way to print its other parts. */
  print(table: string, text: (node: SyntaxNode) => string): string;
  /** What remains of it where no row is left out. By default, the table. */
  without?: { need: Need; print(table: string, out: Out): string };
  /** `inplace=True` */
  isInPlace?: boolean;
  /** `ignore_index=True`. `print` leaves both out. */
  resetsIndex?: boolean;
}

export function changedRows({ walk: { route } }: Cursor, changing: Changing): Rows {
  const { change, rows, table, condition, print, without, isInPlace, resetsIndex } = changing;
  const { node, kind, sources } = change;
  const isFollowed = !!route?.changes.has(node);
  const isForTraining = kind === "selection" ||
    isFollowed && (!!route?.splits.has(node) || sources.some((source) => route?.targets.includes(source)));
  const reset = resetsIndex ? `.reset_index(drop=True${isInPlace ? ", inplace=True" : ""})` : "";

  const printed = (out: Out): string => {
    if (isForTraining && !out.isFitting) {
      return isInPlace && !reset ? "" : `${without?.print(out.text(table), out) ?? out.text(table)}${reset}`;
    }
    if (!isFollowed) return out.inside(node);
    const before = out.variable(table);
    const noted = `${out.learned}.kept(${before}, ${print(before, (part) => out.text(part))})`;
    if (!isInPlace) return noted + reset;
    out.before(noted);
    return out.inside(node);
  };
  const needs = isForTraining ? all(rows.need, ...without ? [without.need] : []) : all(rows.need, condition);
  return derived(rows, { changes: [...rows.changes, change], need: rewritten(node, printed, needs) });
}
