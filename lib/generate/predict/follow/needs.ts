// Every value carries what `predict` needs in order to compute it. What the predictions' value needs, directly or not,
// is the path: those statements run on new rows, with those rewrites. All else runs only in training.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import type { Definition } from "../definitions.ts";

export interface Need {
  needs: Need[];
  statement?: SyntaxNode;
  rewrite?: Rewrite;
  /** Lets a rewrite ask whether this was needed. */
  mark?: unknown;
  refusal?: Refusal;
}

/** Why a piece of code cannot be applied to new rows. */
export interface Refusal {
  node: SyntaxNode;
  /** It completes a sentence that starts with the code. */
  why: string;
}

export interface Rewrite {
  node: SyntaxNode;
  print(out: Out): string;
}

/** What a rewrite prints with. Code is printed twice, for training and for new rows, and is shared where the two agree. */
export interface Out {
  readonly isFitting: boolean;
  /** The Python for the store of what was learned. */
  readonly learned: string;
  /** A node with its rewrites. */
  text(node: SyntaxNode): string;
  /** The same, but for the rewrite of the node itself. */
  inside(node: SyntaxNode): string;
  /** As the notebook has it. */
  asWritten(node: SyntaxNode): string;
  /** The value that the node had in training. */
  frozen(node: SyntaxNode): string;
  /** The name under which a node's lesson is stored. */
  name(node: SyntaxNode, wanted: string): string;
  /** The node, or a variable that holds it, so that it can be mentioned twice. */
  variable(node: SyntaxNode): string;
  /** A variable, which a statement before this one sets to `code`. */
  held(node: SyntaxNode, wanted: string, code: string): string;
  /** Adds a statement before the one that is being printed. */
  before(statement: string): void;
  /** A call of one of the notebook's functions, which gets a store if it learns. */
  call(callee: SyntaxNode, definition: Definition, given: string[]): string;
  has(mark: unknown): boolean;
  /** For code that runs once for each `key`, inside an expression. */
  keyed(node: SyntaxNode, key: string): Out;
  /** For code in which `print` decides how some nodes are frozen, and `names` are replaced. */
  freezing(print: (node: SyntaxNode) => string | undefined, names: Record<string, string>): Out;
}

export interface Path {
  statements: Set<SyntaxNode>;
  rewrites: Map<SyntaxNode, Rewrite>;
  marks: Set<unknown>;
  refusals: Refusal[];
}

export const NOTHING: Need = { needs: [] };

export function all(...needs: Need[]): Need {
  return needs.length === 1 ? needs[0] : { needs };
}

export function rewritten(node: SyntaxNode, print: Rewrite["print"], ...needs: Need[]): Need {
  return { needs, rewrite: { node, print } };
}

export function frozen(node: SyntaxNode): Need {
  return rewritten(node, (out) => out.frozen(node));
}

export function marked(mark: unknown, need: Need): Need {
  return { needs: [need], mark };
}

export function refused(node: SyntaxNode, why: string): Need {
  return { needs: [], refusal: { node, why } };
}

export function pathOf(root: Need): Path {
  const path: Path = { statements: new Set(), rewrites: new Map(), marks: new Set(), refusals: [] };
  const seen = new Set([root]);
  for (const { needs, statement, rewrite, mark, refusal } of seen) {
    if (statement) path.statements.add(statement);
    if (rewrite && !path.rewrites.has(rewrite.node)) path.rewrites.set(rewrite.node, rewrite);
    if (mark) path.marks.add(mark);
    if (refusal) path.refusals.push(refusal);
    for (const need of needs) seen.add(need);
  }
  return path;
}

const MARKS = new WeakMap<SyntaxNode, number>();
let marks = 0;

/** A text that stands for one node. */
export function markOf(node: SyntaxNode): string {
  if (!MARKS.has(node)) MARKS.set(node, ++marks);
  return `${MARKS.get(node)}`;
}
