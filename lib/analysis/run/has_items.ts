import { calledName, dottedName, positionalArguments } from "../expressions.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Run } from "./run.ts";

/** Whether an iterable is sure to have an item, so that a loop over it runs its body. */
export function hasItems(run: Run, expression: SyntaxNode | undefined, depth = 0): boolean {
  const node = expression && depth < 10 ? run.settledValue(expression) : undefined;
  if (!node) return false;
  if (/^(list|tuple|set|dictionary|expression_list)$/.test(node.type)) {
    return node.children.some((item) => !item.type.endsWith("_splat"));
  }
  if (node.type === "string") return node.children.some((part) => part.type === "string_content");
  if (node.type !== "call") return false;
  const given = positionalArguments(node);
  const filled = (part: SyntaxNode | undefined) => hasItems(run, part, depth + 1);
  switch (dottedName(run.resolved, node.children[0])) {
    case "range":
    case "numpy.arange": {
      const numbers = given.map((part) => numberOf(run, part, depth + 1));
      const [start, stop, step = 1] = numbers.length === 1 ? [0, numbers[0]] : numbers;
      return (stop - start) * step > 0;
    }
    case "zip":
      return given.length > 0 && given.every(filled);
    case "enumerate":
    case "sorted":
    case "reversed":
    case "list":
    case "numpy.array":
      return filled(given[0]);
    default:
      return /^(items|keys|values)$/.test(calledName(node)) && filled(node.children[0].child("object"));
  }
}

/** NaN when only a run can tell. */
function numberOf(run: Run, expression: SyntaxNode, depth: number): number {
  const node = depth < 10 ? run.settledValue(expression) : undefined;
  if (node?.type !== "binary_operator") {
    return node && !run.escapes.has(node) ? Number(node.text.replaceAll("_", "")) : NaN;
  }
  const [left, right] = ["left", "right"].map((side) => numberOf(run, node.child(side)!, depth + 1));
  return { "+": left + right, "-": left - right, "*": left * right }[node.child("operator")!.text] ?? NaN;
}
