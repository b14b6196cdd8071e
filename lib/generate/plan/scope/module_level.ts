// What leaves the stages for the top of a module: imports, constants, and definitions that need no variable.
import type { Use } from "../../../source/program/uses.ts";
import type { Context } from "../../code/context.ts";
import { boundName, type Import, importsIn, importStatements } from "../../code/imports.ts";
import { replace } from "../../code/insert.ts";
import type { Piece } from "../../code/piece.ts";
import type { Lowered } from "../../lower/notebook.ts";
import { withGlobalsAsArguments } from "./arguments.ts";
import { withConstants } from "./constants.ts";
import { selfContained } from "./definitions.ts";
import { fixedImports } from "./imports.ts";
import { usesWithStrings, withoutAnnotations } from "./string_reads.ts";
import { withVersionsApart } from "./versions.ts";
import { eagerCallees } from "../work.ts";
import type { Definition } from "../types.ts";

export interface ModuleLevel {
  imports: Import[];
  /** The imports that must wait until the run gets there, by the name that they bind. */
  late: Map<string, Import[]>;
  definitions: Definition[];
  /** The name of each constant, by its name in the notebook. */
  constants: Map<string, string>;
  /** The variables that a function declares `global`. */
  declaredGlobal: Set<string>;
  /** The statements that are left for the stages. */
  rest: Piece[];
  usesOf: (piece: Piece) => Use[];
}

export function moduleLevelOf(lowered: Lowered, results: ReadonlySet<string>, context: Context): ModuleLevel {
  const { early, late, patched } = fixedImports(lowered, results, context);
  const given = new Set(lowered.given.map(({ name }) => name));
  const withStrings = (pieces: Piece[]) =>
    withoutAnnotations(usesWithStrings(lowered.graph, pieces, given), context);
  const fixed = withConstants(lowered.pieces, lowered.graph, withStrings(lowered.pieces), {
    imported: new Set([...early.keys()].filter((name) => !patched.has(name))),
    given,
  });
  const constants = new Set(fixed.renamed.values());
  const usesOf = withStrings(fixed.pieces);
  const versioned = withVersionsApart(fixed.pieces, usesOf, context);
  const data = fixed.pieces.filter((piece) =>
    !piece.definition && !importsIn(piece.node).length && piece.assignment?.value.type !== "lambda"
  )
    .flatMap(({ uses }) => uses).filter(({ action, name }) => action === "bind" && !constants.has(name));
  const isVariable = new Set([...given, ...data.map(({ name }) => name)]);
  const pieces = withGlobalsAsArguments(versioned, usesOf, {
    has: (name) => isVariable.has(name),
    isEager: eagerCallees(lowered.graph),
    given,
  });

  const declaredGlobal = new Set(
    pieces.flatMap((piece) => piece.nodes("global_statement")).filter(({ outer }) => outer.type !== "module")
      .flatMap(({ children }) => children.map(({ name }) => name)),
  );
  const hoisted = selfContained(
    pieces,
    usesOf,
    {
      imported: early,
      patched,
      shared: declaredGlobal,
      results,
      constants,
      given,
    },
    lowered.graph,
    context,
  );
  for (const name of [...early.keys(), ...hoisted.keys()]) declaredGlobal.delete(name);

  const hoistedNames = new Map([...hoisted].map(([name, piece]) => [piece, name]));
  const imports: Import[] = [];
  const definitions: Definition[] = [];
  const rest = pieces.flatMap((piece) => {
    const name = hoistedNames.get(piece);
    if (name) {
      definitions.push({ name, kind: constants.has(name) ? "constant" : "code", statements: [piece] });
    }
    if (name || piece.isParameter) return [];
    const own = importsIn(piece.node);
    const waiting = own.filter((one) => !early.has(boundName(one)));
    // Sorting would part the comments above imports from what they describe.
    const comments = waiting.length ? "" : piece.comments.slice(piece.commentsAbove.length);
    imports.push(
      ...own.filter((one) => !waiting.includes(one)).map((one, at) => ({
        ...one,
        comments: at ? "" : comments,
      })),
    );
    if (waiting.length === own.length) return [piece];
    return waiting.length ? piece.edited([replace(piece.node!, importStatements(waiting).join("\n"))]) : [];
  });
  return { imports, late, definitions, constants: fixed.renamed, declaredGlobal, rest, usesOf };
}
