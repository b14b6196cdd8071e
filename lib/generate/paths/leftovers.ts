// What remains of a notebook's code once its sites are replaced.
import { resolve } from "node:path";
import { dottedName } from "../../source/program/expressions.ts";
import { factOf, type SyntaxNode } from "../../source/program/mod.ts";
import { exists } from "../../support/paths.ts";
import { callTaking } from "./flow.ts";
import type { Sites } from "./sites.ts";
import { isHole, spelled } from "./template.ts";
import type { NotebookCode } from "./types.ts";

const HELPER_USING_FOLDER = /\.support\.(folders|shell|run_file|store)\./;
const LIKE_A_PATH = /^\.{1,2}[\\/]|^(?![a-z]+:\/\/|\/)[^\s:]*\w\.[a-z][a-z\d]{1,7}$/;

export class Leftovers {
  /** The assignments that only built a path for the sites. */
  readonly dropped: SyntaxNode[] = [];
  /** The code of the sites' holes, which is written again. */
  readonly #holes: SyntaxNode[];

  constructor(private readonly code: NotebookCode, private readonly sites: Sites) {
    this.#holes = [...sites.found.values()].flatMap(({ rest }) =>
      rest.flat().filter(isHole).map(({ node }) => node)
    );
    const statements = code.graph.cells.flatMap(({ statements }) => statements.map(({ node }) => node));
    // One may be read by a later one.
    for (const statement of statements.reverse()) if (this.#isUnread(statement)) this.dropped.push(statement);
  }

  /** Whether the code still reads this global. */
  reads(name: string): boolean {
    return this.code.results.includes(name) ||
      this.code.graph.reads.some((read) => read.name === name && this.#remains(read.node));
  }

  /** Whether anything in the code may still start at the working directory. */
  usesFolder(): boolean {
    const { graph: { cells, resolved }, cwd } = this.code;
    const takesSite = (call: SyntaxNode) => call.descendants().some((node) => this.sites.found.has(node));
    return cells.flatMap(({ syntax }) => syntax.tree.descendants()).filter((node) =>
      /^(call|string)$/.test(node.type) && this.#remains(node)
    )
      .some((node) => {
        if (node.type === "call") {
          const name = dottedName(resolved, node.children[0]);
          const { usesFolder, role } = factOf(name);
          const isHere = name === "pathlib.Path" && !node.children[1].children.length;
          const mayUse = usesFolder || role === "alters disk" || isHere || HELPER_USING_FOLDER.test(name);
          return mayUse && !takesSite(node) && !/\.(mkdir|makedirs|unlink)$/.test(name);
        }
        if (node.type !== "string" || this.#isHarmless(node)) return false;
        const text = spelled(this.sites.evaluator.valueOf(node).parts).replaceAll("*", "x");
        return LIKE_A_PATH.test(text) ||
          /^\w[\w -]*\/\S*$/.test(text) && exists(resolve(cwd, text.split("/")[0]));
      });
  }

  /** A parameter's default, what is printed or compared, a pattern below a folder, or a later part of a path. */
  #isHarmless(string: SyntaxNode): boolean {
    const { outer } = string;
    const callee = callTaking(string)?.children[0].text ?? "";
    const isDefault = outer.type === "assignment" && this.sites.pathParameters.has(outer.children[0].text);
    const isLaterPart = outer.type === "binary_operator" && string.field === "right" ||
      callee.endsWith("path.join") && outer.children[0] !== string;
    return isDefault || isLaterPart ||
      /^(expression_statement|comparison_operator|subscript)$/.test(outer.type) ||
      /(^print|\.(endswith|r?glob|with_\w+|replace))$/.test(callee);
  }

  #remains(node: SyntaxNode): boolean {
    for (let at: SyntaxNode | undefined = node; at; at = at.parent) {
      if (this.#holes.includes(at)) return true;
      if (this.sites.found.has(at) || this.dropped.includes(at)) return false;
    }
    return true;
  }

  #isUnread(statement: SyntaxNode): boolean {
    const [assignment] = statement.children;
    const [target, value] = [assignment?.child("left"), assignment?.child("right")];
    if (assignment?.type !== "assignment" || target?.type !== "identifier" || !value) return false;
    if (this.code.parameters.some(({ name }) => name === target.name)) return false;
    const reads = this.sites.variables.readsOf(target);
    // A function that nothing is seen to call may read it too.
    const isDeferred = this.code.graph.deferred.some((code) =>
      code.reads.some((read) => read.name === target.name && this.#remains(read))
    );
    const isSpelledOut = this.sites.evaluator.valueOf(value).parts.every((part) =>
      !isHole(part) || part.isKnown
    );
    return isSpelledOut && !isDeferred && !!reads?.length && !reads.some((read) => this.#remains(read));
  }
}
