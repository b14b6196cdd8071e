import { join } from "node:path";
import {
  effectsOfStatement,
  factOf,
  type Graph,
  isKnownLibrary,
  libraryOf,
} from "../../../source/program/mod.ts";
import { append } from "../../../support/collections.ts";
import { exists } from "../../../support/paths.ts";
import { STANDARD_LIBRARY } from "../../../support/standard_library.ts";
import type { Context } from "../../code/context.ts";
import { boundName, type Import, importsIn, rootOf, targetOf } from "../../code/imports.ts";
import type { Piece } from "../../code/piece.ts";
import type { Lowered } from "../../lower/notebook.ts";
import { workOf } from "../work.ts";

/** The names that mean one imported thing throughout the notebook, each with its imports. */
export interface FixedImports {
  /** These may stand at the head of a module. */
  early: Map<string, Import[]>;
  /** These must wait until the run gets there. */
  late: Map<string, Import[]>;
  /** The names of libraries that the code patches. What is read from one must be read in its turn. */
  patched: Set<string>;
}

const ANY_LIBRARY = "*";
const INSTALLS = /\bpip\b.*\binstall\b/;

export function fixedImports(
  { pieces, graph }: Lowered,
  results: ReadonlySet<string>,
  context: Context,
): FixedImports {
  const imports = new Map<string, Import[]>();
  const [varying, lateNames, earlyRoots] = [new Set(results), new Set<string>(), new Set<string>()];
  const patched = new Set<string>();
  let isPrepared = false;
  for (const piece of pieces) {
    const own = importsIn(piece.node);
    for (const one of own) {
      const root = rootOf(one);
      const isOurs = STANDARD_LIBRARY.has(root) || root === context.names.packageName;
      const isPatched = !!one.member && (patched.has(root) || patched.has(ANY_LIBRARY));
      const mayDiffer = isPatched && root !== context.names.packageName ||
        !isOurs && (isPrepared && !earlyRoots.has(root) || isLocal(root, context));
      const waits = mayDiffer || STANDARD_LIBRARY.has(root) && setsUp(one);
      if (waits) lateNames.add(boundName(one));
      else earlyRoots.add(root);
      append(imports, boundName(one), one);
    }
    for (const use of own.length ? [] : piece.uses) if (use.action !== "read") varying.add(use.name);
    const setUp = setUpBy(piece, graph, context.names.packageName);
    for (const library of setUp.patched) patched.add(library);
    isPrepared ||= setUp.preparesModules;
  }
  const fixed = [...imports].filter(([name, all]) =>
    !varying.has(name) && new Set(all.map(targetOf)).size === 1
  );
  return {
    early: new Map(fixed.filter(([name]) => !lateNames.has(name))),
    late: new Map(fixed.filter(([name]) => lateNames.has(name))),
    patched: new Set([...imports.values()].flat().filter((one) => patched.has(rootOf(one))).map(boundName)),
  };
}

/** What a statement sets up that later imports may depend on. */
interface SetUp {
  /** A module that is not loaded yet may be found elsewhere, or load otherwise. */
  preparesModules: boolean;
  /** The libraries whose members it may replace. */
  patched: string[];
}

function setUpBy(piece: Piece, graph: Graph, packageName: string): SetUp {
  const effects = piece.statement && effectsOfStatement(graph, piece.statement);
  const installs = INSTALLS.test(piece.node?.text ?? "");
  if (!effects?.activities.has("sets up")) return { preparesModules: installs, patched: [] };
  const acting = workOf(graph, piece).calls.filter(({ name }) => !name.startsWith(`${packageName}.`))
    .map(({ name }) => factOf(name)).filter(({ role = "unknown", givesAttributes }) =>
      role === "unknown" || role === "sets up" || givesAttributes
    );
  const changed = [...effects.patches];
  const mayPatchAny = acting.some(({ importsGet }) => !importsGet) ||
    changed.some((name) => name.startsWith("sys.modules"));
  const changesProcess = acting.some(({ importsGet }) => importsGet === "other modules") ||
    changed.some((name) => /^(?:os|sys)\b/.test(name));
  return {
    preparesModules: installs || mayPatchAny || changesProcess,
    patched: [...changed.map(libraryOf), ...mayPatchAny ? [ANY_LIBRARY] : []],
  };
}

/** Whether a top-level module is a file of the project, which may be one that the notebook writes. */
export function isLocal(
  root: string,
  { cwd, facts, graph, modules }:
    & Pick<Context, "cwd" | "facts" | "graph">
    & Partial<Pick<Context, "modules">>,
): boolean {
  // A copy may import a module that is not copied, and whose folder `run()` puts on the path.
  if (modules && [...modules.names.values()].includes(root)) return modules.folders.length > 0;
  if (modules?.folders.some((folder) => exists(join(folder, `${root}.py`)) || exists(join(folder, root)))) {
    return true;
  }
  const file = `${root}.py`;
  const isIts = (path: string) => path === file || path.startsWith(`${root}/`) && path.endsWith(".py");
  const writes = new RegExp(`(?<![\\w/])${root}(/\\S*)?\\.py\\b`);
  return exists(join(cwd, file)) || !isKnownLibrary(root) && (
        exists(join(cwd, root)) || [...facts?.inputs ?? [], ...facts?.outputs ?? []].some(isIts) ||
        graph.cells.some(({ cell }) => writes.test(cell.source))
      );
}

/** Whether an import may do something, such as adding a method to pandas, though its name is never used. */
export function mayActUnused(one: Import, all: readonly Import[], packageName: string): boolean {
  const root = rootOf(one);
  const loadsSubmodule = targetOf(one) !== root && all.some((other) => targetOf(other) === root);
  return setsUp(one) || loadsSubmodule ||
    !(STANDARD_LIBRARY.has(root) || isKnownLibrary(root) || root === packageName);
}

function setsUp(one: Import): boolean {
  return [one.module, targetOf(one)].some((name) => factOf(name).importSetsUp);
}

/** Like `from sklearn.experimental import enable_iterative_imputer`, which other imports must follow. */
export function enablesOthers(one: Import): boolean {
  return setsUp(one) && !STANDARD_LIBRARY.has(rootOf(one));
}
