// A command's flags as a tool's arguments, and back.
import * as z from "zod";
import { type Flag, type FlagTable, spelled } from "../lock/options/flag.ts";
import { type Fields, isFields } from "../support/json_values.ts";
import { type Shape, unquoted } from "./arguments.ts";

/** The names that notebook-to-pipeline's tools gave these. */
const ARGUMENT_NAMES = new Map([["figures", "compare_figures"], ["verify", "verify_json"]]);

const SCHEMAS: Record<Flag["kind"], z.ZodType> = {
  switch: z.boolean(),
  negated: z.boolean().meta({ default: true }),
  text: z.string().min(1),
  path: z.string().min(1),
  number: z.number().min(0),
  count: z.int().min(1),
  list: wordsFrom((text) => text.split(",").map((item) => item.trim())),
  repeated: wordsFrom((text) => [text]),
};

/** Every agent reads the tool list, so help is given only where a name and a type do not say enough. */
const EXPLAINED = ["pipeline", "cmd", "strict", "challenge", "params", "predict"];

export function shapeOf(flags: FlagTable): Shape {
  return Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [argumentName(name), schemaOf(name, flag).optional()]),
  );
}

export function optionsOf(flags: FlagTable, args: Fields): Fields {
  const options = Object.keys(flags).map((name) => [name, args[argumentName(name)]]);
  return Object.fromEntries(options.filter(([, value]) => value !== undefined));
}

export function argumentName(flag: string): string {
  return ARGUMENT_NAMES.get(flag) ?? spelled(flag, "_");
}

function schemaOf(name: string, { kind, choices, help, placeholder }: Flag): z.ZodType {
  if (placeholder?.includes("=")) {
    const listed = { type: "object", items: undefined, description: `{${placeholder.replace("=", ": ")}}` };
    return z.preprocess(pairsOf, SCHEMAS[kind]).meta(listed);
  }
  const schema = choices ? z.enum(choices) : SCHEMAS[kind];
  if (placeholder === "SECONDS") return schema.describe("seconds");
  return EXPLAINED.includes(name) ? schema.describe(help) : schema;
}

/** A list, which may also be given as the command line would have it. */
function wordsFrom(split: (text: string) => string[]): z.ZodType {
  const read = (given: unknown) =>
    typeof given === "string" && !Array.isArray(unquoted(given)) ? split(given) : unquoted(given);
  return z.preprocess(read, z.array(z.string()));
}

/** `{a: 1}` as `["a=1"]`. */
function pairsOf(given: unknown): unknown {
  const pairs = unquoted(given);
  if (!isFields(pairs)) return given;
  return Object.entries(pairs).map(([name, value]) =>
    `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`
  );
}
