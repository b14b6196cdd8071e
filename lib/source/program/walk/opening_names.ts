import type { SyntaxNode } from "../syntax_node.ts";

const GATHERS =
  /^(?:block|expression_statement|return_statement|argument_list|list|tuple|expression_list|parenthesized_expression)$/;
const OPERATES = /^(?:call|binary_operator|subscript)$/;

/** The names that `code` reads before it does anything that could raise another error. */
export function openingNames(code: SyntaxNode): SyntaxNode[] {
  const names: SyntaxNode[] = [];
  const isHarmless = (node: SyntaxNode | undefined): boolean => {
    if (!node) return false;
    if (node.type === "identifier") return names.push(node) > 0;
    if (node.field === "operator" || /^(?:integer|float|true|false|none)$/.test(node.type)) return true;
    if (node.type === "string") return node.children.every((part) => part.type !== "interpolation");
    if (node.type === "assignment") {
      return isHarmless(node.child("right")) && node.children[0].type === "identifier";
    }
    if (GATHERS.test(node.type)) return node.children.every(isHarmless) && node.type !== "return_statement";
    if (OPERATES.test(node.type)) node.children.every(isHarmless);
    if (node.type === "attribute") isHarmless(node.children[0]);
    return false;
  };
  isHarmless(code);
  return names;
}
