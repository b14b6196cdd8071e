// Renames a global by Python's scopes: never a local, an attribute, a keyword argument or a word in a text.
import type { Notebook } from "../notebook/notebook.ts";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { shorten } from "../../support/text.ts";
import { buildGraph } from "./build_graph.ts";
import { calledName } from "./expressions.ts";
import type { CellFacts, CellSyntax } from "./graph.ts";
import { isKeyword } from "./naming.ts";
import { inSource } from "./parameters.ts";
import { SyntaxNode } from "./syntax_node.ts";
import { globalUses, ownerNode } from "./uses.ts";
import { isProvided } from "./walk/provided_names.ts";
import { functionScope, ownerOf, type Scope } from "./walk/scope.ts";

export interface Renaming {
  /** The new sources, by cell index. */
  sources: Map<number, string>;
  places: number;
  /** Cells that still use the old name through a string, a magic or a script. */
  unfinished: number[];
}

/** Cells are named by their index in what it throws. */
export async function renameGlobal(notebook: Notebook, name: string, newName: string): Promise<Renaming> {
  const refusal = (cause: string, nextStep = "Choose another name.") =>
    new UserError(`${cause}, so nothing was renamed.`, nextStep);
  // A cell that runs skip is still code that someone may run.
  const untagged = notebook.cells.map((cell) => ({ ...cell, tags: [] }));
  const graph = await buildGraph({ ...notebook, cells: untagged });
  if (!/^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(newName) || isKeyword(newName)) {
    throw refusal(`${JSON.stringify(shorten(newName, 80))} is not a Python name`);
  }
  if (isProvided(newName, notebook)) throw refusal(`${newName} is taken by Python or IPython`);
  const mentions = new Map(graph.cells.map(({ cell, syntax }) => [cell.index, mentionsOf(syntax, name)]));
  const sources = new Map<number, string>();
  for (const facts of graph.cells) {
    const { cell, syntax, defines } = facts;
    if (syntax.error && cell.source.split(/\P{ID_Continue}/u).includes(name)) {
      throw refusal(`Cell ${cell.index} has a syntax error`, "Mend it first.");
    }
    if (defines.has(newName) || mentionsOf(syntax, newName).length) {
      throw refusal(`${newName} is taken in cell ${cell.index}`);
    }
    const nodes = mentions.get(cell.index) ?? [];
    if (nodes.some((node) => isImported(node) && node.parent?.text !== node.text)) {
      throw refusal(
        `Cell ${cell.index} imports a part of ${name}, which keeps its name`,
        "Edit that import.",
      );
    }
    if (nodes.length) sources.set(cell.index, withName(facts, nodes, newName));
  }
  if (!graph.cells.some(({ syntax }) => mentionsOf(syntax, name, "bind").length)) {
    throw refusal(`No cell defines a global named ${shorten(name, 80)}`, "Use nb_search and nb_edit.");
  }
  const cells = untagged.map((cell) => ({ ...cell, source: sources.get(cell.index) ?? cell.source }));
  for (const { cell, syntax } of (await buildGraph({ ...notebook, cells })).cells) {
    if (mentionsOf(syntax, newName).length === mentions.get(cell.index)?.length) continue;
    throw refusal(`In cell ${cell.index}, ${newName} is a local name where ${name} is used`);
  }
  const renamed = new Set([...mentions.values()].flat().map(({ code }) => code));
  const unfinished = [...graph.reads, ...graph.bindings.get(name) ?? [], ...graph.deletions]
    .filter((site) =>
      site.name === name && !renamed.has(site.node.code) && !site.at.text.includes(`@${name}`)
    );
  return {
    sources,
    places: [...mentions.values()].flat().length,
    unfinished: unique(unfinished.map(({ cell }) => cell.index)),
  };
}

/** Where a cell names that global, from its end to its start. */
function mentionsOf({ tree, embedded }: CellSyntax, name: string, action?: "bind"): SyntaxNode[] {
  const nodes = tree.descendants();
  const pieces = [...embedded].flatMap(([start, pieces]) =>
    isLocalAt(nodes.findLast((node) => node.start === start), name) ? [] : pieces
  );
  const used = [tree, ...pieces].flatMap((root) => globalUses(root).uses)
    .filter((use) => use.action === (action ?? use.action)).map(({ node }) => node);
  const declared = nodes.flatMap((node) => node.type === "global_statement" ? node.children : []);
  const queried = nodes.flatMap(namesInQuery).filter((node) => !isLocalAt(node.parent, name));
  return unique([...used, ...action ? [] : [...declared, ...queried]]).filter((node) => node.name === name)
    .sort((a, b) => b.start - a.start);
}

/** The `limit` of `df.query("price < @limit")`. */
function namesInQuery(call: SyntaxNode): SyntaxNode[] {
  const isQuery = call.type === "call" && /^(query|eval)$/.test(calledName(call));
  const query = isQuery ? call.child("arguments")?.children.at(0) : undefined;
  if (!query?.type.endsWith("string")) return [];
  return [...query.text.matchAll(/(?<=(?<!\w)@)[\p{L}\w]+/gu)].map(({ 0: word, index }) =>
    new SyntaxNode(
      "identifier",
      undefined,
      query.start + index,
      query.start + index + word.length,
      call,
      call.code,
    )
  );
}

function isLocalAt(node: SyntaxNode | undefined, name: string): boolean {
  const scopeOf = (inner: SyntaxNode): Scope | undefined => {
    const owner = ownerNode(inner);
    return owner &&
      (owner.type === "class_definition" ? scopeOf(owner) : functionScope(owner, scopeOf(owner)));
  };
  return node !== undefined && ownerOf(scopeOf(node), name) !== undefined;
}

/** The `x` of `import x`, `import x.y` or `from m import x`. */
function isImported({ parent }: SyntaxNode): boolean {
  return parent?.type === "dotted_name" && parent.field === "name";
}

function withName(facts: CellFacts, nodes: SyntaxNode[], newName: string): string {
  return nodes.reduce((source, node) => {
    const at = inSource(node.start, facts);
    const replacement = isImported(node) ? `${node.text} as ${newName}` : newName;
    return source.slice(0, at) + replacement + source.slice(at + node.text.length);
  }, facts.cell.source);
}
