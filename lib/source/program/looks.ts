// Tells code that only looks at data from code that works something out.
import { type Effects, effectsOf } from "./effects/effects.ts";
import { valueOf } from "./expressions.ts";
import type { Graph } from "./graph.ts";
import type { Fact } from "./library/fact.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** Whether a statement works nothing out, and does nothing but print and bind names. */
export function onlyLooks(graph: Graph, { statement, activities, mutates }: Effects): boolean {
  const isIdle = [...activities].every((one) => one === "looks" || one === "prints" || one === "computes");
  return isIdle && !mutates.size && !computes(graph, statement.node);
}

/** Whether code works out a value, as `df.price.mean()` does and `df.head()`, `df[df.a > 1]` and a stopwatch do not. */
export function computes(graph: Graph, code: SyntaxNode): boolean {
  const isIndex = (node: SyntaxNode) => node.field === "subscript";
  return code.descendants((node) => !isIndex(node)).some((node) => {
    const isOperation = node.type === "binary_operator" || node.type === "comparison_operator" ||
      node.type.endsWith("_comprehension");
    if (node.type !== "call" && !isOperation) return false;
    if (isIndex(node) || node.field === "condition" || isTime(graph, node)) return false;
    if (isOperation) {
      const isText = node.children.some((side) => side.type.endsWith("string"));
      return !isText && node.descendants().some(({ type }) => type === "identifier");
    }
    return !isCallThat(
      graph,
      node,
      ({ role, file }) => role === "looks" || role === "prints" || file?.access === "read",
    ) &&
      !countsGaps(graph, node);
  });
}

/** Whether a statement does more than name values, glance at them and print them. Even a cast may warn. */
export function mayWarn(graph: Graph, { statement: { node }, mutates }: Effects): boolean {
  const runsAtOnce = (part: SyntaxNode) => part.type !== "function_definition";
  const isQuiet = ({ role, isGlance, givesNumber }: Fact) =>
    role === "prints" || isGlance || role === "looks" && givesNumber;
  const works = (part: SyntaxNode) =>
    part.type === "call" ? !isCallThat(graph, part, isQuiet) : /_operator$|^augmented/.test(part.type);
  return runsAtOnce(node) && (mutates.size > 0 || node.descendants(runsAtOnce).some(works));
}

/** Whether a value that got a name is still a mere look, such as `df.sample(5)` or `df.columns`, or a time. */
export function isGlance(graph: Graph, value: SyntaxNode): boolean {
  if (isTime(graph, value)) return !computes(graph, value);
  for (let node: SyntaxNode | undefined = value; node;) {
    const member: SyntaxNode = node.type === "call" ? node.children[0] : node;
    const facts = effectsOf(graph).factsOf(node);
    if (facts.some(({ isGlance }) => isGlance)) return !computes(graph, member.child("object") ?? member);
    const converts: boolean = node.type === "call"
      ? facts.some(({ converts }) => converts)
      : member.child("attribute")?.text === "T";
    node = converts ? member.child("object") ?? node.children[1]?.children[0] : undefined;
  }
  return false;
}

function isCallThat(graph: Graph, node: SyntaxNode, test: (fact: Fact) => boolean | undefined): boolean {
  const facts = node.type === "call" ? effectsOf(graph).factsOf(node) : [];
  return facts.some(test);
}

/** `df.isna().sum()` and the like. */
function countsGaps(graph: Graph, call: SyntaxNode): boolean {
  const inner = call.children[0].child("object");
  if (inner?.type !== "call") return false;
  return isCallThat(graph, inner, ({ role, givesMask }) => role === "looks" && givesMask) ||
    countsGaps(graph, inner);
}

function isTime(graph: Graph, expression: SyntaxNode, depth = 0): boolean {
  const node = valueOf(graph.resolved, expression);
  if (depth > 8) return false;
  if (
    isCallThat(graph, node, ({ clock }) => clock === "date" || clock === "timestamp" || clock === "stopwatch")
  ) return true;
  const parts = node.type === "binary_operator" ? node.children : [];
  const owner = node.type === "call" || node.type === "attribute" ? [node.children[0]] : [];
  return [...parts, ...owner].some((part) => isTime(graph, part, depth + 1));
}
