import type { Result } from "../lock/options/context.ts";
import { withoutBase64 } from "../source/notebook/base64.ts";
import { fieldsOf, isFields, listOf } from "../support/json_values.ts";
import { shorten, withoutColour } from "../support/text.ts";
import { LONGEST_REPLY } from "./paging.ts";
import { type AsText, asText } from "../support/prose.ts";

/** Tried in turn: the most items of a list, and the most characters of a string. */
const BOUNDS = [
  [Infinity, 4000],
  [100, 1000],
  [50, 600],
  [25, 400],
  [12, 400],
  [6, 300],
  [3, 300],
  [1, 200],
  [0, 200],
];

/** The keys that hold nbproof's own words, as against the user's code and values. */
const PROSE = /^(message|label|hint|why|notes?|causes|next_steps|(\w+_)?reason)$/;

/** A command's result as JSON that fits a reply. Where lists must be cut, what failed stays, and `whereAllIs` is added. */
export function compactJson(
  given: Result,
  whereAllIs: string,
  { isBrief = false, reword = (prose: string) => prose } = {},
): string {
  const whole = JSON.stringify(
    asText(given, 0),
    (key, value) => PROSE.test(key) ? reworded(value, reword) : value,
  );
  const { next_steps, ...result }: AsText<Result> = JSON.parse(whole, isBrief ? brief : undefined);
  if (isBrief) next_steps.push("Details are left out; full=true gives them.");
  let json = "";
  for (const [mostItems, mostCharacters] of BOUNDS) {
    const cut = new Set<string>();
    const bounded = JSON.parse(JSON.stringify(result, (key, value) => {
      if (typeof value === "string") return shorten(withoutBase64(withoutColour(value)), mostCharacters);
      // The hashes by which a report knows that a verify is out of date.
      if (key === "verified" && fieldsOf(value).files) return undefined;
      if (isFields(value) && value.passed === true) return passedOutput(value);
      if (!Array.isArray(value) || value.length <= mostItems) return value;
      cut.add(key);
      return value.toSorted((a, b) => rank(a) - rank(b)).slice(0, mostItems);
    }));
    const note = cut.size
      ? [`Lists are cut to ${mostItems} items (${shorten([...cut].join(", "), 200)}). ${whereAllIs}`]
      : [];
    json = JSON.stringify({
      ...bounded,
      next_steps: [...next_steps.map((step) => shorten(step, 2000)), ...note],
    });
    if (json.length <= LONGEST_REPLY) break;
  }
  return json;
}

function reworded(prose: unknown, reword: (text: string) => string): unknown {
  return prose &&
    JSON.parse(JSON.stringify(prose), (_, text) => typeof text === "string" ? reword(text) : text);
}

/** Every key stays. What an agent can read from the code is emptied, and an identical output is only named. */
function brief(key: string, value: unknown): unknown {
  if (key === "edges" || key === "cells" && Array.isArray(value) && value.some(isFields)) return [];
  if (key === "why" && isFields(value)) return {};
  const { name, status, passed, left_out } = fieldsOf(value);
  return status === "identical" && passed && !listOf(left_out).length ? { name, passed } : value;
}

function passedOutput(
  { name, kind, status, passed, detail, differences, left_out }: Record<string, unknown>,
) {
  return {
    name,
    kind,
    status,
    passed,
    detail,
    differences,
    left_out: listOf(left_out).length ? left_out : undefined,
  };
}

function rank(item: unknown): number {
  const { passed, stable } = fieldsOf(item);
  return passed === false || stable === false ? 0 : passed === null ? 1 : 2;
}
