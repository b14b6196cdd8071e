import { dottedName, positionalArguments, textOf } from "../expressions.ts";
import { factOf } from "../library/lookup.ts";
import { namesInStrings } from "../string_reads.ts";
import { type SyntaxNode, syntheticName } from "../syntax_node.ts";
import type { Listener } from "./listener.ts";
import type { Trace } from "./trace.ts";

/** Expressions through which code can bind a global without naming it. */
export const REACHES_NAMESPACE =
  /^(?:builtins|__builtins?__|__main__|sys\.modules\[\])(?:\.|\[|$)|\.(?:user_ns|f_globals|f_locals|__globals__)\b/;

/** Notes what a call does to names that the syntax does not show. `name` is the callee's dotted name. */
export function followDynamicCall(trace: Trace, listener: Listener, call: SyntaxNode, name: string): void {
  const [first] = positionalArguments(call);
  const { looksUp } = factOf(name);
  const text = looksUp ? textOf(trace.resolved, first) : "";
  // Most words of SQL are columns.
  const named = (looksUp ? namesInStrings(looksUp, [text], looksUp === "sql" ? "likely" : "possible") : [])
    .filter((word) => trace.namespace.get(word).bindings.length);
  const read = () => named.forEach((word) => listener.read(syntheticName(word), undefined));
  if (named.length) trace.enter(call, read, { certain: false, guarded: true });
  const givesNamespace = factOf(name).globals === "lists" && name !== "dir" && !first && !isOnlyRead(call);
  const setsByName = /^(?:setattr|vars)$/.test(name) && !!first &&
    REACHES_NAMESPACE.test(dottedName(trace.resolved, first));
  const assigns = name === "eval" && text.includes(":=");
  const justPlots = /^['"](?:matplotlib|config|load_ext|autoreload)\b/.test(first?.text ?? "");
  if (
    givesNamespace || setsByName || assigns || REACHES_NAMESPACE.test(name) ||
    (factOf(name).bindsNames && !justPlots) || name === "execfile" || name === "runfile"
  ) {
    trace.wildcard(call);
  }
}

function isOnlyRead({ outer }: SyntaxNode): boolean {
  if (outer.type === "subscript") return outer.field !== "left" && !outer.outer.type.includes("pattern");
  if (outer.type === "attribute") return /^(get|keys|items|values)$/.test(outer.last.text);
  return /^(comparison_operator|dictionary_splat|binary_operator|for_\w+)$/.test(outer.type);
}
