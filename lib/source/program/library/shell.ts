import { words } from "../../../support/text.ts";
import type { Role } from "./fact.ts";

const MAGICS: [Role, ReadonlySet<string>][] = [
  ["sets up", words("cd pushd popd env set_env run store alias dotenv")],
  ["alters disk", words("writefile file")],
  ["sets plot style", words("matplotlib config")],
];

const LOOKING_PROGRAMS = words(
  "ls ll lx dir cat head tail wc pwd echo which tree du df file grep sort date nvidia-smi",
);
const LOOKING_SUBCOMMANDS = words("--version list freeze show status");

/** The role of a magic that does more than show something, time code or bind names. */
export function roleOfMagic(name: string | undefined): Role | undefined {
  return MAGICS.find(([, names]) => names.has(name ?? ""))?.[0];
}

/** A shell command may change any file, unless it is known only to look and its output goes to no file. */
export function roleOfCommand(command: string): Role {
  const [program, subcommand] = command.split(/\s+/);
  const looks = LOOKING_PROGRAMS.has(program) || LOOKING_SUBCOMMANDS.has(subcommand);
  return looks && !/[>`]|\$\(|\s-o\b/.test(command) ? "looks" : "alters disk";
}
