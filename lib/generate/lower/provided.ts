import { runsInKernel } from "../../source/notebook/notebook.ts";
import { isProvided } from "../../source/program/mod.ts";
import { portableRelative } from "../../support/paths.ts";
import type { Context } from "../code/context.ts";
import { importStatements } from "../code/imports.ts";
import { insertAfter, replace } from "../code/insert.ts";
import { boundNames, Piece } from "../code/piece.ts";
import { bracketed, quote } from "../code/text.ts";

const MAIN_DOC = "Automatically created module for IPython interactive environment";

/** Binds what the cells took for granted: IPython's own names, builtins that they shadow, and the package's helpers. */
export function withProvidedNames(
  pieces: Piece[],
  context: Context,
  { keepsIPython, asScripts }: { keepsIPython: boolean; asScripts: boolean },
): Piece[] {
  const { names, graph } = context;
  const support = `${names.packageName}.support`;
  const sources = () => ["", ...graph.cells.map(({ cell }) => cell.source.trim())].map(quote);
  const fromIPython = new Map([
    ["display", () => `from ${support}.display import display`],
    ["get_ipython", () => `from ${support}.${keepsIPython ? "magics" : "ipython"} import get_ipython`],
    ["Out", () => `Out = ${names.helper("OutputHistory")}()`],
    ["In", () => bracketed("In = [", sources(), "]")],
    ["__IPYTHON__", () => "__IPYTHON__ = True"],
    ["__name__", () => '__name__ = "__main__"'],
    ["__doc__", () => `__doc__ = ${quote(MAIN_DOC)}`],
  ]);
  const bound = boundNames(pieces);
  const isInKernel = runsInKernel(graph.notebook);
  if (isInKernel && !bound.has("input")) {
    fromIPython.set("input", () => `from ${support}.keyboard import input`);
  }
  const builtin = (name: string) =>
    !asScripts && bound.has(name) && !/^_|^(In|Out)$/.test(name) && isProvided(name, graph.notebook)
      ? `${name} = ${names.imported({ module: "builtins" })}.${name}`
      : undefined;
  const provide = (name: string) => fromIPython.get(name)?.() ?? builtin(name);
  const readsDoc = pieces.some((piece) => piece.uses.some((use) => use.name === "__doc__"));
  const file = ownFile(pieces, context);
  const patched = pieces.flatMap((piece) =>
    piece.edited([
      ...piece.uses.flatMap(({ name, node, action }) => {
        // An `.ipynb` has no `__file__`, and code that asks for it counts on the NameError.
        if (name === "__file__" && !bound.has(name) && !file.length) {
          return [replace(node, "__file_is_not_defined__")];
        }
        const statement = node.statement;
        const again = action === "delete" && statement.type === "delete_statement" && provide(name);
        return again ? [insertAfter(statement, again)] : [];
      }),
      ...piece.nodes("comparison_operator").flatMap((test) => {
        const found = isInKernel &&
          /^(["'])(?:ipykernel|IPython)\1\s+(not\s+)?in\s+sys\.modules$/.exec(test.text);
        return found ? [replace(test, found[2] ? "False" : "True")] : [];
      }),
      ...readsDoc && piece.node?.children[0]?.type === "string" && piece.node.type === "expression_statement"
        ? [replace(piece.node, `__doc__ = ${piece.node.text}`)]
        : [],
    ])
  );
  const helper = (name: string) => {
    const one = names.imports.get(name);
    return one && importStatements([one])[0];
  };
  return boundBeforeUse(boundBeforeUse([...file, ...patched], provide), helper);
}

/** For a `.py` notebook. It comes first, before any change of folder. */
function ownFile(pieces: Piece[], { graph: { notebook }, cwd, names, parse }: Context): Piece[] {
  if (!isProvided("__file__", notebook) || !names.taken.has("__file__")) return [];
  const path = `${names.imported({ module: "os" })}.path.abspath(${
    quote(portableRelative(cwd, notebook.path))
  })`;
  return [new Piece(parse, pieces[0].cell, `__file__ = ${path}`)];
}

/** Puts `statementFor(name)` before the first mention of each name that may be read before the pieces bind it. */
function boundBeforeUse(pieces: Piece[], statementFor: (name: string) => string | undefined): Piece[] {
  const [bound, asked] = [new Set<string>(), new Set<string>()];
  const firstMention = new Map<string, Piece>();
  const added = new Map<Piece, Piece[]>();
  for (const piece of pieces) {
    for (const { name, action, exposed } of piece.uses) {
      if (!firstMention.has(name)) firstMention.set(name, piece);
      if (action !== "read" || !exposed || bound.has(name) || asked.has(name)) continue;
      asked.add(name);
      const [statement, first] = [statementFor(name), firstMention.get(name) ?? piece];
      if (statement) {
        added.set(first, [...added.get(first) ?? [], new Piece(first.parse, first.cell, statement)]);
      }
    }
    piece.binds.forEach((name) => bound.add(name));
  }
  return pieces.flatMap((piece) => [...added.get(piece) ?? [], piece]);
}
