import type { Fact, SyntaxNode } from "../../../source/program/mod.ts";
import type { Out } from "./needs.ts";
import type { Operand } from "./operands.ts";
import { literalIn, type Rows, rowsIn } from "./values.ts";

/** A call, with the value of each part. */
export interface Call {
  node: SyntaxNode;
  /** `fillna` of `df.fillna(0)`, `cut` of `pd.cut(age, 4)`. */
  name: string;
  /** By its imports, or `?.name` for a method. */
  qualified: string;
  fact: Fact;
  /** The object of a method. */
  receiver?: Operand;
  positional: Operand[];
  keywords: Map<string, Operand>;
  /** The receiver or the callee, and every argument. */
  operands: Operand[];
  hasSplat: boolean;
}

/** A call of a method or a function on rows. */
export interface RowsCall extends Call {
  rows: Rows;
  /** The receiver if that has rows, and else the first argument that has. */
  data: Operand;
}

/** `position` counts from the argument after the data. */
export function argument(call: RowsCall, name: string, position?: number): Operand | undefined {
  const first = call.data === call.receiver ? 0 : 1;
  return call.keywords.get(name) ?? (position === undefined ? undefined : call.positional[first + position]);
}

export function isSet(call: Call, name: string): boolean {
  return literalIn(call.keywords.get(name)?.value) === true;
}

/** Whether the call works along each row, as with `axis=1`. */
export function isAlongRows(call: RowsCall, position?: number): boolean {
  const axis = literalIn(argument(call, "axis", position)?.value);
  return axis === 1 || axis === -1 || axis === "columns";
}

/** The code of the arguments, but for some operands and keywords. */
export function argumentsBut(
  { node }: Call,
  text: (node: SyntaxNode) => string,
  ...left: (Operand | string | undefined)[]
): string[] {
  return node.children[1].children.filter((one) => {
    const keyword = one.type === "keyword_argument" ? one.children[0].text : undefined;
    const value = keyword ? one.last : one;
    return !left.some((gone) => typeof gone === "string" ? gone === keyword : gone?.node === value);
  }).map(text);
}

/** A call of a method of the store, under a name made from `wanted`. */
export function learnedCall(
  out: Out,
  node: SyntaxNode,
  method: string,
  wanted: string,
  given: string[],
): string {
  return `${out.learned}.${method}(${[`"${out.name(node, wanted)}"`, ...given].join(", ")})`;
}

export function rowsAmong(operands: Operand[]): Operand[] {
  return operands.filter(({ value }) => rowsIn(value));
}
