/** One option of a command. The command line, MCP tools and `nbproof.toml` all derive theirs from it. */
export interface Flag {
  /**
   * `switch` is off unless given and `negated` on unless `--no-<name>` is. `number` is at least 0, `count` a
   * whole number of at least 1. `list` is separated by commas and `repeated` is not; both may be given again.
   */
  kind: "switch" | "negated" | "text" | "path" | "number" | "count" | "list" | "repeated";
  help: string;
  /** Stands for the value in help: `DIR`. */
  placeholder?: string;
  short?: string;
  choices?: readonly string[];
}

export type FlagTable = Readonly<Record<string, Flag>>;

/** A flag for each option, under the option's camelCase name. */
export type Flags<Options> = { readonly [Name in keyof Options]-?: Flag };

/** `maxRounds` as `max-rounds` or `max_rounds`. */
export function spelled(name: string, joiner: "-" | "_"): string {
  return name.replace(/[A-Z]/g, (letter) => joiner + letter.toLowerCase());
}

/** What a flag's value must be, if `value` is not that. */
export function unmetNeed(flag: Flag, value: unknown): string | undefined {
  if (flag.choices) {
    return flag.choices.includes(value as string) ? undefined : `one of ${flag.choices.join(", ")}`;
  }
  switch (flag.kind) {
    case "switch":
    case "negated":
      return typeof value === "boolean" ? undefined : "true or false";
    case "number":
      return Number.isFinite(value) && (value as number) >= 0 ? undefined : "a number, 0 or more";
    case "count":
      return Number.isInteger(value) && (value as number) >= 1 ? undefined : "a whole number, 1 or more";
    case "list":
    case "repeated":
      return Array.isArray(value) && value.every((item) => typeof item === "string")
        ? undefined
        : "a list of strings";
    default:
      return typeof value === "string" && value !== "" ? undefined : "some text";
  }
}
