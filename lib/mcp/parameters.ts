// A tool's arguments: one table gives the JSON Schema, the checks and the handler's types.
import type { Fields } from "../support/json_values.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";

export interface Parameter<Value = unknown> {
  schema: Fields;
  isRequired: boolean;
  isUnlisted?: boolean;
  /** What a value must be: `true or false`. */
  need: string;
  /** Undefined for a value that will not do. */
  read(given: unknown): Value | undefined;
}

export type Parameters = Record<string, Parameter>;

export type ArgumentsOf<Table extends Parameters> = {
  [Name in keyof Table]: Table[Name] extends Parameter<infer Value>
    ? Table[Name] extends { mayBeAbsent: true } ? Value | undefined : Value
    : never;
};

/** The tools that nbproof replaces disagree on these, so each answers for the other. */
const SYNONYMS = new Map([
  ["index", "cell_index"],
  ["cell_index", "index"],
  ["notebook", "notebook_path"],
  ["notebook_path", "notebook"],
]);

export function parameter<Value>(
  schema: Fields,
  need: string,
  read: Parameter<Value>["read"],
): Parameter<Value> {
  return { schema, isRequired: true, need, read };
}

export function text(description?: string): Parameter<string> {
  return parameter(
    { type: "string", description },
    "a string",
    (given) => typeof given === "string" ? given : undefined,
  );
}

export function integer(least: number, description?: string): Parameter<number> {
  return parameter({ type: "integer", description }, `a whole number, ${least} or more`, (given) => {
    const value = unquoted(given) as number;
    return Number.isInteger(value) && value >= least ? value : undefined;
  });
}

export function amount(description?: string): Parameter<number> {
  return parameter({ type: "number", description }, "a number, 0 or more", (given) => {
    const value = unquoted(given) as number;
    return Number.isFinite(value) && value >= 0 ? value : undefined;
  });
}

export function boolean(description?: string): Parameter<boolean> {
  return parameter(
    { type: "boolean", description },
    "true or false",
    (given) => [true, false].find((value) => value === unquoted(given)),
  );
}

export function choice<const Value extends string>(
  values: readonly Value[],
  description?: string,
): Parameter<Value> {
  return parameter(
    { type: "string", enum: values, description },
    `one of ${values.join(", ")}`,
    (given) => values.find((value) => value === given),
  );
}

export function optional<Value>(required: Parameter<Value>): Parameter<Value> & { mayBeAbsent: true } {
  return { ...required, isRequired: false, mayBeAbsent: true };
}

export function withDefault<Value>(value: Value, required: Parameter<Value>): Parameter<Value> {
  return { ...required, isRequired: false, schema: { ...required.schema, default: value } };
}

export function unlisted(listed: Parameter): Parameter {
  return { ...listed, isUnlisted: true };
}

export function schemaOf(table: Parameters): { type: "object" } {
  const required = Object.keys(table).filter((name) => table[name].isRequired);
  const listed = Object.entries(table).filter(([, { isUnlisted }]) => !isUnlisted);
  const properties = Object.fromEntries(listed.map(([name, { schema }]) => [name, schema]));
  // Through JSON, which drops what is undefined.
  return JSON.parse(
    JSON.stringify({ type: "object", properties, required: required.length ? required : undefined }),
  );
}

/** Null counts as absent. An argument that the tool does not have is an error, or a typo would pass unnoticed. */
export function readArguments(tool: string, table: Parameters, given: Fields): Fields {
  const refusal = (cause: string) =>
    new UserError(cause, `${tool} takes ${Object.keys(table).join(", ") || "no arguments"}.`);
  const values = new Map<string, unknown>();
  for (const [spelling, value] of Object.entries(given).filter(([, value]) => value !== null)) {
    const name = [spelling, SYNONYMS.get(spelling)].find((name) => name && Object.hasOwn(table, name));
    if (!name) throw refusal(`There is no argument "${shorten(spelling, 60)}".`);
    if (values.has(name)) throw refusal(`${name} is given twice.`);
    values.set(name, table[name].read(value));
    if (values.get(name) === undefined) {
      throw refusal(`${name} must be ${table[name].need}, not ${shorten(JSON.stringify(value), 60)}.`);
    }
  }
  return Object.fromEntries(
    Object.entries(table).flatMap(([name, { schema, isRequired }]) => {
      const value = values.get(name) ?? schema.default;
      if (value === undefined && isRequired) throw refusal(`${name} is missing.`);
      return value === undefined ? [] : [[name, value]];
    }),
  );
}

/** Models often send `"3"` for 3 and `"true"` for true. */
export function unquoted(given: unknown): unknown {
  try {
    return typeof given === "string" ? JSON.parse(given) : given;
  } catch {
    return given;
  }
}
