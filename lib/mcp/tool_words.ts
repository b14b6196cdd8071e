// A command's advice is written for a shell. This puts it in the words of the tools.
import { type FlagTable, spelled } from "../lock/options/flag.ts";
import type { Fields } from "../support/json_values.ts";
import { shellSplit } from "../support/text.ts";
import { argumentName } from "./flag_arguments.ts";

/** A command of the CLI, and the tool that stands for it. */
export interface CommandTool {
  command: string;
  name: string;
  /** The tool's name for the command's one positional argument. */
  argument?: string;
  flags: FlagTable;
}

/** A command, quoted or at the end; other quoted text, which is the user's; or a flag. */
const COMMAND_OR_FLAG =
  /`nbproof ([^`]+)`|(?<=: )nbproof (\w+ --.*)$|`[^`]*`|"[^"]*"|(?<![\w-])--[a-z][a-z-]*/g;

export function inToolWords(prose: string, tools: CommandTool[]): string {
  return prose.replace(COMMAND_OR_FLAG, (text, quoted?: string, unquoted?: string) => {
    const line = quoted ?? unquoted;
    if (line) return callOf(line, tools) ?? `\`nbproof ${line}\` (in the user's shell)`;
    if (text.startsWith("`--")) return `\`${inToolWords(text.slice(1, -1), tools)}\``;
    const name = tools.map(({ flags }) => flagNamed(text, flags)).find(Boolean);
    return name ? `${argumentName(name)}${text.startsWith("--no-") ? "=false" : ""}` : text;
  });
}

function flagNamed(word: string, flags: FlagTable): string | undefined {
  return Object.keys(flags).find((name) => {
    const { kind, short } = flags[name];
    return word === `--${kind === "negated" ? "no-" : ""}${spelled(name, "-")}` || word === `-${short}`;
  });
}

/** Undefined for a command line that no call can stand for. */
function callOf(line: string, tools: CommandTool[]): string | undefined {
  const [command, ...words] = shellSplit(line) ?? [];
  const tool = tools.find((one) => one.command === command);
  if (!tool) return undefined;
  const args: Fields = {};
  for (let word; (word = words.shift()) !== undefined;) {
    const name = flagNamed(word, tool.flags);
    if (!name) {
      if (word.startsWith("-") || !tool.argument || tool.argument in args) return undefined;
      args[tool.argument] = word;
      continue;
    }
    const [{ kind }, key] = [tool.flags[name], argumentName(name)];
    const value = kind === "switch" || kind === "negated" ? kind === "switch" : words.shift() ?? "";
    const isNumber = (kind === "number" || kind === "count") && Number.isFinite(Number(value));
    args[key] = kind === "repeated" ? [args[key] ?? [], value].flat() : isNumber ? Number(value) : value;
  }
  return `\`${tool.name}${Object.keys(args).length ? ` ${JSON.stringify(args)}` : ""}\``;
}
