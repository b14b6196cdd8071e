// Environments of a date, which all of a user's notebooks share.
import { delimiter, join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { exists, IS_WINDOWS } from "../../support/paths.ts";
import { posixJoin } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import {
  bytesIn,
  environmentFolder,
  environmentNames,
  FINISHED,
  markInUse,
  release,
  remove,
  trim,
  withLock,
} from "./cache.ts";
import { type Indexes, recordOf, withLogins, withoutLogins, withoutPasswords } from "./indexes.ts";
import { fill, type Filled, makeEnvironment, type Needs } from "./install.ts";
import { Installer } from "./installer.ts";
import { type Interpreter, pythonOfEnvironment } from "./interpreter.ts";
import { minorAsOf, nearestPython, pythonOfVersion } from "./pythons.ts";
import { declaresVersions, loosened } from "./requirements.ts";
import { type Building, cachePath, CannotBuild, checkUv, runTool } from "./tools.ts";

/** All that it takes to build an environment again. A reference stores it. */
export interface Recipe extends Indexes {
  asOf: string;
  /** Such as `3.9`. */
  python: string;
  /** Every distribution, as `pip freeze` gives it. */
  pins: string[];
}

export interface Shared {
  interpreter: Interpreter;
  recipe: Recipe;
  indexes?: Indexes;
  /** What was guessed or left out. */
  notes: string[];
  leftOut: Filled["leftOut"];
  /** Its name in the cache, if this call built it. */
  built?: string;
}

interface Finished {
  recipe: Recipe;
  notes: string[];
  leftOut?: Filled["leftOut"];
  bytes: number;
  /** What `installedIn` gave when it was built. */
  installed?: string;
}

export interface Choices {
  /** By default, the version of that date, or the nearest one that is declared. */
  python?: string;
  /** An environment of the same date that is no longer needed, and to which only the further modules are added. */
  growing?: Shared;
}

/** `base` is the user's own Python, whose kernelspec still applies. Declared versions give way if they cannot be had. */
export async function environmentAsOf(
  needs: Needs & { asOf: string },
  base: Interpreter,
  building: Building,
  { python = nearestPython(minorAsOf(needs.asOf), needs.pythons), growing }: Choices = {},
): Promise<Shared> {
  const wanted = { ...needs, python };
  const name = `${needs.asOf}-${sha256(JSON.stringify(wanted)).slice(0, 12)}`;
  const old = growing?.recipe.python === python ? growing.built : undefined;
  try {
    return await shared(name, wanted, base, building, (path) => fill(path, needs, base.path, building), old);
  } catch (error) {
    if (!(error instanceof CannotBuild && needs.modules && declaresVersions(needs))) throw error;
    const loose = await environmentAsOf(loosened(needs), base, building, { growing });
    const note =
      `The declared versions cannot be had as of ${needs.asOf}, so that day's were taken. ${error.message}`;
    return { ...loose, notes: [note, ...loose.notes] };
  }
}

/** The environment that a reference was captured in, built again if the cache has lost it. `known` gives the logins. */
export function environmentFrom(
  recipe: Recipe,
  base: Pick<Interpreter, "env">,
  building: Building,
  known: () => Indexes,
): Promise<Shared> {
  const identity = ({ python, pins, indexes, sources }: Recipe) =>
    JSON.stringify([python, pins, indexes, sources]);
  const same = environmentNames().find((name) => {
    const other = finishedIn(environmentFolder(name))?.recipe;
    return other && identity(other) === identity(recipe);
  });
  const name = same ?? `${recipe.asOf}-${sha256(identity(recipe)).slice(0, 12)}`;
  return shared(name, recipe, base, building, async (path) => {
    const places = withLogins(recipe, known());
    const problem = await new Installer({ ...recipe, ...places, constraints: [] }, building).install(
      path,
      recipe.pins,
    );
    if (!problem) return { ...places, notes: [], leftOut: {} };
    throw new CannotBuild(
      `The reference's environment cannot be built again: ${problem}`,
      "Pass --python with an environment that runs the code.",
    );
  });
}

/** Removes an environment that this command built, and has no use for. */
export async function discard({ built }: Shared, building: Building): Promise<void> {
  if (built) await release(built, building);
}

async function shared(
  name: string,
  { asOf, python: version }: Pick<Recipe, "asOf" | "python">,
  base: Pick<Interpreter, "env">,
  building: Building,
  installInto: (python: string) => Promise<Filled>,
  old?: string,
): Promise<Shared> {
  const folder = environmentFolder(name);
  const build = async (): Promise<Finished> => {
    checkUv();
    remove(folder);
    if (old && old !== name) {
      await release(old, building, (from) => exists(from) && Deno.renameSync(from, folder));
    }
    const python = pythonOfEnvironment(folder) ??
      await makeEnvironment(folder, await pythonOfVersion(version, building), building);
    const { notes, leftOut, ...places } = await installInto(python);
    const { output } = await runTool(["uv", "pip", "freeze", "--python", python], building);
    const recipe = {
      asOf,
      python: version,
      pins: withoutPasswords(output).split(/\r?\n/),
      ...withoutLogins(places),
    };
    return { recipe, notes, leftOut, bytes: bytesIn(folder), installed: installedIn(folder) };
  };
  const { recipe, notes, leftOut = {}, isNew } = await withLock(name, building, async () => {
    markInUse(name);
    const found = finishedIn(folder);
    const finished = found ?? await build().catch((error) => {
      remove(folder);
      throw error;
    });
    // This also marks the time of its last use.
    writeAtomically(join(folder, FINISHED), JSON.stringify(finished));
    return { ...finished, isNew: !found };
  });
  if (isNew) await trim(building);
  const interpreter = {
    path: pythonOfEnvironment(folder) ?? "",
    why: `as of ${asOf}`,
    env: withoutInstalls(base),
  };
  return {
    interpreter,
    recipe: { ...recipe, asOf },
    indexes: recordOf(recipe),
    notes,
    leftOut,
    built: isNew ? name : undefined,
  };
}

/** Undefined too if some code has installed or removed a package since. */
function finishedIn(folder: string): Finished | undefined {
  const text = pythonOfEnvironment(folder) && textIfThere(join(folder, FINISHED));
  const finished: Finished | undefined = text ? JSON.parse(text) : undefined;
  return finished?.installed === installedIn(folder) ? finished : undefined;
}

function installedIn(folder: string): string {
  const libraries = IS_WINDOWS
    ? ["Lib"]
    : entriesOf(join(folder, "lib")).map(({ name }) => join("lib", name));
  const names = libraries.flatMap((name) => entriesOf(join(folder, name, "site-packages"))).map(({ name }) =>
    name
  );
  return sha256(names.filter((name) => /\.(dist|egg)-info$/.test(name)).sort().join());
}

/** A cell's own `!pip install` or `!uv pip install` must not change what other notebooks share. */
function withoutInstalls(base: Pick<Interpreter, "env">): Interpreter["env"] {
  const folders = IS_WINDOWS ? [] : ["uv", "pip", "pip3"].flatMap((name) => standIn(name) ?? []);
  return () => {
    const env = base.env?.();
    return {
      ...env,
      PIP_DRY_RUN: "1",
      PATH: [...folders, env?.PATH ?? Deno.env.get("PATH")].join(delimiter),
    };
  };
}

/** The folder of a script that does what `program` does, but installs and removes nothing. */
function standIn(program: string): string | undefined {
  const real = which(program);
  if (!real) return undefined;
  const folder = cachePath("stand-ins", sha256(real).slice(0, 12));
  const changes = ["install", "uninstall", "pip sync"].map((words) => `*" ${words} "*`).join(" | ");
  const script = `#!/bin/sh\ncase " $* " in ${changes}) exit 0 ;; esac\nexec ${posixJoin([real])} "$@"\n`;
  if (!exists(join(folder, program))) writeAtomically(join(folder, program), script);
  Deno.chmodSync(join(folder, program), 0o755);
  return folder;
}
