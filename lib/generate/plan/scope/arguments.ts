// A function of the notebook that reads a variable gets it as an argument, so that it can stand at module level.
import { keywordArgument } from "../../../source/program/expressions.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import type { Use } from "../../../source/program/uses.ts";
import type { Piece } from "../../code/piece.ts";
import type { Edit } from "../../code/text.ts";
import { type IsEager, readsWhenCalled } from "./late_binding.ts";
import { isInString } from "./string_reads.ts";

const MOST_ADDED = 6;

interface Variables {
  /** Whether a name holds data, and is neither an import, a definition nor a constant. */
  has(name: string): boolean;
  /** Those that `run()` gives, which are there from the start. */
  given: ReadonlySet<string>;
  isEager: IsEager;
}

/** Only functions that are called by name, and nothing else, change. Each call passes what the variable holds then. */
export function withGlobalsAsArguments(
  pieces: Piece[],
  usesOf: (piece: Piece) => Use[],
  variables: Variables,
): Piece[] {
  // A caller now reads what it passes on, so it may be next.
  for (const piece of pieces) {
    const changed = piece.node?.type === "function_definition" && passedTo(piece, pieces, usesOf, variables);
    if (changed) return withGlobalsAsArguments(changed, usesOf, variables);
  }
  return pieces;
}

function passedTo(
  piece: Piece,
  pieces: Piece[],
  usesOf: (piece: Piece) => Use[],
  variables: Variables,
): Piece[] | undefined {
  const definition = piece.definition!;
  const free = usesOf(piece).filter(({ name, deferredBy }) => deferredBy && variables.has(name));
  const added = [...new Set(free.map(({ name }) => name))];
  if (!added.length || added.length > MOST_ADDED || /\bglobal\b/.test(definition.text)) return undefined;

  const all = pieces.flatMap(usesOf);
  const changes = (name: string) => all.filter((use) => use.name === name && use.action !== "read");
  const isSteady = (use: Use) =>
    changes(use.name).every(({ action, deferredBy }) => action === "bind" && !deferredBy) &&
    (readsWhenCalled(use, definition, variables.isEager) ||
      changes(use.name).length <= 1 && !changes(use.name).some(isInLoop));
  const own = definition.part("name");
  const mentions = all.filter(({ name, node }) => name === own.name && node !== own);
  const isCall = (use: Use) =>
    !isInString(use) && use.node.field === "function" && use.node.outer.last.type === "argument_list" &&
    !added.some((name) => keywordArgument(use.node.outer, name));
  const isRecursive = piece.uses.some((use) => mentions.includes(use));
  if (!mentions.length || isRecursive || !mentions.every(isCall) || !free.every(isSteady)) return undefined;

  const changed: Piece[] = [];
  for (const [at, caller] of pieces.entries()) {
    const calls = caller.uses.filter((use) => mentions.includes(use));
    const passed = added.map((name) => `${name}=${name}`);
    const edits = calls.map(({ node }) => appended(node.outer.last, passed));
    const [edited] = caller.edited(
      caller === piece ? [withParameters(definition.part("parameters"), added)] : edits,
    );
    const start = calls.length ? firstRun(at, pieces) : 0;
    const arrives = (name: string) => {
      const reads = ({ uses }: Piece) => uses.filter((use) => use.name === name && use.action === "read");
      // Fewer new reads than calls mean that a local variable of the caller hides the name.
      const isSeen = reads(edited).length === reads(caller).length + calls.length;
      const isBound = variables.given.has(name) || reads(edited).every(({ exposed }) => !exposed) ||
        pieces.slice(0, start).some(({ binds }) => binds.has(name));
      return isSeen && isBound;
    };
    if (calls.length && !added.every(arrives)) return undefined;
    changed.push(edited);
  }
  return changed;
}

function isInLoop({ node }: { node: SyntaxNode }): boolean {
  return !!node.parent &&
    (/^(for|while)_statement$/.test(node.parent.type) || isInLoop({ node: node.parent }));
}

/** The place of the first piece that can run the code of piece `at`. A function waits for its first mention. */
function firstRun(at: number, pieces: Piece[], seen = new Set<number>()): number {
  const { node } = pieces[at];
  if (node?.type !== "function_definition") return at;
  seen.add(at);
  const mentions = pieces.flatMap(({ uses }, place) =>
    !seen.has(place) && uses.some(({ name }) => name === node.part("name").name) ? [place] : []
  );
  return Math.min(pieces.length, ...mentions.map((place) => firstRun(place, pieces, seen)));
}

function appended(list: SyntaxNode, items: string[]): Edit {
  const at = list.children.at(-1)?.end ?? list.start + 1;
  return { start: at, end: at, text: (list.children.length ? ", " : "") + items.join(", ") };
}

function withParameters(list: SyntaxNode, names: string[]): Edit {
  const has = (start: RegExp) => list.children.find(({ text }) => start.test(text));
  const needsStar = list.children.some(({ type }) => type.endsWith("default_parameter")) && !has(/^\*(?!\*)/);
  const items = [...needsStar ? ["*"] : [], ...names];
  const rest = has(/^\*\*/);
  return rest ? { start: rest.start, end: rest.start, text: `${items.join(", ")}, ` } : appended(list, items);
}
