// Puts a predictor into the generator: it rewrites the lowered code before that is planned, and adds a result after.
import { resolve } from "node:path";
import { effectsOfStatement } from "../../source/program/mod.ts";
import { exists } from "../../support/paths.ts";
import { shorten } from "../../support/text.ts";
import type { Context } from "../code/context.ts";
import { boundName, type Import, importStatements } from "../code/imports.ts";
import { type Piece, splitPieces } from "../code/piece.ts";
import { quote } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import type { Plan } from "../plan/types.ts";
import type { Failure } from "./follow/mod.ts";
import { type PredictorCode, predictorCode, type PredictorRequest } from "./predictor.ts";
import { Program } from "./program.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";

export interface Predicting {
  /** Their graphs are out of date. */
  lowered: Lowered[];
  code: PredictorCode;
  /** The file that new rows must be like, if the code tells. */
  file?: string;
}

/** The notebooks' code with its predictor, or the reason that it cannot have one. `written` are the paths that a run writes. */
export function withPredictor(
  lowered: Lowered[],
  contexts: Context[],
  request: PredictorRequest,
  { written }: { written: string[] },
): Predicting | Prose {
  const pieces = lowered.flatMap((one, notebook) =>
    one.pieces.flatMap((piece) => {
      const mayMutate = new Set(piece.statement && effectsOfStatement(one.graph, piece.statement).mayMutate);
      return piece.node ? { piece, node: piece.node, notebook, mayMutate } : [];
    })
  );
  const program = new Program(
    pieces,
    contexts[0].parse,
    contexts.flatMap(({ names }, at) => [...names.imports.values(), ...lowered[at].paths?.imports ?? []]),
  );
  for (const { name } of lowered.flatMap(({ given }) => given)) program.taken.add(name);
  const code = predictorCode(program, request);
  if ("why" in code) return explained(code, pieces.map(({ piece }) => piece));
  const file = pathOfInput(code.input?.file, lowered);
  // Rows of the raw table would be scored without what was done to them before that file.
  if (code.input && !code.input.isSummedUp && file && written.includes(file)) {
    const why = "reads a file that the code itself writes, in a way that rows cannot be followed through";
    return explained({ node: code.input.node, why }, pieces.map(({ piece }) => piece));
  }

  const replaced = new Map([...code.replaced].map(([at, text]) => [pieces[at].piece, text]));
  const rewritten = lowered.map((one, at): Lowered => {
    const own = one.pieces.flatMap((piece) =>
      replaced.has(piece) ? piece.replaced(replaced.get(piece) ?? "") : piece
    );
    const used = new Set(own.flatMap(({ uses }) => uses.map(({ name }) => name)));
    const bound = new Set(own.flatMap(({ binds }) => [...binds]));
    const imports = code.imports.filter((one) => used.has(boundName(one)) && !bound.has(boundName(one)));
    const opening = own.length
      ? splitPieces(contexts[at].parse, own[0].cell, importStatements(imports).join("\n"))
      : [];
    return {
      ...one,
      pieces: [...opening, ...own],
      given: [...one.given, { name: code.store.name, type: code.store.type }],
    };
  });
  return { lowered: rewritten, code, file };
}

/** `data_dir/train.csv` stands for the default of that keyword, and a file in it. */
function pathOfInput(spelling: string | undefined, lowered: Lowered[]): string | undefined {
  const [first, ...rest] = spelling?.split("/") ?? [];
  const keywords = lowered.flatMap(({ paths }) => paths?.keywords ?? []);
  const [usual, root] = [keywords.find(({ name }) => name === first)?.default, lowered[0].paths?.root];
  if (!root || !usual?.startsWith('"')) return undefined;
  // The pieces may be folders, or parts of one name. With a parameter among them, neither is a file.
  return ["/", ""].map((between) => resolve(root, JSON.parse(usual), rest.join(between))).find(exists);
}

function explained({ node, why }: Failure, pieces: Piece[]): Prose {
  if (!node) return why;
  const cell = pieces.find(({ text }) => text === node.code)?.cell;
  const code = shorten(node.text.split(/:\n/)[0].replace(/\s+/g, " "), 120);
  return prose(cell ? prose("in ", cellLabel(cell), ", ") : "", `\`${code}\` ${why}`);
}

/** The plan of the package's own `run()`: it starts the store, and returns the predictor. */
export function returningPredictor(plan: Plan, { store, imports }: PredictorCode): Plan {
  return {
    ...plan,
    keywords: plan.keywords.filter(({ name }) => name !== store.name),
    opening: [`${store.name} = ${store.type}()`, ...plan.opening],
    imports: [...plan.imports, ...named(imports, store.type, store.predictor)],
    results: [
      ...plan.results.filter(({ name }) => name !== "predictor"),
      { name: "predictor", type: store.predictor, expression: `${store.predictor}(${store.name})` },
    ],
  };
}

/** The plan of one of several notebooks, which all learn into one store. */
export function takingStore(plan: Plan, { store, imports }: PredictorCode): Plan {
  return {
    ...plan,
    keywords: [...plan.keywords, { name: store.name, type: quote(`${store.type} | None`), default: "None" }],
    opening: [`${store.name} = ${store.name} or ${store.type}()`, ...plan.opening],
    imports: [...plan.imports, ...named(imports, store.type)],
  };
}

function named(imports: Import[], ...names: string[]): Import[] {
  return imports.filter((one) => names.includes(boundName(one)));
}
