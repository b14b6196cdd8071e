import { calledName, positionalArguments } from "../../source/program/expressions.ts";
import { literalOf } from "../../source/program/literals.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { boundName, type Import, importsIn, importStatements, rootOf } from "../code/imports.ts";
import { replace } from "../code/insert.ts";
import type { Piece } from "../code/piece.ts";
import { SHELL } from "./shell_calls.ts";

/** Calls that make IPython's shell do something, for which no stand-in will do. */
const DRIVES_SHELL = /^(run_\w+|magic|ex|ev|register_magics)$/;

/** The stand-ins cover the shell and its display. IPython's other modules do work, such as running a widget's function. */
const HAS_STAND_IN = /^IPython($|\.(display|core|terminal|lib\.display)\b)/;

/** Until IPython 8, another name for ipywidgets. */
const OLD_WIDGETS = "IPython.html.widgets";

/**
 * The first piece that runs a magic which is neither translated nor a function of the notebook's own, asks for
 * IPython's version, or imports a module of it that has no stand-in.
 */
export function needsRealIPython(pieces: readonly Piece[]): Piece | undefined {
  const own = pieces.filter((piece) => /\bregister_\w*magic/.test(piece.text)).flatMap((piece) =>
    piece.text.match(/\w+/g)!
  );
  const drives = (call: SyntaxNode) => {
    if (!DRIVES_SHELL.test(calledName(call)) || !SHELL.test(call.children[0].child("object")?.text ?? "")) {
      return false;
    }
    const [first] = positionalArguments(call);
    return !(calledName(call).endsWith("_magic") && first && own.includes(literalOf(first)?.json as string));
  };
  const lacksStandIn = (one: Import) =>
    rootOf(one) === "IPython" && !HAS_STAND_IN.test(one.module) &&
    !(one.member && one.module === OLD_WIDGETS);
  const hasShell = pieces.some((piece) => piece.text.includes("get_ipython"));
  return pieces.find((piece) =>
    hasShell && piece.nodes("call").some(drives) ||
    piece.nodes("import_statement", "import_from_statement").flatMap(importsIn).some(lacksStandIn) ||
    /\bIPython\.(__version__|version_info|sys_info)/.test(piece.node?.text ?? "")
  );
}

/** Imports the package's stand-ins in place of IPython, or with `keepsIPython` only its own way to a real shell. */
export function withStandIns(piece: Piece, packageName: string, keepsIPython: boolean): Piece[] {
  const support = `${packageName}.support`;
  const standIn = (one: Import): Import => {
    const { module, member, alias } = one;
    if (member && rootOf(one) === "tqdm" && /\b(_?tqdm_)?notebook|tnrange/.test(`${module} ${member}`)) {
      return { module: "tqdm.auto", member: /range/.test(member) ? "trange" : "tqdm", alias: boundName(one) };
    }
    if (module === OLD_WIDGETS && member) return { ...one, module: "ipywidgets" };
    if (rootOf(one) !== "IPython") return one;
    if (keepsIPython) return member === "get_ipython" ? { ...one, module: `${support}.magics` } : one;
    const file = /\.display(_functions)?$/.test(module) && (member || alias) ? "rich" : "ipython";
    if (!member) return { module: support, member: file, alias: boundName(one) };
    return { ...one, module: `${support}.${file === "rich" && member === "display" ? "display" : file}` };
  };
  const imports = piece.nodes("import_statement", "import_from_statement").flatMap((statement) => {
    const before = importsIn(statement);
    const after = before.map(standIn);
    if (after.every((one, at) => one === before[at])) return [];
    return [replace(statement, importStatements(after).join("; "))];
  });
  // Plotly refuses this call without IPython, and it only prepares the browser.
  const setUp = piece.nodes("call").filter((call) => calledName(call) === "init_notebook_mode");
  if (setUp.some((call) => call.text === piece.node?.text)) return [];
  return piece.edited([...imports, ...setUp.map((call) => replace(call, "None"))]);
}
