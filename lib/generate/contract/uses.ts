// Which names the code uses as columns, and of which tables. A contract that refuses good data gets deleted, so a name
// counts only where it stands as a column would.
import {
  calledName,
  dottedName,
  keywordArgument,
  positionalArguments,
  valueOf,
} from "../../source/program/expressions.ts";
import { literalOf } from "../../source/program/literals.ts";
import { type Call, factOf, type Graph, type SyntaxNode } from "../../source/program/mod.ts";
import { originsOf } from "../../source/program/origins.ts";
import { isRead } from "./tables.ts";
import { words } from "../../support/text.ts";

export interface ColumnUse {
  name: string;
  /** The reads that the table comes from. */
  reads: Call[];
  /** A `label` only groups, sorts or drops, so any kind of value will do. After `set`, the column is the code's own. */
  role: "value" | "label" | "set";
  /** Every run gets there. */
  isCertain: boolean;
}

export interface Join {
  sides: [JoinSide, JoinSide];
  how: string;
}

export interface JoinSide {
  reads: Call[];
  /** It is one table as it was read, so a repeated key in the file is repeated here. */
  isAsRead: boolean;
  /** Absent where the join is on the columns that both have. */
  key?: string[];
}

const LABEL_KEYWORDS = words("by subset columns index id_vars keys hue col row");
const VALUE_KEYWORDS = words("on left_on right_on values value_vars column x y formula");

export function columnUses(graph: Graph): ColumnUse[] {
  const uses: ColumnUse[] = [];
  for (const { node: statement } of graph.cells.flatMap(({ statements }) => statements)) {
    // In `df["a"] = df["a"] * 2`, the column is read before it is set.
    const found = statement.descendants().flatMap((node) =>
      mentionsIn(graph, node).map((one) => ({ ...one, node }))
    );
    const place = ({ role, node }: (typeof found)[number]) =>
      role === "set" ? node.statement.end : node.start;
    for (const { names, table, role, node } of found.sort((a, b) => place(a) - place(b))) {
      const reads = names.length ? readsBehind(graph, table) : [];
      uses.push(
        ...reads.length ? names.map((name) => ({ name, reads, role, isCertain: isCertain(node) })) : [],
      );
    }
  }
  return uses;
}

interface Mention {
  names: string[];
  table: SyntaxNode;
  role: ColumnUse["role"];
}

function mentionsIn(graph: Graph, node: SyntaxNode): Mention[] {
  const table = node.children[0];
  const role = node.field === "left" && node.outer.type === "assignment" ? "set" : "value";
  if (node.type === "attribute") {
    const isMethod = node.field === "function" ||
      /^(?:index|columns|values|size|shape|plot|style)$/.test(node.last.text);
    return isMethod ? [] : [{ names: [node.last.text], table, role }];
  }
  if (node.type === "subscript") {
    const isList = valueOf(graph.resolved, node.last).type === "list";
    const isKeptAsItIs = isList && node.outer.type === "assignment" && role === "value";
    // `totals.loc["north"]` is a row.
    const isRow = /\.(?:loc|at)$/.test(table.text) && node.children.length < 3;
    return isRow ? [] : [{ names: textsIn(graph, node.last), table, role: isKeptAsItIs ? "label" : role }];
  }
  return node.type === "call" && node.children[1].type === "argument_list" ? mentionsInCall(graph, node) : [];
}

function mentionsInCall(graph: Graph, node: SyntaxNode): Mention[] {
  const [name, [first]] = [calledName(node), positionalArguments(node)];
  const { columns, looksUp } = factOf(dottedName(graph.resolved, node.children[0]));
  if (columns === "none" || keywordArgument(node, "errors")?.text.includes("ignore")) return [];
  const mention = (given: SyntaxNode, role: Mention["role"], isCode = false): Mention => {
    const texts = textsIn(graph, given);
    return { names: isCode ? texts.flatMap(namesInCode) : texts, table: node, role };
  };
  const keywords = node.children[1].children.filter(({ type }) => type === "keyword_argument");
  return [
    ...first && columns ? [mention(first, columns === "labels" ? "label" : "value")] : [],
    ...first && (looksUp === "query" || looksUp === "formula") ? [mention(first, "value", true)] : [],
    ...keywords.flatMap(({ children: [{ text }], last }): Mention | [] => {
      if (name === "assign") return { names: [text], table: node, role: "set" };
      // `.agg(total=("units", "sum"))`
      if (name === "agg" && last.type === "tuple") return mention(last.children[0], "value");
      if (LABEL_KEYWORDS.has(text)) return mention(last, "label");
      return VALUE_KEYWORDS.has(text) ? mention(last, "value", text === "formula") : [];
    }),
  ];
}

function namesInCode(code: string): string[] {
  return code.replace(/"[^"]*"|'[^']*'|@\w+/g, " ").match(/(?<=`)[^`]+(?=`)|[\p{L}_][\p{L}\d_]*/gu) ?? [];
}

/** A text, the texts of a list, or the keys of a dict. A loop's variable is each item that it takes. */
function textsIn(graph: Graph, expression: SyntaxNode): string[] {
  const node = valueOf(graph.resolved, expression);
  const binding = graph.resolved.get(node);
  if (binding?.kind === "for" && binding.itemOf) return textsIn(graph, binding.itemOf);
  if (
    node.type === "binary_operator" &&
    node.children.some((one) => valueOf(graph.resolved, one).type === "list")
  ) {
    return node.children.flatMap((one) => textsIn(graph, one));
  }
  if (/^(?:list|tuple)$/.test(node.type)) return node.children.flatMap((one) => textsIn(graph, one));
  if (node.type === "dictionary") return node.children.flatMap((pair) => textsIn(graph, pair.children[0]));
  const text = literalOf(node)?.json;
  return typeof text === "string" ? [text] : [];
}

function isCertain(node: SyntaxNode): boolean {
  for (let part = node; part.parent; part = part.parent) {
    const isInBranch = /^(?:if_statement|try_statement|conditional_expression|match_statement)$/.test(
      part.parent.type,
    );
    if (isInBranch && part.field !== "condition") return false;
  }
  return true;
}

function readsBehind(graph: Graph, table: SyntaxNode): Call[] {
  // What a model gives has none of the table's columns.
  const { calls, bindings } = originsOf(
    graph,
    table,
    0,
    ({ name }) => /^(?:trains|predicts)$/.test(factOf(name).rows ?? ""),
  );
  const reads = [...calls].filter(isRead);
  // One function may read several tables, and the statement that called it tells which this is.
  const statements = new Set([...bindings].map(({ statement }) => statement));
  return reads.filter((read) =>
    statements.has(read.statement) || !reads.some((other) => other !== read && other.node === read.node)
  );
}

export function joinsIn(graph: Graph): Join[] {
  return graph.calls.flatMap(({ node, name, order }): Join | [] => {
    const method = calledName(node);
    const given = positionalArguments(node);
    const [left, right] = name === "pandas.merge" ? given : [node.children[0].child("object"), given[0]];
    const texts = (keyword: string) =>
      [keywordArgument(node, keyword)].map((one) => one && textsIn(graph, one))[0];
    if (!left || !right || method !== "merge" && method !== "join" || keywordArgument(node, "validate")) {
      return [];
    }
    const side = (table: SyntaxNode, key: string[] | undefined): JoinSide => {
      const { calls, bindings } = originsOf(graph, table, order);
      const isChanged = graph.mutations.some((one) =>
        bindings.has(one.binding) && one.order < order && one.node.statement.text.includes("inplace")
      );
      const isFiltered = [table, ...[...bindings].flatMap(({ value }) => value ?? [])].flatMap((one) =>
        one.descendants()
      )
        .some((one) => one.type === "subscript" && !textsIn(graph, one.last).length);
      const keepsRows = [...calls].every((call) =>
        isRead(call) || /\.(?:copy|set_index|Path)$|^os\.path\./.test(call.name)
      );
      return { reads: readsBehind(graph, table), key, isAsRead: keepsRows && !isChanged && !isFiltered };
    };
    const how = texts("how")?.[0] ?? (method === "join" ? "left" : "inner");
    const indexed = valueOf(graph.resolved, right);
    const index = indexed.type === "call" && calledName(indexed) === "set_index"
      ? textsIn(graph, positionalArguments(indexed)[0] ?? indexed)
      : [];
    const isByIndex = method === "join" || !!keywordArgument(node, "right_index");
    const sides: Join["sides"] = [
      side(
        left,
        texts("left_on") ?? texts("on") ??
          (isByIndex || keywordArgument(node, "left_index") ? [] : undefined),
      ),
      side(right, isByIndex ? index : texts("right_on") ?? texts("on")),
    ];
    return how === "cross" ? [] : { sides, how };
  });
}
