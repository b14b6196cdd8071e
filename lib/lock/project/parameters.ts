import { parse as parseToml } from "smol-toml";
import type { Parameter } from "../../source/program/parameters.ts";
import type { ParameterValues } from "../../running/record/subject.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { readText } from "../../support/encoding.ts";
import { messageOf, UserError } from "../../support/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { anyParameter } from "./locked_function.ts";

const WORDS: Record<string, unknown> = { true: true, false: false, none: null, null: null };

const TYPES: Record<Parameter["type"], [need: string, fits: (value: unknown) => boolean]> = {
  int: ["a whole number", Number.isSafeInteger],
  float: ["a number", Number.isFinite],
  str: ["text", (value) => typeof value === "string"],
  bool: ["true or false", (value) => typeof value === "boolean"],
  list: ["a list, as JSON", Array.isArray],
  tuple: ["a list, as JSON", Array.isArray],
  dict: [
    "an object, as JSON",
    (value) => typeof value === "object" && value !== null && !Array.isArray(value),
  ],
  none: ["any value", () => true],
};

/** Undefined for a function that may take any. */
type Known = Parameter[] | undefined;

/** Reads `NAME=VALUE` texts by the type of each parameter. */
export function valuesFromFlags(assignments: string[], known: Known): ParameterValues {
  return Object.fromEntries(assignments.map((assignment) => {
    const [, name, text] = /^([^=]*)=(.*)$/s.exec(assignment) ?? [];
    if (!name) throw new UserError(`--param ${assignment} has no value.`, "Write it as --param NAME=VALUE.");
    const parameter = named(name, known);
    return checked(parameter, parameter.type === "str" ? text : fromText(text), text);
  }));
}

/** Reads a file with a table of values for each named set. */
export function setsFromFile(path: string, known: Known): Map<string, ParameterValues> {
  const refuse = (problem: string) =>
    new UserError(
      `${typedPath(path)}: ${problem}`,
      "Give a TOML or JSON file with a table of values for each set: [small] size = 10",
    );
  let sets: unknown;
  try {
    const text = readText(path);
    sets = /^\s*\{/.test(text) ? JSON.parse(text) : parseToml(text);
  } catch (error) {
    throw refuse(messageOf(error).split("\n")[0]);
  }
  const entries = Object.entries(sets as object);
  if (!entries.length) throw refuse("it holds no set.");
  return new Map(entries.map(([set, values]) => {
    // It becomes the name of a folder, on file systems that ignore letter case too.
    if (!/^\w[\w.-]{0,63}$/.test(set)) {
      throw refuse(`the name \`${set}\` must be letters, digits, _, . and -.`);
    }
    if (entries.some(([other]) => other !== set && other.toLowerCase() === set.toLowerCase())) {
      throw refuse(`\`${set}\` is there twice.`);
    }
    if (!TYPES.dict[1](values)) throw refuse(`\`${set}\` is no table.`);
    return [
      set,
      Object.fromEntries(Object.entries(values).map(([name, value]) => checked(named(name, known), value))),
    ];
  }));
}

/** A copy whose cells look each given parameter up, so that a value reaches Python as data and never as code. */
export function withParameters(notebook: Notebook, known: Parameter[], values: ParameterValues): Notebook {
  for (const name of Object.keys(values)) named(name, known);
  const given = known.filter(({ name }) => Object.hasOwn(values, name)).sort((a, b) => b.start - a.start);
  const cells = notebook.cells.map((cell) => ({
    ...cell,
    source: given.filter((parameter) => parameter.cell === cell.index).reduce(
      (source, { name, start, end }) =>
        `${source.slice(0, start)}__parameters__[${JSON.stringify(name)}]${source.slice(end)}`,
      cell.source,
    ),
  }));
  return { ...notebook, cells };
}

function named(name: string, known: Known): Parameter {
  if (!known) return anyParameter(name);
  const found = known.find((parameter) => parameter.name === name);
  if (found) return found;
  throw new UserError(
    `There is no parameter \`${name}\`.`,
    known.length
      ? `The parameters are ${known.map(({ name }) => name).join(", ")}.`
      : "In a notebook, tag the cell that gives it a literal value `parameters`.",
  );
}

function fromText(text: string): unknown {
  if (Object.hasOwn(WORDS, text.toLowerCase())) return WORDS[text.toLowerCase()];
  if (/^[-+]?[\d_]*\.?\d[\d_]*\.?(e[-+]?\d+)?$/i.test(text)) return Number(text.replaceAll("_", ""));
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}

function checked(
  { name, type, default: usual }: Parameter,
  value: unknown,
  text = "",
): [string, ParameterValues[string]] {
  const [need, fits] = TYPES[type];
  const isWrittenAsFloat = typeof value === "number" && /[.e]/i.test(text);
  if (!fits(value) || (type === "int" && isWrittenAsFloat)) {
    throw new UserError(
      `The parameter \`${name}\` must be ${need}.`,
      `Give a value like the default, of type ${type}${type === "str" ? "" : `: ${JSON.stringify(usual)}`}.`,
    );
  }
  return [name, [isWrittenAsFloat ? "float" : type, value]];
}
