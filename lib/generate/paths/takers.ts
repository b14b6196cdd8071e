// Finds the expressions that calls use as paths.
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { factOf, fileUses, type Graph, type SyntaxNode } from "../../source/program/mod.ts";
import { words } from "../../support/text.ts";
import type { Evaluator } from "./evaluate.ts";
import type { Need } from "./flow.ts";

/** `alter` is to move, copy or remove. */
export type Access = "read" | "write" | "list" | "make folder" | "alter";

export interface Taker {
  call: SyntaxNode;
  access: Access;
  need: Need;
  /** The argument is a path whatever it holds. Otherwise it takes a file of the run to show that. */
  isCertain: boolean;
  /** The table has no row for the call, so the argument may be anything. */
  isGuess?: boolean;
}

/** The libraries whose functions take a `Path` wherever they take text, in every version that runs on Python 3.7. */
const TAKE_PATHS = words(
  "open io os pathlib gzip bz2 lzma zipfile tarfile sqlite3 numpy pandas polars joblib matplotlib PIL xarray",
);
const METHODS_TAKING_PATHS =
  /\.(to_(csv|excel|parquet|json|pickle|feather)|savefig|(read|write)_(text|bytes)|mkdir)$/;
const ALTERS = /^(os\.(remove|unlink|rmdir|rename|replace)|shutil\.(copy\w*|move|rmtree))$/;

export function takersIn(graph: Graph, evaluator: Evaluator): Map<SyntaxNode, Taker> {
  const takers = new Map<SyntaxNode, Taker>();
  for (const { call: { node: call, name }, argument, access } of fileUses(graph)) {
    const takesPaths = TAKE_PATHS.has(name.split(/[.(]/)[0]) && !/^zipfile.*\)|^tarfile.*\)/.test(name) ||
      METHODS_TAKING_PATHS.test(name);
    const need = takesPaths ? "any path" : "text";
    const isCertain = takesPaths || name.startsWith("glob.");
    takers.set(argument, { call, access: access === "update" ? "write" : access, need, isCertain });
  }
  for (
    const call of graph.cells.flatMap(({ syntax }) => syntax.tree.descendants()).filter(({ type }) =>
      type === "call"
    )
  ) {
    for (const [argument, taker] of otherTakers(call, graph, evaluator)) {
      if (!takers.has(argument) || taker.isCertain && !takers.get(argument)?.isCertain) {
        takers.set(argument, taker);
      }
    }
  }
  return takers;
}

/** What the table does not tell from the callee's name. */
function otherTakers(call: SyntaxNode, { resolved }: Graph, evaluator: Evaluator): [SyntaxNode, Taker][] {
  const callee = call.children[0];
  const [name, receiver] = [dottedName(resolved, callee), callee.child("object")];
  if (receiver && evaluator.valueOf(receiver).isPath) {
    const { file, role } = factOf(`pathlib.Path().${callee.last.text}`);
    const writes = callee.last.text === "open" && /^\(\s*(mode\s*=\s*)?['"][wxa]/.test(call.children[1].text);
    const access = writes || file?.access === "update"
      ? "write"
      : file?.access ?? (role === "alters disk" && "alter");
    return access ? [[receiver, { call, access, need: "any path", isCertain: true }]] : [];
  }
  if (ALTERS.test(name)) {
    return positionalArguments(call).slice(0, name.includes("rmtree") ? 1 : 2)
      .map((argument) => [argument, { call, access: "alter", need: "text", isCertain: true }]);
  }
  const { role = "unknown", file } = factOf(name);
  const isImported = !name.startsWith("?") && !/[([]/.test(name);
  if (role !== "unknown" || file || !isImported) return [];
  return call.children[1].children.map((argument) => [
    argument.type === "keyword_argument" ? argument.part("value") : argument,
    { call, access: "read", need: "text", isCertain: false, isGuess: true },
  ]);
}
