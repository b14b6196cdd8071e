// Calls that learn from the rows and apply what they learned, in one go. Each becomes a method of `Learned`.
import { factOf, type SyntaxNode } from "../../../source/program/mod.ts";
import { calledName } from "../../../source/program/expressions.ts";
import { argument, argumentsBut, isAlongRows, isSet, learnedCall, type RowsCall } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { bodyWith } from "./functions.ts";
import { all, marked, type Need, NOTHING, type Out, rewritten } from "./needs.ts";
import { lookedUp, type Operand, rowByRow, useAll } from "./operands.ts";
import {
  columnTrail,
  combined,
  derived,
  type Encoding,
  flattened,
  isRows,
  joinedTrails,
  literalIn,
  NO_TRAIL,
  type Rows,
  type Shape,
  use,
  type Value,
  wholeTrail,
} from "./values.ts";

/** The words that a lesson about this call's data is named by. */
function about({ data }: RowsCall, what: string): string {
  return `${data.node.text} ${what}`;
}

/** The rows of the call, with `print` in place of its code. */
function printedAs(call: RowsCall, print: (out: Out) => string, shape?: Shape, encoding?: Encoding): Rows {
  const result = rowByRow(
    call.node,
    call.operands.map((one) => one === call.data ? one : lookedUp(one)),
    shape,
  );
  const rows = isRows(result) ? result : call.rows;
  const trail = joinedTrails([rows.trail, { ...NO_TRAIL, encodings: encoding ? [encoding] : [] }]);
  return derived(rows, { trail, need: rewritten(call.node, print, rows.need) });
}

function rest(call: RowsCall, out: Out): string[] {
  return argumentsBut(call, (one) => out.text(one), call.data);
}

function callee({ node }: RowsCall, out: Out): string {
  return out.asWritten(node.children[0]);
}

export function dummies(call: RowsCall): Rows {
  const encoding: Encoding = { kind: "dummies", allowsOthers: false };
  const print = (out: Out) => {
    const columns = argument(call, "columns");
    const data = learnedCall(
      out,
      call.node,
      "categories",
      call.rows.shape === "frame" ? "dummies" : about(call, "dummies"),
      [
        out.text(call.data.node),
        ...columns ? [out.text(columns.node)] : [],
        ...encoding.allowsOthers ? ["others=True"] : [],
      ],
    );
    return `${callee(call, out)}(${[data, ...rest(call, out)].join(", ")})`;
  };
  return { ...printedAs(call, print, "frame", encoding), listed: undefined };
}

/** `pd.Categorical(values)` and `.astype("category")`. */
export function categories(call: RowsCall): Rows {
  const { node, data, receiver, positional, rows } = call;
  const types = literalIn(positional[0]?.value);
  const listed = receiver && types && typeof types === "object"
    ? JSON.stringify(Object.entries(types).filter(([, type]) => type === "category").map(([name]) => name))
    : undefined;
  return printedAs(call, (out) => {
    const isWhole = !listed && rows.shape === "frame";
    const table = isWhole ? out.variable(data.node) : out.text(data.node);
    const columns = listed ? [listed] : isWhole ? [`list(${table}.keys())`] : [];
    const known = learnedCall(out, node, "categories", about(call, "levels"), [table, ...columns]);
    if (!receiver) return `${callee(call, out)}(${[known, ...rest(call, out)].join(", ")})`;
    return listed ? `${known}.astype(${rest(call, out).join(", ")})` : known;
  });
}

export function codes(call: RowsCall): Value {
  const { node, data, rows } = call;
  const print = (out: Out) =>
    learnedCall(out, node, "factorize", about(call, "codes"), [out.text(data.node), ...rest(call, out)]);
  const { need } = printedAs(call, print);
  return {
    kind: "items",
    need,
    items: [flattened(rows, "array", NOTHING), { ...combined([rows], node), isLive: true }],
  };
}

export function bins(call: RowsCall): Value {
  const { node, name, data, rows } = call;
  if (name === "cut" && Array.isArray(literalIn(argument(call, "bins", 0)?.value))) {
    return rowByRow(node, call.operands);
  }
  const result = printedAs(
    call,
    (out) =>
      learnedCall(out, node, "bins", about(call, "edges"), [
        callee(call, out),
        out.text(data.node),
        ...rest(call, out),
      ]),
  );
  if (!isSet(call, "retbins")) return result;
  return { kind: "items", need: result.need, items: [result, { ...combined([rows], node), isLive: true }] };
}

export function scale(call: RowsCall): Rows {
  const given = (out: Out) => [callee(call, out), out.text(call.data.node), ...rest(call, out)];
  return printedAs(call, (out) => learnedCall(out, call.node, "rescaled", about(call, "scale"), given(out)));
}

export function dates(call: RowsCall): Value {
  const { node, data, keywords, rows, operands } = call;
  if (keywords.has("format") || keywords.has("unit") || rows.shape !== "column") {
    return rowByRow(node, operands);
  }
  return printedAs(call, (out) => {
    const [values, dayFirst] = [out.variable(data.node), keywords.get("dayfirst")];
    const format = learnedCall(out, node, "date_format", about(call, "format"), [
      values,
      ...dayFirst ? [out.text(dayFirst.node)] : [],
    ]);
    return `${callee(call, out)}(${[values, ...rest(call, out), `format=${format}`].join(", ")})`;
  });
}

/** A method of `.str` or `.dt`. Two of them make as many columns as the rows call for. */
export function fromAccessor(call: RowsCall): Value {
  const { node, name, operands } = call;
  const makesColumns = name === "get_dummies" || /split$/.test(name) && isSet(call, "expand");
  if (!makesColumns) return rowByRow(node, operands);
  const fill = name === "get_dummies" ? ["fill=0"] : [];
  return printedAs(
    call,
    (out) => learnedCall(out, node, "same_columns", about(call, "parts"), [out.inside(node), ...fill]),
    "frame",
  );
}

/** `isin`, `map` and `replace`. */
export function lookup(call: RowsCall): Value {
  const { node, name, data, operands, positional } = call;
  const table = positional[0] && lookedUp(positional[0]).value;
  const isLearned = name === "map" && table?.kind === "other" && table.learnedAt &&
    positional[0].node.type !== "lambda";
  if (!isLearned) {
    return withNamed(rowByRow(node, operands.map((one) => one === data ? one : lookedUp(one))), call);
  }
  const encoding: Encoding = { kind: "lookup", allowsOthers: false };
  const print = (out: Out) =>
    encoding.allowsOthers ? out.inside(node) : learnedCall(out, node, "mapped", about(call, "is_covered"), [
      out.text(data.node),
      ...rest(call, out),
    ]);
  return printedAs(call, print, undefined, encoding);
}

/** `train.align(test, join="left", axis=1)` gives both the same columns. */
export function aligned(call: RowsCall): Value {
  const { node, receiver, positional, keywords } = call;
  const sides = [receiver, positional[0]].flatMap((side) => side ?? []);
  if (sides.length < 2 || !isAlongRows(call)) return rowByRow(node, call.operands);
  const fill = keywords.get("fill_value");
  const marks = sides.map((side) => side.node);
  const print = (out: Out) => {
    const at = marks.findLastIndex((mark) => out.has(mark));
    if (out.isFitting) return learnedCall(out, node, "aligned", "aligned_columns", [out.inside(node)]);
    const same = learnedCall(out, node, "same_columns", "aligned_columns", [
      out.text(sides[at].node),
      `fill=${fill ? out.text(fill.node) : 'float("nan")'}`,
    ]);
    return at ? `(None, ${same})` : `(${same}, None)`;
  };
  const items = sides.map(({ node: side, value }): Value => {
    if (!isRows(value)) return { ...value, object: undefined };
    for (const encoding of wholeTrail(value).encodings) encoding.allowsOthers ||= encoding.kind === "dummies";
    return derived(value, { need: marked(side, value.need), listed: undefined });
  });
  return { kind: "items", items, need: rewritten(node, print, useAll(fill ? [fill] : [])) };
}

export function fitAndApplied({ walk }: Cursor, call: RowsCall): Value {
  const { node, name, receiver, data, rows } = call;
  if (!receiver) return rowByRow(node, call.operands);
  const print = (out: Out) =>
    fittedCall(
      out,
      node,
      receiver.node,
      name,
      out.isFitting ? argumentsBut(call, (one) => out.text(one)) : [out.text(data.node)],
    );
  walk.applying.add(node.statement);
  const result = flattened(rows, "array", rewritten(node, print, use(data.node, data.value)));
  const fits = name === "fit_predict" ? [{ features: rows }] : [];
  return { ...result, trail: joinedTrails([result.trail, { ...NO_TRAIL, fits }]) };
}

function fittedCall(out: Out, node: SyntaxNode, step: SyntaxNode, method: string, given: string[]): string {
  const wanted = step.type === "call" ? calledName(step) : step.text;
  if (!out.isFitting) {
    return `${out.learned}.${out.name(node, wanted)}.${method.slice("fit_".length)}(${given.join(", ")})`;
  }
  const options = method === "fit_transform" ? [] : [`method="${method}"`];
  return learnedCall(out, node, "fit_transform", wanted, [out.asWritten(step), ...given, ...options]);
}

/** The body of a lambda that `assign` or `pipe` calls with the whole table. */
export function calledOnWhole(cursor: Cursor, { node }: Operand, rows: Rows): Operand | undefined {
  const body = bodyWith(cursor, node, rows);
  if (!body) return undefined;
  const print = (out: Out) => out.keyed(node, "").inside(node);
  const need = rewritten(node, print, use(body.node, body.value));
  return {
    node,
    value: body.value.kind === "other" ? { ...body.value, isLive: true, need } : { ...body.value, need },
  };
}

/** `apply`, `transform` and `pipe`. On a frame, the first two hand over one column at a time. */
export function applied(cursor: Cursor, call: RowsCall): Value {
  const { node, name, rows, operands, positional: [code] } = call;
  const whole = name === "pipe" && code && calledOnWhole(cursor, code, { ...rows, need: NOTHING });
  if (whole && isRows(whole.value)) return { ...whole.value, need: all(rows.need, whole.value.need) };
  if (isAlongRows(call, 1)) return withNamed(rowByRow(node, operands, "column"), call);
  const need = rows.shape === "frame" && name !== "applymap" && code &&
    forEachColumn(cursor, code, rows);
  if (need === "summary") return combined([rows], node);
  return need ? derived(rows, { need: all(rows.need, need) }) : withNamed(rowByRow(node, operands), call);
}

function forEachColumn(
  cursor: Cursor,
  { node: code, value }: Operand,
  rows: Rows,
): Need | "summary" | undefined {
  // `df.apply(LabelEncoder().fit_transform)`
  if (code.type === "attribute" && code.last.text === "fit_transform") {
    return rewritten(
      code,
      (out) =>
        `lambda column: ${
          fittedCall(out.keyed(code, "column.name"), code, code.children[0], "fit_transform", ["column"])
        }`,
    );
  }
  const definition = value.kind === "other" && code.type === "identifier" ? value.definition : undefined;
  const lambda = definition ? cursor.walk.synthetic(code, `lambda column: ${code.text}(column)`) : code;
  const learns = (definition?.code ?? code).descendants().some((one) =>
    one.type === "call" && one.children[0].type === "attribute" && factOf(`?.${calledName(one)}`).rows ||
    /^(?:factorize|qcut|cut|zscore)$/.test(one.text)
  );
  const body = learns && bodyWith(cursor, lambda, flattened(rows, "column", NOTHING));
  if (!body) return undefined;
  if (!isRows(body.value)) return "summary";
  const blockedBy = body.value.trail.blocked;
  const refusal: Need = blockedBy && blockedBy !== wholeTrail(rows).blocked
    ? { needs: [], refusal: blockedBy }
    : NOTHING;
  return rewritten(
    code,
    (out) => out.keyed(lambda, `${body.parameter}.name`).inside(lambda),
    body.value.need,
    refusal,
  );
}

/** A function that gets whole rows reads the columns that it names. */
function withNamed(result: Value, { rows, positional: [code] }: RowsCall): Value {
  if (!isRows(result) || !code || rows.shape !== "frame" || result.shape === "frame") return result;
  const source = code.value.kind === "other" && code.value.definition?.code || code.node;
  const names = source.descendants().filter((one) =>
    one.type === "string_content" || one.field === "attribute"
  );
  const sources = names.flatMap(({ text }) => columnTrail(rows, text).sources);
  return { ...result, trail: joinedTrails([result.trail, { ...NO_TRAIL, sources }]) };
}
