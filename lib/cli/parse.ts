import { Command, CommanderError, InvalidArgumentError, Option } from "commander";
import { type Flag, spelled, unmetNeed } from "../lock/options/flag.ts";
import { UserError } from "../support/errors.ts";
import { VERSION } from "../support/version.ts";
import type { CliCommand } from "./command.ts";

export type Parsed =
  | { help: string }
  | { command: CliCommand; args: string[]; options: Record<string, unknown> };

/** Turns arguments into a command to run, or text to show. The only file that knows the parsing library. */
export function parseArguments(
  commands: readonly CliCommand[],
  namesByTask: Readonly<Record<string, readonly string[]>>,
  argv: string[],
): Parsed {
  let parsed: Parsed | undefined;
  let help = "";
  const collect = (text: string) => void (help += text);
  const program = new Command("nbproof")
    .description(
      "Lock a notebook's outputs, turn it into a package, and prove that the results did not change.",
    )
    .version(VERSION)
    .exitOverride()
    .configureHelp({
      subcommandTerm: (verb) => verb.options.length ? `${verb.name()} [options]` : verb.name(),
    })
    .configureOutput({ writeOut: collect, writeErr: collect, outputError: () => {} })
    .addHelpText("after", "\nStart with:\n  nbproof pipeline analysis.ipynb --lean");
  const listed = Object.entries(namesByTask).flatMap(([task, names]) =>
    names.flatMap((name) => commands.filter((one) => one.name === name).map((command) => ({ task, command })))
  );
  for (const { task, command } of listed) {
    const verb = program.command(command.name).description(command.summary).helpGroup(`${task}:`);
    if (command.arguments) verb.arguments(command.arguments);
    for (const [name, flag] of Object.entries(command.flags)) verb.addOption(optionFor(name, flag));
    verb.option("--json", "print one JSON object");
    verb.addHelpText("after", `\nExample:\n  ${command.example}`).action(() => {
      // Only what was typed, so that nbproof.toml can fill in the rest.
      const typed = Object.entries(verb.opts()).filter(([name]) => verb.getOptionValueSource(name) === "cli");
      parsed = { command, args: verb.args, options: Object.fromEntries(typed) };
    });
  }
  program.commandsGroup("Learn more:").helpCommand("help [command]", "show a command's flags and an example");
  try {
    program.parse(argv, { from: "user" });
  } catch (error) {
    if (!(error instanceof CommanderError)) throw error;
    if (help) return { help };
    const verb = commands.some((command) => command.name === argv[0]) ? `${argv[0]} ` : "";
    throw new UserError(error.message.replace(/^error: /, ""), `See \`nbproof ${verb}--help\`.`);
  }
  return parsed ?? { help };
}

function optionFor(name: string, flag: Flag): Option {
  const long = `--${flag.kind === "negated" ? "no-" : ""}${spelled(name, "-")}`;
  const names = flag.short ? `-${flag.short}, ${long}` : long;
  if (flag.kind === "switch" || flag.kind === "negated") return new Option(names, flag.help);
  const placeholder = flag.choices?.join("|") ?? flag.placeholder ?? "VALUE";
  return new Option(`${names} <${placeholder}>`, flag.help).argParser((text: string, earlier: unknown) => {
    const value = valueOf(flag, text, (earlier ?? []) as string[]);
    const need = unmetNeed(flag, value);
    if (need) throw new InvalidArgumentError(`It must be ${need}.`);
    return value;
  });
}

function valueOf(flag: Flag, text: string, earlier: string[]): unknown {
  if (flag.kind === "number" || flag.kind === "count") return text.trim() === "" ? NaN : Number(text);
  if (flag.kind === "list") {
    return [
      ...earlier,
      ...text.split(",").map((item) => item.trim()).filter(Boolean),
    ];
  }
  return flag.kind === "repeated" ? [...earlier, text] : text;
}
