// Where rows come from: a table that pandas reads. One that the code wrote itself is only handed on.
import { PATH_KEYWORDS } from "../../../source/program/library/files.ts";
import { argumentsBut, type Call, learnedCall, rowsAmong } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { all, markOf, type Out, rewritten } from "./needs.ts";
import { type Operand, useAll } from "./operands.ts";
import { combined, derived, isRows, NO_TRAIL, other, type Value } from "./values.ts";

function pathOf({ fact, positional, keywords }: Call): Operand | undefined {
  const byPlace = typeof fact.file?.path === "number" ? positional[fact.file.path] : undefined;
  return byPlace ?? PATH_KEYWORDS.map((name) => keywords.get(name)).find(Boolean);
}

function fileName(path: Operand | undefined): string | undefined {
  return path?.value.kind === "other" ? path.value.spelling : undefined;
}

export function readTable(cursor: Cursor, call: Call): Value | undefined {
  const { walk: { route, files }, calls } = cursor;
  const { node, name, fact, qualified, keywords } = call;
  const isTable = qualified.startsWith("pandas.read_");
  if (!isTable && fact.file?.access !== "read") return undefined;
  const [path, format] = [pathOf(call), name.replace("read_", "")];
  const file = fileName(path);
  const options = (out: Out) =>
    fact.file
      ? [...keywords].filter(([, one]) => one !== path).map(([key, one]) =>
        `${key}=${out.asWritten(one.node)}`
      )
      : [];
  // The file tells how its dates are spelled.
  const source = (out: Out) =>
    path && keywords.has("parse_dates") ? [`source=${out.asWritten(path.node)}`] : [];
  const noted = (out: Out) => [out.inside(node), `"${format}"`, ...source(out), ...options(out)];

  const written = file ? files.get(file) : undefined;
  if (written && isRows(written.value)) {
    const print = (out: Out) =>
      out.isFitting
        ? learnedCall(out, node, "reloaded", `${file}`, noted(out))
        : learnedCall(out, node, "take_over", `${file}`, [JSON.stringify(file)]);
    return derived(written.value, { need: rewritten(node, print, written.need) });
  }
  const input = [...calls, node].map(markOf).join(" ");
  if (!isTable || route && route.input !== input) {
    return written && { ...combined([written.value], node), isLive: false };
  }
  cursor.walk.input = { node, file, isSummedUp: !!written };
  const print = (out: Out) => {
    const table = out.isFitting ? `${out.learned}.input(${noted(out).join(", ")})` : `${out.learned}.rows`;
    // What is done to the table in the same statement can then be shared.
    return /^(?:attribute|subscript)$/.test(node.outer.type) ? out.held(node, "raw", table) : table;
  };
  const need = rewritten(node, print);
  return {
    kind: "rows",
    shape: "frame",
    inputs: [input],
    changes: [],
    trail: NO_TRAIL,
    columns: new Map(),
    dropped: [],
    need,
  };
}

export function writeTable({ walk, here }: Cursor, call: Call): Value | undefined {
  const { node, name, fact, operands, qualified, keywords } = call;
  const path = fact.file?.access === "write" ? pathOf(call) : undefined;
  const file = fileName(path);
  if (!file) return undefined;
  const [data] = rowsAmong(operands);
  if (!data || !isRows(data.value)) {
    walk.files.set(file, { value: combined(operands.map(({ value }) => value), node), need: here });
    return other();
  }
  const format = qualified.startsWith("numpy") ? "numpy" : name.replace("to_", "");
  const print = (out: Out) => {
    if (out.isFitting) return out.inside(node);
    const options = argumentsBut(call, (one) => out.text(one), path, data).filter((text) =>
      /^\w+=/.test(text)
    );
    return `${out.learned}.hand_over(${
      [JSON.stringify(file), out.text(data.node), `"${format}"`, ...options].join(", ")
    })`;
  };
  const options = useAll([...keywords.values()].filter((one) => one !== path));
  walk.files.set(file, {
    value: data.value,
    need: all(here, rewritten(node, print, data.value.need, options)),
  });
  return other();
}
