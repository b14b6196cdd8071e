// Calls that change which rows a table has: filters, samples, splits, joins and concatenations.
import type { SyntaxNode } from "../../../source/program/mod.ts";
import { unique } from "../../../support/collections.ts";
import { argument, argumentsBut, isAlongRows, isSet, learnedCall, rowsAmong, type RowsCall } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { all, marked, markOf, type Out, rewritten } from "./needs.ts";
import { lookedUp, type Operand, operandsOf, rowByRow, useAll } from "./operands.ts";
import { changedRows } from "./row_changes.ts";
import { withoutColumns } from "./subscripts.ts";
import {
  blocked,
  columnTrail,
  derived,
  type Encoding,
  isRows,
  itemsOf,
  joinedTrails,
  literalIn,
  namesIn,
  NO_TRAIL,
  type RowChange,
  type Rows,
  rowsIn,
  type Value,
} from "./values.ts";

function changedBy(
  cursor: Cursor,
  call: RowsCall,
  kind: RowChange["kind"],
  sources: string[] = [],
  variables: Operand[] = [],
): Rows {
  const { node, name, rows, data, receiver, operands } = call;
  // `query("age < @limit")` would look for `limit` among the variables of whatever function it is in.
  const locals = (text: (node: SyntaxNode) => string) =>
    variables.length
      ? [`local_dict={${variables.map((one) => `"${one.node.text}": ${text(one.node)}`).join(", ")}}`]
      : [];
  const withLocals = (out: Out) =>
    `(${[...argumentsBut(call, (one) => out.text(one)), ...locals((one) => out.text(one))].join(", ")})`;
  const print = (table: string, text: (node: SyntaxNode) => string) => {
    const given = [...argumentsBut(call, text, "inplace", "ignore_index", data), ...locals(text)];
    return receiver
      ? `${table}.${name}(${given.join(", ")})`
      : `${text(node.children[0])}(${[table, ...given].join(", ")})`;
  };
  return changedRows(cursor, {
    change: { node, kind, sources },
    rows,
    table: data.node,
    condition: all(
      useAll(operands),
      ...variables.length ? [rewritten(node.children[1], withLocals, useAll(variables))] : [],
    ),
    print,
    isInPlace: isSet(call, "inplace"),
    resetsIndex: isSet(call, "ignore_index"),
  });
}

/** `dropna`, `query` and `drop`. */
export function filtered(cursor: Cursor, call: RowsCall): Value {
  const { node, name, rows, operands, positional, data } = call;
  if (name === "query") {
    const code = String(literalIn(positional[0]?.value) ?? positional[0]?.node.text);
    const words = code.match(/(?<=`)[^`]+(?=`)|\w+/g) ?? [];
    const variables = operandsOf(
      cursor,
      unique(code.match(/(?<=@)\w+/g) ?? []).map((name) => cursor.walk.synthetic(node, name)),
    );
    return changedBy(
      cursor,
      call,
      "mask",
      words.flatMap((word) => columnTrail(rows, word).sources),
      variables,
    );
  }
  if (name === "dropna" && isAlongRows(call, 0)) {
    const print = (out: Out) => {
      if (!isSet(call, "inplace")) {
        return learnedCall(out, node, "same_columns", "complete_columns", [
          out.isFitting ? out.inside(node) : out.text(data.node),
        ]);
      }
      const table = out.text(data.node);
      const after = `${table}.dropna(${
        argumentsBut(call, (one) => out.asWritten(one), "inplace").join(", ")
      })`;
      const columns = learnedCall(out, node, "once", "incomplete_columns", [
        `lambda: ${table}.columns.difference(${after}.columns)`,
      ]);
      return `${table}.drop(columns=${columns}, inplace=True)`;
    };
    return derived(rows, { need: rewritten(node, print, rows.need) });
  }
  if (name === "dropna") return changedBy(cursor, call, "filter");

  const columns = argument(call, "columns") ??
    (isAlongRows(call, 1) ? argument(call, "labels", 0) : undefined);
  if (columns) {
    const others = operands.map((one) => one === data ? one : lookedUp(one));
    return { ...withoutColumns(rows, namesIn(columns.value)), need: useAll(others) };
  }
  const labels = (argument(call, "index") ?? argument(call, "labels", 0))?.value;
  const picks = isRows(labels) ? labels.changes.filter((one) => !rows.changes.includes(one)) : [];
  const isByValue = picks.length > 0 && picks.every(({ kind }) => kind === "mask" || kind === "filter");
  return isByValue
    ? changedBy(cursor, call, "mask", picks.flatMap(({ sources }) => sources))
    : changedBy(cursor, call, "selection");
}

export function selected(cursor: Cursor, call: RowsCall): Value {
  if (isAlongRows(call)) return rowByRow(call.node, call.operands);
  // `shuffle(X, y)`
  return !call.receiver && call.positional.length > 1
    ? split(cursor, call, 1)
    : changedBy(cursor, call, "selection");
}

/** `train_test_split`, which gives two `sides` of each table. New rows are all on the side that is scored. */
export function split({ walk }: Cursor, call: RowsCall, sides = 2): Value {
  const { node, positional } = call;
  const changes = Array.from(
    { length: sides },
    (_, side): RowChange => ({ node, kind: "split", sources: [], side }),
  );
  const parts = positional.flatMap((table, at) =>
    changes.map((change) => ({ ...table, change, mark: `${markOf(node)} ${at} ${change.side}` }))
  );
  const print = (out: Out) => {
    if (!out.isFitting) {
      return `(${parts.map((part) => out.has(part.mark) ? out.text(part.node) : "None").join(", ")})`;
    }
    if (!walk.route?.changes.has(node)) return out.inside(node);
    if (call.fact.rows === "resamples") {
      const table = out.variable(positional[0].node);
      const given = [table, ...argumentsBut(call, (one) => out.text(one), positional[0])];
      return `${out.learned}.resampled(${table}, ${out.asWritten(node.children[0])}(${given.join(", ")}))`;
    }
    const side = parts.findLast(({ mark }) => out.has(mark))?.change.side;
    const options = sides === 1 ? ["sides=1", "scored=0"] : side === 0 ? ["scored=0"] : [];
    const given = [
      out.asWritten(node.children[0]),
      ...argumentsBut(call, (one) => out.text(one)),
      ...options,
    ];
    return `${out.learned}.split(${given.join(", ")})`;
  };
  const items = parts.map(({ value, change, mark }): Value => {
    const rows = rowsIn(value);
    if (!rows) return { ...value, object: undefined };
    return derived(rows, { changes: [...rows.changes, change], need: marked(mark, rows.need) });
  });
  return { kind: "items", items, parts, need: rewritten(node, print) };
}

/** The table on the right is a lookup table, and is frozen. */
export function joined(_: Cursor, call: RowsCall): Value {
  const { node, receiver, positional, keywords, rows, data } = call;
  const [left, right] = receiver
    ? [receiver, argument({ ...call, data: receiver }, "right", 0)]
    : [keywords.get("left") ?? positional[0], keywords.get("right") ?? positional[1]];
  if (!right || data !== left) {
    return blocked(rows, node, "joins the rows to another table, and they are not on the left");
  }
  // Two halves of one table, put together again by their labels.
  if (rowsIn(right.value) && isSet(call, "left_index") && isSet(call, "right_index")) {
    return rowByRow(node, call.operands);
  }
  const table = lookedUp(right);
  const encoding: Encoding = {
    kind: "lookup",
    allowsOthers: table.value.kind !== "other" || !table.value.learnedAt,
  };
  const print = (out: Out) => {
    const options = argumentsBut(call, (one) => out.text(one), left, right);
    const complete = encoding.allowsOthers ? [] : ["complete=True"];
    return learnedCall(out, node, "merge", `${right.node.text} matches`, [
      out.text(left.node),
      out.text(right.node),
      ...options,
      ...complete,
    ]);
  };
  const need = useAll(call.operands.map((one) => one === right ? table : one));
  return derived(rows, {
    need: rewritten(node, print, need),
    listed: undefined,
    trail: joinedTrails([rows.trail, { ...NO_TRAIL, encodings: [encoding] }]),
  });
}

/** Side by side, tables are columns of the same rows. One below the other, only one of them stands for new rows. */
export function concatenated({ walk }: Cursor, call: RowsCall): Value {
  const { node, data, operands, receiver, positional } = call;
  const list = data.value.kind === "items" ? data.value : undefined;
  const members = receiver ? [receiver.value, positional[0].value] : list ? itemsOf(list) : [];
  const tables = members.filter(isRows);
  if (!receiver && isAlongRows(call, 0)) {
    const result = rowByRow(node, operands, "frame");
    if (!isRows(result) || !tables.length) return result;
    const frames = tables.filter(({ shape }) => shape === "frame");
    return derived(result, {
      trail: joinedTrails(tables.map(({ trail }) => trail)),
      columns: new Map(frames.flatMap(({ columns }) => [...columns])),
    });
  }
  const own = tables.at(-1);
  if (!own || walk.route && tables.length > 1) {
    return blocked(
      { ...call.rows, shape: "frame", need: useAll(rowsAmong(operands)) },
      node,
      "puts together rows that were prepared apart",
    );
  }
  const at = members.indexOf(own);
  const pair: Operand[] = receiver ? [receiver, positional[0]] : [];
  const print = (out: Out) => {
    if (out.isFitting) {
      const tables = receiver ? `[${pair.map((one) => out.text(one.node)).join(", ")}]` : out.text(data.node);
      const options = argumentsBut(call, (one) => out.text(one), receiver ? positional[0] : data);
      return learnedCall(out, node, "concat", "all_columns", [tables, `${at}`, ...options]);
    }
    const inPlace = receiver
      ? pair[at].node
      : data.node.type === "identifier"
      ? undefined
      : list?.parts?.[at].node;
    return learnedCall(out, node, "as_concatenated", "all_columns", [
      inPlace ? out.text(inPlace) : `${out.text(data.node)}[${at}]`,
    ]);
  };
  return derived(own, {
    inputs: unique(tables.flatMap(({ inputs }) => inputs)),
    changes: unique(tables.flatMap(({ changes }) => changes)),
    need: rewritten(node, print, all(own.need)),
  });
}
