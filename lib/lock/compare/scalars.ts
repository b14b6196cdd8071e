import { type Scalar, typeOf } from "../../running/record/node.ts";
import { differOnlyInSignOfZero } from "./fields.ts";
import { Tolerance } from "./floats.ts";
import type { Place } from "./place.ts";
import { show, showTexts } from "./show.ts";
import type { Tally } from "./tally.ts";
import { compareTexts } from "./texts.ts";

/** The types of scalars that only name something, and hold no data. */
export const NOT_DATA: readonly string[] = ["handle", "function", "class", "module", "cycle", "same as"];
/** The tag of a float in a table's file, which keeps its spelling. */
export const WRITTEN_FLOAT = "written float";
/** How libraries write a float unless told otherwise. They differ in when they use an exponent. */
const SHORTEST_FLOAT = /^-?\d+(\.0|\.\d*[1-9])?(e[-+]?\d+)?$/;
const NO_VALUE = /^(None|<NA>|NaT|nan)$/;

export function compareScalars(reference: Scalar, candidate: Scalar, place: Place, tally: Tally): void {
  const [type, otherType] = [typeOf(reference), typeOf(candidate)];
  const describe = () => {
    const [left, right] = typeof reference === "string" && typeof candidate === "string"
      ? showTexts(reference, candidate)
      : [show(reference), show(candidate)];
    const named = (text: string, name: string) =>
      type === otherType || text === name ? text : `${text} (${name})`;
    return { path: place.path, reference: named(left, type), candidate: named(right, otherType) };
  };
  const [text, otherText] = [textOf(reference), textOf(candidate)];
  if (text !== undefined && otherText !== undefined && tagOf(reference) === tagOf(candidate)) {
    const [mine, theirs] = [tally.portable(text), tally.portable(otherText)];
    return compareTexts([mine, isSameButMoved(mine, theirs) ? mine : theirs], place, tally, describe);
  }
  if (!NOT_DATA.includes(type)) tally.compared++;
  if (areEqual(reference, candidate)) return;
  const differ = () =>
    tally.differ(place.unit, describe, type === otherType || place.unit !== place.mask ? "type" : "nothing");
  if (type !== otherType) {
    if (tally.checksTypes) return differ();
    if ([reference, candidate].every((side) => NO_VALUE.test(show(side)))) return;
  }
  const [left, right] = [numberOf(reference), numberOf(candidate)];
  if (left === undefined || right === undefined) return differ();
  // A bigint equals a float only when that holds it exactly.
  if (left == right) return isRespelled(reference, candidate, tally) ? differ() : undefined;
  const isWhole = (value: number | bigint) => typeof value === "bigint" || Number.isInteger(value);
  if ([left, right].some((value) => typeof value === "bigint") && isWhole(left) && isWhole(right)) {
    return differ();
  }
  // The reference says how many digits count, so a narrower candidate must not lose any.
  const isFloat32 = /^float(16|32)$/.test(type);
  new Tolerance(place, tally, isFloat32).judge(Number(left), Number(right), describe);
}

/** For two equal numbers in a table's file. `250.10` may be a code, and `250.1` another. */
function isRespelled(reference: Scalar, candidate: Scalar, { checksTypes }: Tally): boolean {
  const spellings = [reference, candidate].flatMap((side) =>
    tagOf(side) === WRITTEN_FLOAT ? show(side, Infinity) : []
  );
  if (spellings.length === 2 && differOnlyInSignOfZero(spellings[0], spellings[1])) return false;
  return checksTypes ? spellings.length > 0 : spellings.some((spelling) => !SHORTEST_FLOAT.test(spelling));
}

/** The text of a string, a path or a few bytes, in which a field may be unstable or masked. */
function textOf(scalar: Scalar): string | undefined {
  if (typeof scalar === "string") return scalar;
  return Array.isArray(scalar) && /^(cleaned str|Path|bytes)$/.test(scalar[0]) ? scalar[1] : undefined;
}

function tagOf(scalar: Scalar): string | undefined {
  return Array.isArray(scalar) ? scalar[0] : undefined;
}

function areEqual(left: Scalar, right: Scalar): boolean {
  return left === right ||
    (Array.isArray(left) && Array.isArray(right) && left[0] === right[0] && left[1] === right[1]);
}

export function numberOf(scalar: Scalar): number | bigint | undefined {
  if (typeof scalar === "number") return scalar;
  if (typeof scalar === "boolean") return BigInt(scalar);
  if (!Array.isArray(scalar)) return undefined;
  const [type, text] = scalar;
  if (type === "int") return text.startsWith("-") ? -BigInt(text.slice(1)) : BigInt(text);
  return /^(written )?float(16|32)?$/.test(type) ? Number(text.replace("inf", "Infinity")) : undefined;
}

/** `<__main__.Fit object at 0x7f3a>` is the same text at another address, and once the class lives in a module. */
function isSameButMoved(reference: string, candidate: string): boolean {
  if (reference === candidate || !reference.includes("<")) return false;
  const bare = (text: string) =>
    (reference.includes("__main__.")
      ? text.replace(/(?<=<(?:class '|enum ')?)(?:(?:\w+|<locals>)\.)+/g, "")
      : text)
      .replace(/ at 0x[0-9a-f]{5,}>/gi, ">");
  return bare(reference) === bare(candidate);
}
