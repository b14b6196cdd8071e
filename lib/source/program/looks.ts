// Tells code that only looks at data from code that works something out.
import { calledName, dottedName, type Resolved } from "./expressions.ts";
import { kindOfName, LOOKS } from "./library_calls.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** Calls that lay values out for showing. */
const PRESENTS =
  /^(?:range|enumerate|zip|sorted|items|values|join|int|float|isinstance|iterrows|[lr]just|style|astype|to_frame|transpose)$/;
const COUNTS_GAPS = /\.(?:is(?:na|null)|not(?:na|null)|duplicated)\(\)(?:\.\w+\(\))+$/;
const CLOCK = /^(?:time|timeit)\.|\.(?:now|utcnow|today)\(\)/;
const GLANCE =
  /^(?:list\()?[\w.]+(?:\[.*\])?\.(?:(?:head|tail|sample|describe|info|copy)\([^()]*\)|shape|columns|dtypes?)(?:\.T|\.to_?list\(\)|\))?$/;

/** Whether code works out a value, as `df.price.mean()` does and `df.head()`, `df[df.a > 1]` and a stopwatch do not. */
export function computes(resolved: Resolved, code: SyntaxNode): boolean {
  const isIndex = (node: SyntaxNode) => node.field === "subscript";
  return code.descendants((node) => !isIndex(node)).some((node) => {
    if (isIndex(node) || !/^call$|^(?:binary|comparison)_operator$|_comprehension$/.test(node.type)) {
      return false;
    }
    if (node.field === "condition" || readsClock(resolved, node)) return false;
    if (node.type !== "call") {
      const isText = node.children.some((side) => side.type.endsWith("string"));
      return !isText && node.descendants().some(({ type }) => type === "identifier");
    }
    const [method, name] = [calledName(node), dottedName(resolved, node.children[0])];
    return !LOOKS.test(method) && !PRESENTS.test(method) && !COUNTS_GAPS.test(`${name}()`) &&
      kindOfName(name) !== "prints";
  });
}

/** Whether a value that got a name is still a mere look, such as `df.sample(5)`, or a time. */
export function isGlance(resolved: Resolved, value: SyntaxNode): boolean {
  return GLANCE.test(value.text) || readsClock(resolved, value) && !computes(resolved, value);
}

function readsClock(resolved: Resolved, node: SyntaxNode): boolean {
  if (node.type === "binary_operator") return node.children.some((side) => readsClock(resolved, side));
  return node.type === "parenthesized_expression"
    ? readsClock(resolved, node.children[0])
    : CLOCK.test(dottedName(resolved, node));
}
