import { words } from "../../../support/text.ts";
import {
  calledName,
  keywordArgument,
  positionalArguments,
  type Resolved,
  rootBinding,
  valueOf,
} from "../expressions.ts";
import type { SyntaxNode } from "../syntax_node.ts";

export interface InPlace {
  target: SyntaxNode;
  how: string;
  accumulates: boolean;
}

/** These return nothing, so where the result is used it is a namesake that returns a copy. */
const STATEMENT_METHODS = words(
  `append appendleft extend extendleft insert remove reverse rotate sort clear update add
  discard difference_update intersection_update subtract fill resize put add_node add_nodes_from add_edge add_edges_from
  remove_node remove_edge compile load_state_dict load_weights`,
);
const METHODS = words(
  "pop popleft popitem setdefault fit partial_fit fit_transform fit_predict fit_resample set_params",
);
const ACCUMULATING = words(
  `append appendleft extend extendleft insert remove reverse rotate subtract pop popleft popitem
  partial_fit shuffle next heappush heappop insort drop`,
);
const CHANGES_FIRST_ARGUMENT =
  /^(?:next|setattr|delattr|heapq\.heap\w+|bisect\.insort\w*|numpy\.(?:fill_diagonal|put|putmask|place|copyto|\w+\.at)|(?:numpy\.)?random\.(?:.*\.)?shuffle)$/;
const MODULE_STATE = /\.(?:path|environ|rcParams|argv)\.\w+$/;

/** What a call into a library changes in place. `name` is the callee's dotted name. */
export function changeBy(resolved: Resolved, call: SyntaxNode, name: string): InPlace | undefined {
  const method = calledName(call);
  const accumulates = ACCUMULATING.has(method);
  const [first, out] = [positionalArguments(call)[0], keywordArgument(call, "out")];
  if (out) return { target: out, how: "`out=`", accumulates: false };
  if (first && CHANGES_FIRST_ARGUMENT.test(name)) {
    return { target: first, how: `\`${method}()\``, accumulates };
  }
  const target = call.children[0].child("object");
  if (!target || (rootBinding(resolved, target)?.kind === "import" && !MODULE_STATE.test(name))) return;
  if (keywordArgument(call, "inplace")?.type === "true") {
    return { target, how: `\`.${method}(inplace=True)\``, accumulates };
  }
  const unused = /^(expression_statement|lambda|list_comprehension)$/.test(call.outer.type);
  const isBuiltin = /^(list|set|dictionary)/.test(valueOf(resolved, target).type);
  const returnsCopy = /^(pandas|polars|numpy)\./.test(name) && /^(add|subtract|append)$/.test(method) ||
    /^(polars|pyspark|PIL)\./.test(name);
  if (
    METHODS.has(method) || (isBuiltin && STATEMENT_METHODS.has(method)) ||
    (unused && !returnsCopy && (STATEMENT_METHODS.has(method) || /[a-z]_$/.test(method)))
  ) {
    return { target, how: `\`.${method}()\``, accumulates };
  }
}
