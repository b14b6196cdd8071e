// A notebook may encode every text column, an id among them, and then use only some. A new id must be no error.
import { calledName } from "../../../source/program/expressions.ts";
import { factOf, type SyntaxNode } from "../../../source/program/mod.ts";
import { unique } from "../../../support/collections.ts";
import type { Path } from "./needs.ts";
import { namesUsed, type Rows } from "./values.ts";

/** The columns that the predictions seem to do without. Training then tries whether they do. */
export interface IdleColumns {
  drops: string[];
  /** Set where the code lists the features. */
  onlyUses?: string[];
}

export function idleColumns({ statements, marks }: Path, { dropped, wasListed }: Rows): IdleColumns {
  const nodes = [...statements].flatMap((statement) => statement.descendants(({ type }) => type !== "block"));
  if (!nodes.some(encodesInPlace)) return { drops: [] };
  const mentions = [
    ...nodes.filter((node) =>
      node.type === "string_content" || node.field === "attribute" && node.outer.field !== "function"
    )
      .map((node) => ({ node, names: [node.text] })),
    ...[...marks].flatMap(namesUsed),
  ];
  const used = unique(mentions.filter(({ node }) => !isIdle(node)).flatMap(({ names }) => names));
  return {
    drops: unique(dropped).filter((name) => !used.includes(name)),
    onlyUses: wasListed ? used : undefined,
  };
}

/** `df[column] = encoder.fit_transform(...)` */
function encodesInPlace(node: SyntaxNode): boolean {
  if (node.type !== "assignment" || node.part("left").type === "identifier") return false;
  const uses = node.descendants().filter(({ type }) => type === "call").map((call) => calledName(call));
  return uses.some((name) =>
    /^(?:astype|Categorical)$/.test(name) || /applies|learns/.test(factOf(`?.${name}`).rows ?? "")
  );
}

/** A column is only dropped, looped over, or set from itself. */
function isIdle(mention: SyntaxNode): boolean {
  const { statement } = mention;
  if (statement.type === "delete_statement" || statement.type === "for_statement") return true;
  const target = statement.children[0]?.type === "assignment"
    ? statement.children[0].part("left")
    : undefined;
  for (let node = mention; node !== statement; node = node.outer) {
    if (node.type === "call" && calledName(node) === "drop" && mention.start >= node.children[1].start) {
      return true;
    }
    if (target && target.type !== "identifier" && node.text === target.text) return true;
  }
  return false;
}
