// Prints statements so that one piece of code serves training and new rows. What only training needs stands under
// `if learned.fitting:`.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { globalUses, type Use } from "../../source/program/uses.ts";
import { INDENT } from "../code/text.ts";
import type { Definition } from "./definitions.ts";
import { type Before, type Place, Printer, type Printing, type RowLoop, type Store } from "./expressions.ts";

/** Lines of code. One may hold a string or brackets that run over several lines, so only its start is ever indented. */
export type Lines = string[];

/** Some statements, and when they run. */
export interface Run {
  when: "fitting" | "applying" | "always";
  lines: Lines;
}

export interface Scope {
  printing: Printing;
  store: Store;
  definition?: Definition;
  rowLoop?: RowLoop;
  /** A free name for the store of a loop's turn, at each depth. */
  turnName(depth: number): string;
  depth: number;
}

/** A statement without blocks, as training runs it and as new rows do. */
export interface Versions {
  fitting: { befores: Before[]; text: string };
  applying: Lines;
  /** How many of the lines differ, counted from the first to the last that does. */
  differing: number;
  isShared: boolean;
}

export function indented(lines: Lines): Lines {
  return lines.length ? lines.map((line) => line && INDENT + line) : [`${INDENT}pass`];
}

function printer({ printing, store, definition, rowLoop }: Scope, place: Partial<Place>): Printer {
  return new Printer(printing, { store, definition, rowLoop, isFitting: true, befores: [], ...place });
}

export function versionsOf(scope: Scope, node: SyntaxNode, keepsNames = false): Versions {
  const [fitting, applying] = [true, false].map((isFitting) => {
    const out = printer(scope, { isFitting, keepsNames: isFitting && keepsNames });
    const text = out.text(node);
    return { befores: out.place.befores, text };
  });
  const [own, new_] = [fitting, applying].map(({ befores, text }) =>
    [...befores.filter(({ isLesson }) => !isLesson).map(({ text }) => text), text].filter((line) =>
      line && !/^(\w+) = \1$/.test(line)
    )
  );
  const differing = own.length === new_.length
    ? own.findLastIndex((line, at) => line !== new_[at]) + 1
    : Infinity;
  return { fitting, applying: new_, differing, isShared: !differing };
}

export function beforesAsRuns(befores: Before[]): Run[] {
  return befores.map(({ text, isLesson }) => ({ when: isLesson ? "fitting" : "always", lines: [text] }));
}

export function isCompound(node: SyntaxNode): boolean {
  return (node.child("definition") ?? node).children.some(({ type }) => type === "block");
}

/** The comment lines above a statement, and the comment after it. */
export function commentsOf(node: SyntaxNode): { above: Lines; after: string } {
  const before = node.code.slice(0, node.start).split("\n");
  const above = /\S/.test(before.pop() ?? "")
    ? []
    : before.slice(before.findLastIndex((line) => !/^\s*#/.test(line)) + 1);
  const after = isCompound(node) ? "" : /^[ \t;]*(#.*)/.exec(node.code.slice(node.end))?.[1];
  return { above: above.map((line) => line.trim()), after: after ? `  ${after}` : "" };
}

export function runsOf(scope: Scope, node: SyntaxNode): Run[] {
  const { path } = scope.printing;
  const isInert = node.type === "pass_statement" ||
    node.type === "expression_statement" && node.children[0].type === "string";
  if (!path.statements.has(node) || path.marks.has(node) && node.type.endsWith("_definition")) {
    return [{
      when: isInert || path.statements.has(node) ? "always" : "fitting",
      lines: linesAsWritten(scope, node),
    }];
  }
  const { above, after } = commentsOf(node);
  if (isCompound(node)) {
    const befores: Before[] = [];
    const lines = compound(scope, node, befores);
    return [...beforesAsRuns(befores), { when: "always", lines: [...above, ...lines] }];
  }
  const { fitting: { befores, text }, applying, isShared } = versionsOf(scope, node);
  if (isShared) return [...beforesAsRuns(befores), { when: "always", lines: [...above, text + after] }];
  const own = versionsOf(scope, node, true).fitting;
  return [
    { when: "fitting", lines: [...above, ...own.befores.map(({ text }) => text), own.text + after] },
    { when: "applying", lines: applying },
  ];
}

export function guarded(runs: Run[], store: Store): Lines {
  const lines: Lines = [];
  let last: Run["when"] = "always";
  for (const { when, lines: own } of runs.filter(({ lines }) => lines.length)) {
    if (when !== "always") store.isMentioned = true;
    if (when === "fitting" && last !== when) lines.push(`if ${store.name}.fitting:`);
    if (when === "applying" && last !== when) {
      lines.push(last === "fitting" ? "else:" : `if not ${store.name}.fitting:`);
    }
    lines.push(...when === "always" ? own : indented(own));
    last = when;
  }
  return lines;
}

function blockLines(scope: Scope, block: SyntaxNode): Lines {
  return guarded(block.children.flatMap((statement) => runsOf(scope, statement)), scope.store);
}

/** A statement as the notebook has it, but for the functions that moved. */
export function linesAsWritten(scope: Scope, node: SyntaxNode): Lines {
  const out = printer(scope, { isAsWritten: true });
  const { above, after } = commentsOf(node);
  if (!isCompound(node)) return [...above, out.text(node) + after];
  const body = (block: SyntaxNode) => block.children.flatMap((statement) => linesAsWritten(scope, statement));
  return [...above, ...clauses(node, (clause, end) => out.between(clause, clause.start, end), body)];
}

/** Each header of a compound statement, with its block. */
function clauses(
  node: SyntaxNode,
  header: (clause: SyntaxNode, end: number) => string,
  body: (block: SyntaxNode) => Lines,
): Lines {
  if (node.type === "decorated_definition") {
    return [
      ...node.children.slice(0, -1).map((one) => header(one, one.end).trim()),
      ...clauses(node.last, header, body),
    ];
  }
  const at = node.children.findIndex(({ type }) => type === "block");
  const colon = node.code.indexOf(":", node.children[at - 1]?.end ?? node.start);
  return [
    header(node, colon + 1),
    ...indented(body(node.children[at])),
    ...node.children.slice(at + 1).flatMap((clause) => clauses(clause, header, body)),
  ];
}

function compound(scope: Scope, node: SyntaxNode, befores: Before[]): Lines {
  // A guard that new rows need no more than training does.
  if (node.type === "if_statement" && scope.printing.path.marks.has(node.part("condition"))) {
    return blockLines(scope, node.part("consequence"));
  }
  const inTurns = node.type === "for_statement" &&
    [node, node.part("left")].some((mark) => scope.printing.path.marks.has(mark)) && turns(scope, node);
  if (inTurns) return inTurns;
  const header = (clause: SyntaxNode, end: number) => {
    const [fitting, applying] = [printer(scope, { befores }), printer(scope, { isFitting: false })];
    const part = clause.child("right") ?? clause.child("condition");
    if (!part) return fitting.between(clause, clause.start, end);
    const [own, new_] = [fitting.text(part), applying.text(part)];
    const text = own === new_ ? own : `(${own}) if ${fitting.learned}.fitting else (${new_})`;
    return clause.code.slice(clause.start, part.start) + text + clause.code.slice(part.end, end);
  };
  const rowLoop = scope.rowLoop ??
    (node.type === "for_statement" ? { befores, isConstant: constantIn(node) } : undefined);
  return clauses(node, header, (block) => blockLines({ ...scope, rowLoop }, block));
}

/** A variable that a loop only reads as a plain value. */
function constantIn(loop: SyntaxNode): RowLoop["isConstant"] {
  const mayChange = (use: Use) =>
    use.action !== "read" ||
    /^(?:attribute|subscript)$/.test(use.node.outer.type) && use.node.outer.children[0] === use.node;
  const changing = new Set(globalUses(loop).uses.filter(mayChange).map(({ name }) => name));
  return (node) => node.type === "identifier" && !changing.has(node.name);
}

/** A loop that learns something in each turn gives each turn a store of its own. */
function turns(scope: Scope, node: SyntaxNode): Lines | undefined {
  const store: Store = { name: scope.turnName(scope.depth) };
  const body = blockLines({ ...scope, store, rowLoop: undefined, depth: scope.depth + 1 }, node.part("body"));
  if (!store.keepsSomething) return undefined;
  const [out, target, over] = [printer(scope, {}), node.part("left"), node.part("right")];
  const item = target.type === "pattern_list" ? `(${target.text})` : target.text;
  const items = over.type === "expression_list" ? `(${out.asWritten(over)})` : out.asWritten(over);
  const otherwise = node.child("alternative");
  if (out.has(target)) {
    // The loop is over the columns of the new rows, so each column's name finds its store.
    const own = `${store.name} = ${out.learned}.part("${out.name(node, "each column")}", ${
      target.children[0].text
    })`;
    return [`for ${target.text} in ${out.text(over)}:`, ...indented([own, ...body])];
  }
  return [
    `for ${item}, ${store.name} in ${out.learned}.turns("${
      out.name(node, `each ${target.text}`)
    }", lambda: ${items}):`,
    ...indented(body),
    ...otherwise ? ["else:", ...indented(blockLines(scope, otherwise.part("body")))] : [],
  ];
}

/** A function of the notebook, with keywords for what it read of the notebook, and for its store if it learns. */
export function functionLines(scope: Scope, definition: Definition): Lines {
  const { code, movedName, lifted } = definition;
  const [own, block] = [{ ...scope, definition }, code.part("body")];
  const isFollowed = block.children.some((statement) => scope.printing.path.statements.has(statement));
  const body = isFollowed
    ? blockLines(own, block)
    : block.children.flatMap((statement) => linesAsWritten(own, statement));
  const parameters = code.part("parameters").children.map(({ text }) => text);
  const added = [
    ...lifted.map(({ name }) => name),
    ...scope.store.isMentioned ? [`${scope.store.name}: ${scope.printing.imported("Learned")}`] : [],
  ];
  const star = added.length && !parameters.some((one) => /^\*(?!\*)/.test(one)) ? ["*"] : [];
  const rest = parameters.filter((one) => one.startsWith("**"));
  const signature = [...parameters.filter((one) => !rest.includes(one)), ...star, ...added, ...rest];
  const returns = code.child("return_type");
  return [
    ...commentsOf(code).above,
    `def ${movedName}(${signature.join(", ")})${returns ? ` -> ${returns.text}` : ""}:`,
    ...indented(body),
  ];
}
