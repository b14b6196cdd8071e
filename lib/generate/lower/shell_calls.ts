import { calledName, positionalArguments } from "../../source/program/expressions.ts";
import { literalOf } from "../../source/program/literals.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Context } from "../code/context.ts";
import { replace } from "../code/insert.ts";
import { applyEdits } from "../code/text.ts";

/** What people call IPython's shell. */
export const SHELL = /^((IPython\.)?get_ipython\(\)|_?(ip|ipy|ipython|shell))$/;

/**
 * A script that Jupyter exported spells `%time f()` as `get_ipython().run_line_magic("time", "f()")`. This spells
 * it back, so that there is one way to translate magics.
 */
export function withMagicsRestored(source: string, { parseCell }: Context): string {
  if (!/\.(run_\w+_magic|magic|system|getoutput)\(/.test(source)) return source;
  const { tree, code } = parseCell(source);
  const edits = tree.descendants().filter((node) => node.type === "call").flatMap((call) => {
    const magic = magicOf(call);
    const statement = call.field === "right" ? call.parent!.parent! : call.parent!;
    const line = code.slice(code.lastIndexOf("\n", statement.start) + 1, `${code}\n`.indexOf("\n", call.end));
    const isAlone = statement.type === "expression_statement" && line.trim() === statement.text;
    const fits = magic?.startsWith("%%") ? code.trim() === call.text : isAlone && !magic?.includes("\n");
    return magic && fits ? [replace(call, magic)] : [];
  });
  return edits.length ? applyEdits(code, edits) : source;
}

function magicOf(call: SyntaxNode): string | undefined {
  if (!SHELL.test(call.children[0].child("object")?.text ?? "")) return undefined;
  const given = positionalArguments(call).map((node) => literalOf(node)?.json);
  if (!given.length || !given.every((text) => typeof text === "string")) return undefined;
  const [first, second, third] = given as string[];
  return new Map([
    ["run_line_magic", `%${first} ${second}`],
    ["magic", `%${first.replace(/^%/, "")}`],
    ["run_cell_magic", `%%${first} ${second}\n${third}`],
    ["system", `!${first}`],
    ["getoutput", `%sx ${first}`],
  ]).get(calledName(call));
}
