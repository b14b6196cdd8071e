// The state of the walk through the code: its variables, and what the walk has found so far.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import type { Definition } from "../definitions.ts";
import { all, type Need, NOTHING } from "./needs.ts";
import {
  blocked,
  type Column,
  type Fit,
  hasRows,
  type Held,
  isRows,
  reachOf,
  type Rows,
  use,
  type Value,
} from "./values.ts";

/** What the first walk tells the second. */
export interface Route {
  /** The read that the scored rows come from. Every other table is then only something to learn from. */
  input: string;
  /** The row changes between that read and the predictions. */
  changes: Set<SyntaxNode>;
  /** Those of them that set the test rows apart. */
  splits: Set<SyntaxNode>;
  targets: Column[];
}

export interface Walk {
  route?: Route;
  /** The last table that was read as rows. One that `isSummedUp` was written by the code, from no one table's rows. */
  input?: { node: SyntaxNode; file?: string; isSummedUp: boolean };
  fits: Fit[];
  /** The tables that the code has written, by the file's name. */
  files: Map<string, { value: Value; need: Need }>;
  /** The top-level variables that each top-level statement changes in place. */
  mutated: Map<SyntaxNode, Set<string>>;
  /** The statements that only call a fitted object. */
  applying: Set<SyntaxNode>;
  originOf(name: string): string | undefined;
  /** Parses code that the notebook does not have. One `owner` gets one node for one text. */
  synthetic(owner: SyntaxNode, expression: string): SyntaxNode;
  /** The statements that may still be visited. Calls inside loops inside calls multiply. */
  budget: number;
}

export interface Variable {
  object: Held;
  need: Need;
  /** The top-level statement within which it can be used on new rows without being frozen. */
  liveIn?: SyntaxNode;
  /** Its value is the frozen one already. */
  isFixed?: boolean;
}

/** Where the walk stands. */
export interface Cursor {
  walk: Walk;
  variables: Map<string, Variable>;
  /** The notebook's function of this name, as of the running statement. */
  definitionOf(name: string): Definition | undefined;
  /** The top-level statement that is running. */
  top: SyntaxNode;
  /** The function that is running. */
  definition?: Definition;
  /** The variables that the program's own analysis says the top-level statement may change. */
  mayMutate: ReadonlySet<string>;
  /** The calls of the notebook's functions that led here. */
  calls: SyntaxNode[];
  /** The innermost running statement, with all that decides whether it runs. */
  here: Need;
  /** Takes the statements that leave the innermost loop early. */
  loop?: Need;
  /** Inside a loop over rows, the row. */
  row?: Rows;
  returns?: { values: Value[]; call: Need };
  evaluate(cursor: Cursor, node: SyntaxNode): Value;
  run(cursor: Cursor, block: SyntaxNode): void;
}

export function read({ variables, top }: Cursor, name: string): Value | undefined {
  const variable = variables.get(name);
  if (!variable) return undefined;
  const { object } = variable;
  const value = { ...object.value, object, need: all(variable.need, object.changed) };
  return value.kind === "other" ? { ...value, isLive: variable.liveIn === top && value.isLive } : value;
}

/** `value` is settled. With `isLive`, code in the same top-level statement may read the variable on new rows. */
export function bind(cursor: Cursor, name: string, value: Value, isLive: boolean): Variable {
  const { here, top } = cursor;
  const size = value.kind === "other" && value.asSize;
  const own = size ? { ...value, asSize: { ...size, need: all(here, size.need) } } : value;
  // A container is needed for itself, and each of its items only if that is used.
  const held = { value: { ...own, need: NOTHING }, changed: NOTHING };
  const variable = {
    object: hasRows(value) && value.object || held,
    need: all(here, value.need),
    liveIn: isLive ? top : undefined,
  };
  cursor.variables.set(name, variable);
  return variable;
}

/** The running statement changes the object that `root` holds into `value`. */
export function mutate(cursor: Cursor, root: SyntaxNode, value: Value, need: Need): void {
  const { walk, variables, here, top, calls } = cursor;
  const variable = variables.get(root.name);
  if (!variable) return;
  const { object } = variable;
  const reaches = reachOf({ ...object.value, object: undefined });
  // From here on, its items are no longer told apart.
  const items = object.value.kind === "items" ? [use(root, object.value)] : [];
  object.value = value.kind === "other" ? { ...value, isLive: false, literal: undefined } : value;
  if (isRows(object.value)) object.value = { ...object.value, reaches };
  object.changed = all(object.changed, variable.need, here, need, ...items);
  // New rows run the same statement on the same objects, so the change gets there as it did in the notebook.
  for (const other of reaches) other.changed = all(other.changed, object.changed);
  for (const one of object.oneOf ?? []) {
    if (isRows(one.value)) {
      one.value = blocked(
        one.value,
        root.statement,
        "changes one of several tables, and nothing tells which",
      );
    }
  }
  if (!calls.length) walk.mutated.set(top, (walk.mutated.get(top) ?? new Set()).add(root.name));
}
