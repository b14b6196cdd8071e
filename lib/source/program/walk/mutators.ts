import {
  calledName,
  keywordArgument,
  positionalArguments,
  type Resolved,
  rootBinding,
  valueOf,
} from "../expressions.ts";
import type { Change } from "../graph.ts";
import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";

export interface InPlace extends Change {
  target: SyntaxNode;
}

/** What a call into a library is sure to change in place. `name` is the callee's dotted name. */
export function changeBy(resolved: Resolved, call: SyntaxNode, name: string): InPlace | undefined {
  const [fact, method] = [factOf(name), calledName(call)];
  const { mutates, accumulates = false } = fact;
  const out = keywordArgument(call, "out");
  if (out) return { target: out, means: "call", how: "`out=`", accumulates: false };
  const argument = typeof mutates === "number" && positionalArguments(call)[mutates];
  if (argument) return { target: argument, means: "call", how: `\`${method}()\``, accumulates };
  const target = call.children[0].child("object");
  if (!target) return;
  const change = {
    target,
    means: fact.fits ? "fit" : "call",
    method,
    how: `\`.${method}()\``,
    accumulates,
  } as const;
  // `np.append(a, 1)` is a function, but `sys.path.append(p)` changes the library's list.
  if (rootBinding(resolved, target)?.kind === "import") {
    const asMethod = factOf(`?.${method}`);
    const isSetting = fact.role === "sets up" || fact.role === "sets plot style";
    const isOfMember = target.type === "attribute" && asMethod.mutates === "self";
    return isSetting && isOfMember ? { ...change, accumulates: !!asMethod.accumulates } : undefined;
  }
  if (keywordArgument(call, "inplace")?.type === "true") {
    return { ...change, how: `\`.${method}(inplace=True)\`` };
  }
  if (fact.fits) return change;
  // Most libraries have other mutators than Python's own, but those are not certain enough for a finding.
  const isCommon = mutates === "self" && factOf(`?.${method}`).mutates === "self";
  if (isCommon && factOf(`?.${method}`).returns !== "nothing") return change;
  // Where the value of `append` is used, it is a namesake that returns a copy.
  const isUnused = ["expression_statement", "lambda", "list_comprehension"].includes(call.outer.type);
  const isBuiltin = /^(list|set|dictionary)/.test(valueOf(resolved, target).type);
  const mayGiveCopy = fact.isData && method === "append";
  // By torch's convention, a name that ends in an underscore works in place.
  const isMarked = /[a-z]_$/.test(method);
  return isCommon && isBuiltin || isUnused && (isCommon && !mayGiveCopy || isMarked) ? change : undefined;
}
