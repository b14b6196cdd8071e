import { positionalArguments } from "../../../source/program/expressions.ts";
import { effectsOf, factOf } from "../../../source/program/mod.ts";
import { holdsData } from "../../../source/program/names.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { shorten } from "../../../support/text.ts";
import type { Context } from "../../code/context.ts";
import { boundNames, type Piece } from "../../code/piece.ts";
import { ownerNode } from "../../../source/program/uses.ts";
import type { Lowered } from "../../lower/notebook.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../../support/prose.ts";

/** Why the notebook's variables cannot become those of functions, if they cannot. */
export function plainReason({ pieces, graph, needsIPython }: Lowered, context: Context): Prose | undefined {
  if (needsIPython) return prose(cellLabel(needsIPython.cell), " needs IPython's shell");
  if (context.module && context.graph.bindings.get("run")?.some((one) => !holdsData(one))) {
    return "it has a `run` of its own";
  }
  const unread = context.graph.cells.find(({ cell, syntax }) =>
    syntax.error && !cell.tags.includes("raises-exception")
  );
  if (unread) return prose(cellLabel(unread.cell), " has syntax that nbproof cannot read");
  for (const { cell, syntax } of context.graph.cells) {
    const magic = syntax.escapes.find(({ name }) => /^(run|reset\w*)$/.test(name));
    const isKept = magic && pieces.some((piece) => piece.cell === cell && piece.text.includes("globals()"));
    if (isKept) return prose(cellLabel(cell), ` has \`%${magic.name}\``);
  }
  const call = context.graph.calls.find(({ name }) => factOf(name).searchesMain);
  if (call) return prose(cellLabel(call.cell), ` calls ${call.name}()`);
  const query = [...effectsOf(graph).byStatement.values()].find(({ hasUnseenQuery }) => hasUnseenQuery);
  if (query) return prose(cellLabel(query.statement.cell), " has a query that may name any variable");
  const bound = boundNames(pieces);
  for (const piece of pieces) {
    const found = reachForNames(piece, bound);
    if (found) return prose(cellLabel(piece.cell), ` has \`${shorten(found.text.split("\n")[0], 50)}\``);
  }
  const help = context.graph.calls.find(({ name, node }) =>
    name === "help" &&
    /^(function|class)$/.test(context.graph.resolved.get(positionalArguments(node)[0])?.kind ?? "")
  );
  if (help) return prose(cellLabel(help.cell), " prints help that names the notebook's module");
  const unseen = context.facts?.variables.find((name) => !bound.has(name));
  return unseen && `no statement assigns \`${unseen}\``;
}

function reachForNames(piece: Piece, bound: Set<string>): SyntaxNode | undefined {
  const call = piece.uses.find(({ name, node }) =>
    !bound.has(name) && node.field === "function" && reachesGlobals(name, node.outer)
  );
  // It is a module in `__main__`, and a dict anywhere else.
  const builtins = piece.uses.find(({ name }) => name === "__builtins__")?.node;
  return call?.node.parent ?? builtins ?? piece.nodes("wildcard_import")[0]?.parent ??
    piece.nodes("attribute").find(({ text }) =>
      /\.(user_ns|f_globals|__globals__|__module__)$|ipython(\(\))?\.push$/.test(text)
    ) ??
    piece.nodes("import_statement", "import_from_statement", "string", "subscript").find(({ text }) =>
      /\b(import|from) __main__\b|^sys\.modules\[(__name__|.__main__.)\]/.test(text)
    );
}

function reachesGlobals(builtin: string, call: SyntaxNode): boolean {
  const given = positionalArguments(call);
  if (builtin === "globals") return true;
  if (builtin === "exec") return given.length < 2;
  if (builtin === "eval") {
    return given.length < 2 && (!/^['"]/.test(given[0]?.text) || Boolean(ownerNode(call)));
  }
  return /^(locals|vars|dir)$/.test(builtin) && !given.length && !ownerNode(call);
}
