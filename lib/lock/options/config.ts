import { dirname, join, resolve } from "node:path";
import { parse } from "smol-toml";
import { type Exception, maskPattern } from "../compare/exceptions.ts";
import { readText } from "../../support/encoding.ts";
import { messageOf, UserError } from "../../support/errors.ts";
import { statOf, typedPath, upwards } from "../../support/paths.ts";
import { ANALYZE_FLAGS } from "./analyze_flags.ts";
import { type Flag, type FlagTable, spelled, unmetNeed } from "./flag.ts";
import * as prove from "./prove_flags.ts";

type Table = Record<string, unknown>;

const FLAGS_BY_COMMAND: Record<string, FlagTable> = {
  pipeline: prove.PIPELINE_FLAGS,
  analyze: ANALYZE_FLAGS,
  capture: prove.CAPTURE_FLAGS,
  verify: prove.VERIFY_FLAGS,
  scaffold: prove.SCAFFOLD_FLAGS,
  report: prove.REPORT_FLAGS,
  check: prove.CHECK_FLAGS,
  upgrade: prove.UPGRADE_FLAGS,
  sync: prove.SYNC_FLAGS,
  accept: prove.ACCEPT_FLAGS,
};

/** These spend money or overwrite work, so a file that came with a clone must not give them. */
const ONLY_TYPED = ["yes", "force", "update"];

const [NUMBER, SWITCH]: Flag[] = [{ kind: "number", help: "" }, { kind: "switch", help: "" }];
const EXCEPTION_KEYS: FlagTable = {
  rtol: NUMBER,
  atol: NUMBER,
  pixels: NUMBER,
  ignore: SWITCH,
  optional: SWITCH,
  digest: SWITCH,
  mask: { kind: "repeated", help: "" },
};

export interface Config {
  /** The files that were read, the one that yields first. */
  files: string[];
  exceptions: Exception[];
  /** The owner's leave to commit values that come from private data. */
  commitsData: boolean;
  /** `options`, with what was not given taken from these files. `flags` says which command asks. */
  withDefaults<Options extends object>(options: Options, flags: FlagTable): Options;
}

/** `options`, with what was not given taken from the nearest `nbproof.toml`. */
export function withDefaults<Options extends object>(
  options: Options,
  flags: FlagTable,
  ...near: string[]
): Options {
  return readConfig(...near).withDefaults(options, flags);
}

/** Reads the `nbproof.toml` at or above each path. That of an earlier path wins. */
export function readConfig(...near: string[]): Config {
  const nearest = near.flatMap((path) =>
    [...upwards(path)].map((folder) => join(folder, "nbproof.toml")).find((file) => statOf(file)?.isFile) ??
      []
  );
  const files = [...new Set(nearest)].reverse();
  const read = files.map(readFile);
  return {
    files,
    exceptions: read.flatMap((file) => file.exceptions),
    commitsData: read.findLast((file) => file.commitsData !== undefined)?.commitsData ?? false,
    withDefaults(options, flags) {
      const given = Object.entries(options).filter(([, value]) => value !== undefined);
      return Object.assign({}, ...read.map((file) => file.defaults.get(flags)), Object.fromEntries(given));
    },
  };
}

function readFile(
  path: string,
): { exceptions: Exception[]; commitsData?: boolean; defaults: Map<FlagTable, Table> } {
  const refuse = (problem: string, nextStep = "Mend or remove that line.") =>
    new UserError(`${typedPath(path)}: ${problem}`, nextStep);

  function tableAt(where: string, value: unknown): Table {
    if (typeof value === "object" && value && !Array.isArray(value)) return value as Table;
    throw refuse(`${where} must be a table.`);
  }

  function checked(where: string, table: Table, flags: FlagTable): Table {
    return Object.fromEntries(
      Object.entries(table).map(([key, value]) => {
        const name = nameOf(key, flags);
        if (!name) {
          const known = Object.keys(flags).map((name) => spelled(name, "_"));
          throw refuse(`unknown key \`${key}\`${where}.`, `The keys there are ${known.join(", ")}.`);
        }
        if (ONLY_TYPED.includes(name)) throw refuse(`\`${key}\` can only be given on the command line.`);
        const need = unmetNeed(flags[name], value);
        if (need) throw refuse(`\`${key}\`${where} must be ${need}.`);
        const isPath = flags[name].kind === "path" || (name === "python" && /[\\/]/.test(value as string));
        return [name, isPath ? resolve(dirname(path), value as string) : value];
      }),
    );
  }

  let content: Table;
  try {
    content = parse(readText(path));
  } catch (error) {
    throw refuse(messageOf(error).trimEnd());
  }
  const { outputs = {}, ...rest } = content;
  const exceptions = Object.entries(tableAt("`outputs`", outputs)).map(([glob, table]) => {
    const where = `[outputs.${JSON.stringify(glob)}]`;
    const { mask, ...rest } = tableAt(where, table);
    const keys = mask === undefined ? rest : { ...rest, mask: [mask].flat() };
    const exception: Exception = { glob, ...checked(` in ${where}`, keys, EXCEPTION_KEYS) };
    try {
      exception.mask?.forEach(maskPattern);
    } catch (error) {
      throw refuse(
        `\`mask\` in ${where}: ${messageOf(error)}.`,
        "Write a JavaScript regular expression, in single quotes.",
      );
    }
    return exception;
  });
  const shared = Object.entries(rest).filter(([key, value]) =>
    !(Object.hasOwn(FLAGS_BY_COMMAND, key) && typeof value === "object")
  );
  const everyKey = Object.assign({ commitData: SWITCH }, ...Object.values(FLAGS_BY_COMMAND));
  const { commitData } = checked("", Object.fromEntries(shared), everyKey);
  const defaults = new Map(
    Object.entries(FLAGS_BY_COMMAND).map(([command, flags]) => {
      const own = typeof rest[command] === "object" ? rest[command] as Table : {};
      // For verify alone, the timeout is that of the whole run and not of a cell.
      const applies = ([key]: [string, unknown]) =>
        nameOf(key, flags) && !(command === "verify" && key === "timeout");
      const inherited = checked("", Object.fromEntries(shared.filter(applies)), flags);
      return [flags, { ...inherited, ...checked(` in [${command}]`, own, flags) }];
    }),
  );
  return { exceptions, commitsData: commitData as boolean | undefined, defaults };
}

function nameOf(key: string, flags: FlagTable): string | undefined {
  return Object.keys(flags).find((name) => spelled(name, "_") === key.replaceAll("-", "_"));
}
