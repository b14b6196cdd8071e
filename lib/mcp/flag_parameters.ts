// A command's flags as a tool's arguments, and back.
import { type Flag, type FlagTable, spelled, unmetNeed } from "../options/flag.ts";
import { type Fields, isFields } from "../support/json_values.ts";
import { optional, type Parameter, parameter, type Parameters, unquoted } from "./parameters.ts";

/** The names that notebook-to-pipeline's tools gave these. */
const ARGUMENT_NAMES = new Map([["figures", "compare_figures"], ["verify", "verify_json"]]);

const TYPES = {
  switch: "boolean",
  negated: "boolean",
  text: "string",
  path: "string",
  number: "number",
  count: "integer",
  list: "array",
  repeated: "array",
} as const;

/** Every agent reads the tool list, so help is given only where a name and a type do not say enough. */
const EXPLAINED = [
  "out",
  "pipeline",
  "cmd",
  "reference",
  "timeout",
  "repeat",
  "params",
  "strict",
  "challenge",
  "engine",
];

export function parametersOf(flags: FlagTable): Parameters {
  return Object.fromEntries(
    Object.entries(flags).map(([name, flag]) => [argumentName(name), optional(parameterOf(name, flag))]),
  );
}

export function optionsOf(flags: FlagTable, args: Fields): Fields {
  const options = Object.keys(flags).map((name) => [name, args[argumentName(name)]]);
  return Object.fromEntries(options.filter(([, value]) => value !== undefined));
}

function argumentName(flag: string): string {
  return ARGUMENT_NAMES.get(flag) ?? spelled(flag, "_");
}

function parameterOf(name: string, flag: Flag): Parameter {
  const hasPairs = flag.placeholder?.includes("=");
  const type = TYPES[flag.kind];
  const schema = hasPairs ? { type: "object", description: `{${flag.placeholder!.replace("=", ": ")}}` } : {
    type,
    items: type === "array" ? { type: "string" } : undefined,
    enum: flag.choices,
    default: flag.kind === "negated" || undefined,
    description: EXPLAINED.includes(name) ? flag.help : undefined,
  };
  return parameter(schema, hasPairs ? "an object" : unmetNeed(flag, undefined)!, (given) => {
    const value = type === "string"
      ? given
      : type === "array"
      ? listOf(unquoted(given), flag)
      : unquoted(given);
    return unmetNeed(flag, value) ? undefined : value;
  });
}

/** As the command line would have it. */
function listOf(given: unknown, { kind, placeholder }: Flag): unknown {
  if (typeof given === "string") {
    return kind === "list" ? given.split(",").map((item) => item.trim()) : [given];
  }
  if (!isFields(given) || !placeholder?.includes("=")) return given;
  return Object.entries(given).map(([name, value]) =>
    `${name}=${typeof value === "string" ? value : JSON.stringify(value)}`
  );
}
