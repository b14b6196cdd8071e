import type { StageName } from "../../source/program/graph.ts";
import { cellLabel } from "../../source/notebook/notebook.ts";
import type { Draft } from "../code/draft.ts";
import { boundName, type Import, importsIn, importStatements } from "../code/imports.ts";
import { replace } from "../code/insert.ts";
import { boundNames, Piece } from "../code/piece.ts";
import type { Use } from "../../source/program/uses.ts";
import type { Lowered } from "../lower/notebook.ts";
import { constantsOf, selfContained } from "./definitions.ts";
import { type Flow, flowsOf } from "./flow.ts";
import { fixedImports } from "./imports.ts";
import { lateBoundNames } from "./late_binding.ts";
import { withClassReadsRenamed, withTopLevelNames } from "./nesting.ts";
import type { Segment } from "./segments.ts";
import { canShare, throughHolder } from "./shared.ts";
import { usesWithStrings } from "./string_reads.ts";

export type StageFunction = Segment & Flow;

/** Where each statement of the notebook goes. */
export interface Plan {
  functions: StageFunction[];
  /** Imports for the heads of modules, with the stage that had each. */
  imports: (Import & { stage: StageName })[];
  /** Functions, classes and a lean package's constants for module level, in the notebook's order. */
  definitions: { name: string; stage: StageName; pieces: Piece[] }[];
  /** Variables that are attributes of the object called `holder`. */
  shared: Set<string>;
  holder: string;
  results: ReadonlySet<string>;
  usesOf: (piece: Piece) => Use[];
}

/** Objects that take something with them when the last variable lets go. */
const CLEANS_UP = /^[\w.]*\b(\w*Temporary\w+|SharedMemory|Manager)\(/;
/** Ways to save a function or class by its name. */
const PICKLES = /\b(pickle|multiprocessing|ProcessPoolExecutor|shelve|to_pickle|dump|torch\.save)\b/;

/** The plan, or the reason that there can be none. */
export function planStages(
  segments: readonly Segment[],
  { pieces, variables }: Lowered,
  results: ReadonlySet<string>,
  draft: Draft,
): Plan | string {
  const usesOf = usesWithStrings(pieces);
  const { early, late } = fixedImports(pieces, results, draft);
  const shared = lateBoundNames(segments, usesOf, (name) => late.has(name));
  const constants = draft.lean ? constantsOf(draft.graph) : new Set<string>();
  const hoisted = selfContained(pieces, usesOf, { imported: early, shared, results, constants });
  for (const name of [...early.keys(), ...hoisted.keys()]) shared.delete(name);
  for (const piece of pieces) {
    const stuck = usesOf(piece).find((use) => shared.has(use.name) && !canShare(use));
    if (stuck) return `${cellLabel(piece.cell)} and a function both use the global \`${stuck.name}\``;
  }
  const holder = draft.names.fresh("shared");
  const plan: Plan = { functions: [], imports: [], definitions: [], shared, holder, results, usesOf };
  const pickles = pieces.some((piece) => PICKLES.test(piece.node?.text ?? ""));
  const isOnlyCalled = (name: string) =>
    pieces.flatMap(usesOf).every(({ name: used, node }) =>
      used !== name || node.field === "function" ||
      node.field === "name" && node.outer.type === "function_definition"
    );
  const mayBePickled = (name: string) => pickles && !isOnlyCalled(name);
  const bound = boundNames(pieces);
  const isVariable = (name: string) => bound.has(name) && !early.has(name) && !hoisted.has(name);
  const hoistedNames = new Map([...hoisted].map(([name, piece]) => [piece, name]));
  const moved = (piece: Piece, stage: StageName): Piece[] => {
    if (piece.isParameter) return [];
    const imports = importsIn(piece.node);
    const [head, rest] = [true, false].map((isEarly) =>
      imports.filter((one) => early.has(boundName(one)) === isEarly)
    );
    const comments = rest.length ? "" : piece.comments;
    plan.imports.push(...head.map((one, at) => ({ ...one, stage, comments: at ? "" : comments })));
    if (head.length && !rest.length) return [];
    const staying = head.length && piece.node
      ? piece.edited([replace(piece.node, importStatements(rest).join("\n"))])
      : [piece];
    const name = hoistedNames.get(piece);
    const isHoisted = name !== undefined;
    const rewritten = staying.flatMap((one) =>
      isHoisted ? [one] : withTopLevelNames(one, mayBePickled, draft)
    )
      .flatMap((one) => throughHolder(one, usesOf(one), shared, holder))
      .flatMap((one) => withClassReadsRenamed(one, isVariable, draft));
    if (isHoisted) plan.definitions.push({ name, stage, pieces: rewritten });
    return isHoisted ? [] : rewritten;
  };
  const imported = new Set<string>();
  const bodies = segments.map(({ stage, pieces }) => {
    const body = pieces.flatMap((piece) => moved(piece, stage));
    const uses = body.flatMap(usesOf).filter(({ name }) => late.has(name) && !shared.has(name));
    const again = [...imported].filter((name) => uses.find((use) => use.name === name)?.action === "read");
    for (const use of uses) if (use.action === "bind") imported.add(use.name);
    const statements = importStatements(again.flatMap((name) => late.get(name) ?? []));
    if (statements.length) body[0].gap = true;
    return [...statements.map((text) => new Piece(draft.parse, pieces[0].cell, text)), ...body];
  });
  const keptAlive = pieces.flatMap((piece) => piece.uses).filter(({ node }) =>
    node.field === "left" && CLEANS_UP.test(node.outer.child("right")?.text ?? "")
  );
  const isPassed = (name: string) => !shared.has(name);
  const flows = flowsOf(
    bodies,
    (piece) => usesOf(piece).filter(({ name }) => isPassed(name)),
    [...variables.values()].filter(isPassed),
    new Set([...results, ...keptAlive.map((use) => use.name)].filter(isPassed)),
    draft.lean &&
      segments.map(({ cells }) =>
        draft.graph.cells.flatMap(({ cell, mutates }) => cells.includes(cell.index) ? [...mutates] : [])
      ),
  );
  plan.functions = segments.map((segment, at) => ({ ...segment, pieces: bodies[at], ...flows[at] }))
    .filter(({ pieces }) => !draft.lean || pieces.some(({ node }) => node));
  return plan;
}
