// A call on rows is handled by what the table of library facts says of it.
import { rootName } from "../../../source/program/expressions.ts";
import { factOf, isKnownLibrary, type SyntaxNode } from "../../../source/program/mod.ts";
import { libraryOf } from "../../../source/program/library/lookup.ts";
import { argument, type Call, isAlongRows, isSet, rowsAmong, type RowsCall } from "./call.ts";
import { type Cursor, mutate, read } from "./cursor.ts";
import { readTable, writeTable } from "./files.ts";
import { canFollow, followCall } from "./functions.ts";
import { grouped } from "./groups.ts";
import * as lessons from "./lessons.ts";
import { all, frozen, NOTHING, type Out, rewritten } from "./needs.ts";
import { lookedUp, type Operand, operandsOf, rowByRow, useAll } from "./operands.ts";
import { store, withoutColumns, withValues } from "./subscripts.ts";
import { concatenated, filtered, joined, selected, split } from "./tables.ts";
import {
  blocked,
  columnTrail,
  combined,
  derived,
  type Fit,
  flattened,
  isRows,
  type Items,
  literalIn,
  namesIn,
  NO_TRAIL,
  other,
  reachOf,
  type Rows,
  rowsIn,
  type Shape,
  use,
  type Value,
  wholeTrail,
} from "./values.ts";

const NEIGHBOURS = "makes a row's value depend on the other rows";

export function call(cursor: Cursor, node: SyntaxNode): Value {
  const { callee, ...found } = partsOf(cursor, node);
  const [first, ...rest] = found.positional;
  // The contract is about the training file. New rows are checked against what training read.
  if (found.qualified.endsWith(".support.checks.checked") && isRows(first?.value)) {
    const print = (out: Out) => out.isFitting ? out.inside(node) : out.text(first.node);
    return derived(first.value, { need: rewritten(node, print, first.value.need) });
  }
  const isPiped = found.name === "pipe" && found.receiver && first;
  const target = isPiped ? first : callee;
  const definition = target?.value.kind === "other" ? target.value.definition : undefined;
  if (target && definition && canFollow(cursor, found, definition)) {
    const positional = isPiped && found.receiver ? [found.receiver, ...rest] : found.positional;
    return followCall(cursor, { ...found, positional }, target.node, definition);
  }
  for (const name of definition && !definition.isMovable ? definition.globals : []) {
    const value = read(cursor, name);
    if (isRows(value) && value.object) {
      value.object.value = blocked(value, node, `may change \`${name}\` in a way that cannot be followed`);
    }
  }
  const value = readTable(cursor, found) ?? writeTable(cursor, found) ?? valueOf(cursor, found);
  noteMutation(cursor, found, value);
  return value;
}

function partsOf(cursor: Cursor, node: SyntaxNode): Call & { callee?: Operand } {
  const [code, list] = node.children;
  const [owner] = operandsOf(cursor, [code.type === "attribute" ? code.children[0] : code]);
  const name = code.type === "attribute" ? code.last.text : code.text;
  const origin = owner.value.kind === "other" ? owner.value.origin : undefined;
  const isMethod = code.type === "attribute" && (!origin || origin.includes("("));
  const qualified = code.type !== "attribute" ? origin ?? "?" : isMethod ? `?.${name}` : `${origin}.${name}`;
  const given = list.type === "argument_list" ? list.children : [list];
  const [positional, keywords, starred]: [Operand[], Map<string, Operand>, Operand[]] = [[], new Map(), []];
  for (const one of given) {
    if (one.type === "keyword_argument") {
      keywords.set(one.children[0].text, operandsOf(cursor, [one.last])[0]);
    } else (one.type.endsWith("_splat") ? starred : positional).push(...operandsOf(cursor, [one]));
  }
  return {
    node,
    name: isMethod ? name : qualified.slice(qualified.lastIndexOf(".") + 1),
    qualified,
    fact: factOf(qualified),
    receiver: isMethod ? owner : undefined,
    callee: code.type === "attribute" ? undefined : owner,
    positional,
    keywords,
    operands: [owner, ...positional, ...keywords.values(), ...starred],
    hasSplat: starred.length > 0,
  };
}

function valueOf(cursor: Cursor, call: Call): Value {
  const { node, operands, fact, qualified } = call;
  const sized = fact.rows === "takes a size" && withSize(call);
  if (sized) return sized;
  const entries = call.receiver?.value.kind === "items" && entriesOf(call.receiver.value, call.name);
  if (entries) return entries;
  const [data] = rowsAmong(operands);
  const rows = data && rowsIn(data.value);
  if (rows) return onRows(cursor, { ...call, rows, data });
  const values = operands.map(({ value }) => value);
  const result = combined(values, node, { origin: call.receiver ? undefined : `${qualified}()` });
  const isFromOutside = !!fact.file || !!fact.loadsData;
  const isPositions = result.isPositions || /^(?:numpy\.)?random\./.test(qualified);
  return { ...result, isPositions, isLive: result.isLive && !isFromOutside && !isPositions };
}

/** `{"train": train, "test": test}.items()` */
function entriesOf(dict: Items, method: string): Items | undefined {
  if (!dict.keys || method !== "items" && method !== "values") return undefined;
  const paired = (item: Value): Value => ({
    kind: "items",
    need: NOTHING,
    items: [other({ isLive: true }), item],
  });
  return {
    ...dict,
    object: undefined,
    keys: undefined,
    parts: undefined,
    items: dict.items.map((item) => method === "items" ? paired(item) : item),
  };
}

/** `np.zeros(len(df))` has a value for each new row, while `counts / len(df)` is about the training rows. */
function withSize({ operands, name }: Call): Rows | undefined {
  const sizes = operands.map(({ value }) => value.kind === "other" ? value.asSize : undefined);
  const like = operands.map(({ value }) => rowsIn(value)).find(Boolean);
  const size = sizes.find(Boolean);
  if (!size) return undefined;
  const need = all(...operands.map(({ node, value }, at) => sizes[at]?.need ?? use(node, value)));
  if (like) return flattened(like, "array", need);
  return derived(size.of, {
    shape: name === "range" ? "column" : "array",
    need,
    trail: NO_TRAIL,
    columns: new Map(),
  });
}

function onRows(cursor: Cursor, call: RowsCall): Value {
  const { node, name, fact, rows, data, receiver, operands } = call;
  const isOwnMethod = data === receiver;
  if (rowsAmong(operands).every(({ value }) => rowsIn(value)?.shape === "element")) {
    return rowByRow(node, operands);
  }
  if (isOwnMethod && rows.shape === "accessor") return lessons.fromAccessor(call);
  if (isOwnMethod && rows.shape === "groups") return grouped(cursor, call);
  // `KFold().split(X)`
  if (!isOwnMethod && receiver && name === "split") return { ...summary(call), isPositions: true };
  if (name === "align") return lessons.aligned(call);
  if (name === "to_dict" && /records/.test(node.children[1].text)) return rowByRow(node, operands, "array");
  // Before version 2, pandas had `train.append(test)`.
  if (name === "append" && receiver && node.outer.type !== "expression_statement") {
    return concatenated(cursor, call);
  }

  switch (fact.rows) {
    case "summarizes":
      // `sum([a, b])`, `max(a, b)`
      return rows.shape === "stack" && name !== "len" ||
          rowsAmong(call.positional).length > 1 && /^m(?:ax|in)$/.test(name)
        ? rowByRow(node, operands, name === "items" ? "stack" : "array")
        : summary(call);
    case "trains":
      return trained(cursor, call);
    case "reduces": {
      const isAlong = isAlongRows(call, /^(?:quantile|percentile|agg)/.test(name) ? 1 : 0);
      const isWithinRows = rows.shape === "stack" ? !isAlong : isAlong;
      return isWithinRows ? rowByRow(node, operands, "column") : summary(call);
    }
    case "runs along":
      return isAlongRows(call) ? rowByRow(node, operands) : needingNeighbours(call);
    case "needs neighbours":
      return needingNeighbours(call);
    case "filters":
      return filtered(cursor, call);
    case "selects":
      return selected(cursor, call);
    case "splits":
      return split(cursor, call);
    case "resamples":
      return split(cursor, call, 1);
    case "groups":
      return derived(rows, { shape: "groups", need: useAll(operands) });
    case "joins":
      return joined(cursor, call);
    case "concatenates":
      return concatenated(cursor, call);
    case "looks up":
      return isOwnMethod ? lessons.lookup(call) : rowByRow(node, operands);
    case "calls back":
      return name === "assign" ? assigned(cursor, call) : lessons.applied(cursor, call);
    case "fits and applies":
      return lessons.fitAndApplied(cursor, call);
    case "applies":
    case "predicts":
      return isOwnMethod ? lessons.applied(cursor, call) : throughFitted(cursor, call);
    case "learns dummies":
      return lessons.dummies(call);
    case "learns categories":
      return call.positional.length > 1 || call.keywords.has("categories")
        ? rowByRow(node, operands)
        : lessons.categories(call);
    case "learns codes":
      return lessons.codes(call);
    case "learns bins":
      return lessons.bins(call);
    case "learns scale":
      return isAlongRows(call) ? rowByRow(node, operands) : lessons.scale(call);
    case "learns date format":
      return lessons.dates(call);
    case "makes array":
      return rowByRow(node, operands, rows.shape === "stack" ? "stack" : "array");
    default:
      return isOwnMethod
        ? ownMethod(call)
        : { ...rowByRow(node, operands, shapeFrom(call)), ...labelOf(call), ...heldBy(call) };
  }
}

function summary({ node, name, operands, rows, data }: RowsCall) {
  const asSize = name === "len" ? { need: use(data.node, data.value), of: rows } : undefined;
  const isFiltered = data.node.type === "subscript" && rows.changes.at(-1)?.node === data.node;
  const hangsOnOneRow = name === "max" || name === "min" || /^(?:any|all|sum)$/.test(name) && rows.isMask ||
    name === "len" && isFiltered;
  return combined(operands.map(({ value }) => value), node, { asSize, hangsOnOneRow });
}

function needingNeighbours({ node, operands }: RowsCall): Value {
  const result = rowByRow(node, operands);
  return isRows(result) ? blocked(result, node, NEIGHBOURS) : result;
}

function shapeFrom({ name, rows }: RowsCall): Shape | undefined {
  if (name === "DataFrame") return "frame";
  if (/^(?:Series|zip|enumerate)$/.test(name) && rows.shape !== "stack") return "column";
  if (rows.shape === "stack") return /^(?:v?stack|list|zip|enumerate)$/.test(name) ? "stack" : "array";
  // Some other class, such as `DMatrix`.
  return /^[A-Z]/.test(name) ? "array" : undefined;
}

function labelOf(call: RowsCall): { label?: Rows } {
  const label = /^(?:\w*DMatrix|Pool)$/.test(call.name) ? argument(call, "label", 0) : undefined;
  return isRows(label?.value) ? { label: label.value } : {};
}

function trained({ walk }: Cursor, call: RowsCall): Value {
  const { qualified, keywords, positional } = call;
  const given = positional.map(({ value }) => value).filter(isRows);
  const [features, second] = qualified.startsWith("statsmodels") && given.length > 1
    ? given.reverse()
    : given;
  const named = ["y", "label", "endog"].map((name) => keywords.get(name)?.value).find(isRows);
  const table = features ?? call.rows;
  const target = named ?? second ?? table.label;
  // `ols("price ~ area", df)`
  const inFormula = /(\w+)\W*~/.exec(String(literalIn((keywords.get("formula") ?? positional[0])?.value)))
    ?.[1];
  const sources = inFormula ? columnTrail(table, inFormula).sources : target?.trail.sources;
  const fit: Fit = { features: table, targets: sources && { inputs: (target ?? table).inputs, sources } };
  walk.fits.push(fit);
  const result = summary(call);
  return { ...result, fits: [...result.fits, fit] };
}

/** `model.predict(X)`. The model is frozen as it is now, since a later `fit` would change it. */
function throughFitted({ variables, walk }: Cursor, { node, receiver, operands, rows }: RowsCall): Value {
  const isFixed = !receiver || variables.get(receiver.node.text)?.isFixed;
  const fitted = operands.map((one) =>
    one === receiver && !isFixed
      ? { ...one, value: { ...combined([one.value], node), isLive: true, need: frozen(one.node) } }
      : one
  );
  walk.applying.add(node.statement);
  return rowByRow(node, fitted, rows.shape === "element" ? "element" : "array");
}

function assigned(cursor: Cursor, call: RowsCall): Value {
  let rows = call.rows;
  const needs = [useAll(call.operands.filter((one) => ![...call.keywords.values()].includes(one)))];
  for (const [name, given] of call.keywords) {
    const one = lessons.calledOnWhole(cursor, given, { ...rows, need: NOTHING }) ?? given;
    rows = withValues(rows, [name], one.value);
    needs.push(use(one.node, one.value));
  }
  return derived(rows, { need: all(...needs) });
}

/** The methods that are told apart by an argument, or that change which columns there are. */
function ownMethod(call: RowsCall): Value {
  const { node, name, rows, operands, keywords, positional } = call;
  const first = positional[0]?.value;
  if (name === "fillna" && keywords.has("method")) return needingNeighbours(call);
  if (name === "astype" && /["']category["']/.test(node.children[1].text)) return lessons.categories(call);
  const allows = name === "fillna" ? "lookup" : name === "reindex" ? "dummies" : undefined;
  for (const encoding of wholeTrail(rows).encodings) encoding.allowsOthers ||= encoding.kind === allows;
  if (name === "pop" && typeof literalIn(first) === "string") {
    const trail = columnTrail(rows, String(literalIn(first)));
    return derived(rows, { shape: "column", trail, columns: new Map(), need: useAll(operands) });
  }
  const isJoinedToLookup = name === "join" && keywords.has("on");
  const shape = /^iter(?:rows|tuples)$/.test(name) ? "column" : name === "to_frame" ? "frame" : undefined;
  const result = rowByRow(
    node,
    isJoinedToLookup ? [call.data, ...operands.slice(1).map(lookedUp)] : operands,
    shape,
  );
  const names = name === "rename" ? literalIn((keywords.get("columns") ?? positional[0])?.value) : undefined;
  return isRows(result) && names && typeof names === "object"
    ? renamed(result, Object.entries(names))
    : result;
}

function renamed(rows: Rows, names: [string, string][]): Rows {
  const columns = new Map(withoutColumns(rows, names.map(([old]) => old)).columns);
  for (const [old, name] of names) columns.set(name, columnTrail(rows, old));
  return derived(rows, { columns, listed: undefined });
}

function noteMutation(cursor: Cursor, call: Call, result: Value): void {
  const { node, name, receiver, fact, operands } = call;
  const isStatement = node.outer.type === "expression_statement";
  const root = receiver && rootName(receiver.node);
  const held = root && read(cursor, root.name);
  if (receiver && root && held) {
    const rows = rowsIn(held);
    const added = rowsAmong(operands.slice(1)).map(({ value }) => rowsIn(value))[0];
    if (isSet(call, "inplace") && isRows(result)) {
      if (receiver.node === root) return mutate(cursor, root, result, result.need);
      return store(cursor, receiver.node, { node, value: result });
    }
    const mutatesSelf = fact.mutates === "self" && !fact.rows && (isStatement || name === "pop");
    if (mutatesSelf && (rows || added || cursor.row)) {
      const value = rows ? changedBy(call, rows, added) : collected(cursor, added);
      return mutate(cursor, root, value, useAll(operands.slice(1)));
    }
    const mayChange = held.kind === "other" && (isStatement || !!fact.fits || fact.mutates === "self");
    if (mayChange) {
      mutate(
        cursor,
        root,
        { ...combined([held, result], node), origin: held.origin },
        useAll(operands.slice(1)),
      );
    }
  }
  for (const { node: given, value } of changedArguments(cursor, call, isStatement)) {
    const changed = rootName(given);
    const now = changed && read(cursor, changed.name);
    if (changed && isRows(now) && isRows(value) && isRows(result)) mutate(cursor, changed, now, result.need);
  }
}

/** Code that nothing is known of may change the table that it is given, and a call for its effect alone likely does. */
function changedArguments({ mayMutate }: Cursor, call: Call, isStatement: boolean): Operand[] {
  const { fact, positional, keywords, receiver, operands } = call;
  const out = keywords.get("out");
  if (out) return [out];
  if (typeof fact.mutates === "number") return positional.slice(fact.mutates, fact.mutates + 1);
  const mayBeInPlace = keywords.has("inplace") || literalIn(keywords.get("copy")?.value) === false;
  if (isStatement && mayBeInPlace) return operands;
  // A method of an object that holds a table.
  if (receiver && isRows(receiver.value)) {
    return isStatement && isUnknown(call) && receiver.value.isHolder ? [receiver] : [];
  }
  const isUnknownLibrary = isUnknown(call) && libraryOf(call.qualified) !== "?";
  const mayChange = isUnknown(call) || isStatement && !fact.rows && fact.role === "computes";
  return operands.filter(({ node }) =>
    isStatement && isUnknownLibrary && node.type === "identifier" ||
    mayChange && mayMutate.has(rootName(node)?.name ?? "")
  );
}

function isUnknown({ fact, qualified }: Call): boolean {
  const library = libraryOf(qualified);
  return (!fact.role || fact.role === "unknown") && !fact.rows &&
    (library === "?" || !isKnownLibrary(library));
}

/** `Cleaner(df)` may keep the table, and change it later. */
function heldBy(call: RowsCall): Pick<Rows, "reaches" | "isHolder"> {
  return isUnknown(call)
    ? { reaches: call.operands.flatMap(({ value }) => reachOf(value)), isHolder: true }
    : {};
}

/** Rows after `insert`, `pop`, `append` and their like. */
function changedBy({ name, node, positional }: Call, rows: Rows, added: Rows | undefined): Rows {
  if (name === "pop") return withoutColumns(rows, namesIn(positional[0]?.value));
  if (name === "sort" || name === "reverse") return blocked(rows, node, NEIGHBOURS);
  return withValues(rows, name === "insert" ? namesIn(positional[1]?.value) : undefined, added ?? other());
}

/** A list that gets an item for each row, or one that collects whole columns. */
function collected({ row }: Cursor, added: Rows | undefined): Value {
  const rows = added ?? row;
  return rows ? flattened(rows, rows.shape === "element" ? "array" : "stack", NOTHING) : other();
}
