// Which packages to install for the imports that nothing declared has met. A wrong guess runs a stranger's code.
import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { textIfThere } from "../../support/file_system.ts";
import { listed } from "../../support/text.ts";
import { knownDistribution } from "./distributions.ts";
import { type Indexes, withoutPasswords } from "./indexes.ts";
import { Installer } from "./installer.ts";
import { canonicalName, distributionsOf, notFromIndex } from "./packages.ts";
import { type Declared, nameOf } from "./requirements.ts";
import { type Building, cachePath } from "./tools.ts";

export interface Missing {
  modules: string[];
  /** The declared requirements that could not be installed. */
  failed: string[];
  /** Where the user's own Python looks for modules. */
  usersPath: string[];
}

export interface Guesses {
  names: string[];
  /** Why a module got none. */
  notes: string[];
}

/** By our short list, else as the user has it installed, else by pipreqs' long list, else by the module's own name. */
export async function guessesFor(
  { modules, failed, usersPath }: Missing,
  declared: Declared,
  python: string,
  building: Building,
): Promise<Guesses> {
  const { members = [], unread = [], channels = [], constraints } = declared;
  const isMember = (name: string) => members.includes(canonicalName(name));
  const foreign = modules.filter((module) => !isMember(module));
  const unknown = foreign.filter((module) => !knownDistribution(module));
  // What the user has from a repository, a folder or a private channel is not what the index has under that name.
  const elsewhere = notFromIndex(unknown, usersPath);
  const own = distributionsOf(unknown, usersPath);
  const open = unknown.filter((module) => !elsewhere.includes(module) && !own.has(module));
  // A private channel may have any of the open ones, also as a dependency that no file names.
  const withheld = channels.length ? [...modules.filter(isMember), ...open] : [];
  const toGuess = channels.length ? [] : open;
  const table = toGuess.length ? await pipreqsTable(python, declared, building) : undefined;
  // A module that a failed requirement would have brought may have a stranger's namesake on the index.
  const mayUseOwnName = (name: string) =>
    (!failed.length && !unread.length) || constraints.some((line) => nameOf(line) === name);
  const names = [
    ...foreign.flatMap((module) => knownDistribution(module) ?? own.get(module) ?? []),
    ...toGuess.flatMap((module) => table?.get(module) ?? [canonicalName(module)].filter(mayUseOwnName)),
  ];
  const notes = [
    unread.length > 0 && `${listed(unread)} cannot be read, so no package was guessed from a module's name.`,
    ...elsewhere.map((module) =>
      `Your own ${module} is from no index, so it was not looked up on one. Declare its URL, or pass --python.`
    ),
    withheld.length > 0 &&
    `${listed(withheld)} may come from the conda channel ${
        listed(channels)
      }, so no index was asked for that. ` +
      "Pass --python with the conda environment, or list what is public in requirements.txt.",
  ];
  return {
    names: unique(names).filter((name) => !failed.map(nameOf).includes(name) && !isMember(name)),
    notes: notes.filter((note) => note !== false).map(withoutPasswords),
  };
}

/** The pipreqs project keeps a table of over a thousand modules. Only that file of its wheel is read. */
async function pipreqsTable(
  python: string,
  { indexes }: Indexes,
  building: Building,
): Promise<Map<string, string>> {
  const folder = cachePath("pipreqs");
  const read = () => textIfThere(join(folder, "pipreqs", "mapping")) ?? "";
  const options = ["--target", folder, "--no-deps", "--only-binary", ":all:", "--python-version", "3.12"];
  if (!read()) {
    await new Installer({ indexes, constraints: [] }, building).install(python, ["pipreqs==0.5.0"], options);
  }
  return new Map(
    [...read().matchAll(/^(\w+):(\S+)/gm)].map(([, module, name]) => [module, canonicalName(name)]),
  );
}
