import { join } from "node:path";
import { effectsOfStatement, factOf, type Graph, isKnownLibrary } from "../../../source/program/mod.ts";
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
}

/** Code that may change what an import after it finds or does. */
const PREPARES_IMPORTS =
  /\bsys\.(path|modules|meta_path)\b|\benviron(\[.*\] *=[^=]|\.(update|setdefault))|\b(putenv|load_dotenv|addsitedir|findspark\.init)\(|\bpip\b.*\binstall\b/;

/** Calls that set something up on which no import depends. `isLocal` covers the working folder. */
const LEAVES_IMPORTS_ALONE = /^(?:warnings\.|logging\.|os\.chdir$)/;

export function fixedImports(
  { pieces, graph }: Lowered,
  results: ReadonlySet<string>,
  context: Context,
): FixedImports {
  const imports = new Map<string, Import[]>();
  const [varying, lateNames, earlyRoots] = [new Set(results), new Set<string>(), new Set<string>()];
  let [isPrepared, isPatched] = [false, false];
  for (const piece of pieces) {
    const own = importsIn(piece.node);
    for (const one of own) {
      const root = rootOf(one);
      const isOurs = STANDARD_LIBRARY.has(root) || root === context.names.packageName;
      const mayDiffer = isPrepared && !earlyRoots.has(root) || isPatched && !!one.member;
      const waits = STANDARD_LIBRARY.has(root) && setsUp(one) ||
        !isOurs && (mayDiffer || isLocal(root, context));
      if (waits) lateNames.add(boundName(one));
      else earlyRoots.add(root);
      append(imports, boundName(one), one);
    }
    if (own.length) continue;
    for (const use of piece.uses) if (use.action !== "read") varying.add(use.name);
    const setUp = setUpBy(piece, graph, context.names.packageName);
    isPatched ||= setUp === "any library";
    isPrepared ||= !!setUp || PREPARES_IMPORTS.test(piece.node?.text ?? "");
  }
  const fixed = [...imports].filter(([name, all]) =>
    !varying.has(name) && new Set(all.map(targetOf)).size === 1
  );
  return {
    early: new Map(fixed.filter(([name]) => !lateNames.has(name))),
    late: new Map(fixed.filter(([name]) => lateNames.has(name))),
  };
}

/** What a statement may set up that later imports depend on. A call of unknown effect may patch any library. */
function setUpBy(piece: Piece, graph: Graph, packageName: string): "the process" | "any library" | undefined {
  const effects = piece.statement && effectsOfStatement(graph, piece.statement);
  if (!effects?.activities.has("sets up")) return undefined;
  const acting = workOf(graph, piece).calls.map(({ name }) => name).filter((name) => {
    const { role = "unknown" } = factOf(name);
    return role === "unknown" || role === "sets up";
  });
  const isHarmless = (name: string) => LEAVES_IMPORTS_ALONE.test(name) || name.startsWith(`${packageName}.`);
  if (acting.length && acting.every(isHarmless)) return undefined;
  if (effects.activities.has("unknown")) return "any library";
  const origins = [...effects.reads].flatMap((name) => graph.bindings.get(name) ?? []).map(({ origin }) =>
    origin
  );
  return origins.some((origin) => /^(?:os|sys)\b/.test(origin ?? "")) ? "the process" : undefined;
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
