// Environments of a date, which all of a user's notebooks share.
import { join } from "node:path";
import { writeAtomically } from "../../support/atomic_write.ts";
import { UserError } from "../../support/errors.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { identify, isRunning } from "../../support/processes.ts";
import { which } from "../../support/which.ts";
import { fill, makeEnvironment, type Needs } from "./install.ts";
import { Installer } from "./installer.ts";
import { type Interpreter, pythonOfEnvironment } from "./interpreter.ts";
import { minorAsOf, pythonOfVersion } from "./pythons.ts";
import { type Building, cachePath, CannotBuild, runTool, withoutPasswords } from "./tools.ts";

/** All that it takes to build an environment again. A reference stores it. */
export interface Recipe {
  asOf: string;
  /** Such as `3.9`. */
  python: string;
  /** Every distribution, as `pip freeze` gives it. */
  pins: string[];
  indexes: string[];
}

export interface Shared {
  interpreter: Interpreter;
  recipe: Recipe;
  /** What was guessed or left out. */
  notes: string[];
}

/** Written last, so a folder without it was not finished. */
const FINISHED = "nbproof.json";

export function today(): string {
  return new Date().toISOString().slice(0, 10);
}

/** `base` is the user's own Python, whose kernelspec still applies. */
export function environmentAsOf(
  needs: Needs & { asOf: string },
  base: Interpreter,
  building: Building,
  python = `3.${minorAsOf(needs.asOf)}`,
): Promise<Shared> {
  return shared({ ...needs, python }, base, building, (path) => fill(path, needs, base.path, building));
}

/** The environment that a reference was captured in, built again if the cache has lost it. */
export function environmentFrom(
  recipe: Recipe,
  base: Pick<Interpreter, "env">,
  building: Building,
): Promise<Shared> {
  const same = entriesOf(cachePath("environments")).find(({ name }) => {
    const other = finishedIn(cachePath("environments", name))?.recipe;
    return other?.python === recipe.python && other.pins.join() === recipe.pins.join();
  });
  return shared(recipe, base, building, async (path) => {
    const problem = await new Installer({ ...recipe, constraints: [] }, building).install(path, recipe.pins);
    if (!problem) return [];
    throw new CannotBuild(
      `The reference's environment cannot be built again: ${problem}`,
      "Pass --python with an environment that runs the code.",
    );
  }, same?.name);
}

async function shared(
  wanted: Omit<Recipe, "pins">,
  base: Pick<Interpreter, "env">,
  building: Building,
  installInto: (python: string) => Promise<string[]>,
  name = `${wanted.asOf}-${sha256(JSON.stringify(wanted)).slice(0, 12)}`,
): Promise<Shared> {
  const folder = cachePath("environments", name);
  markInUse(name);
  const { asOf, python: version } = wanted;
  const built = finishedIn(folder) ?? await oneAtATime(building, async () => {
    const meanwhile = finishedIn(folder);
    if (meanwhile) return meanwhile;
    checkUv();
    await Deno.remove(folder, { recursive: true }).catch(() => {});
    const python = await makeEnvironment(folder, await pythonOfVersion(version, building), building);
    const notes = await installInto(python);
    const { output } = await runTool(["uv", "pip", "freeze", "--python", python], building);
    const pins = withoutPasswords(output).split(/\r?\n/);
    const recipe = { asOf, python: version, pins, indexes: wanted.indexes.map(withoutPasswords) };
    writeAtomically(join(folder, FINISHED), JSON.stringify({ recipe, notes }));
    return { python, recipe, notes };
  });
  // A cell's own `!pip install` must not change what other notebooks share.
  const env = () => ({ ...base.env?.(), PIP_DRY_RUN: "1" });
  const interpreter = { path: built.python, why: `as of ${asOf}`, env };
  return { interpreter, recipe: { ...built.recipe, asOf }, notes: built.notes };
}

export function checkUv(): void {
  if (!which("uv")) {
    throw new UserError(
      "An environment of a date takes uv, which is not on the PATH.",
      "Install it with `pip install uv`.",
    );
  }
}

function finishedIn(folder: string): { python: string; recipe: Recipe; notes: string[] } | undefined {
  const [python, text] = [pythonOfEnvironment(folder), textIfThere(join(folder, FINISHED))];
  return python && text ? { python, ...JSON.parse(text) } : undefined;
}

async function oneAtATime<Value>({ signal }: Building, body: () => Promise<Value>): Promise<Value> {
  const lock = Deno.openSync(cachePath("building.lock"), { create: true, write: true });
  try {
    await lock.lock(true);
    signal?.throwIfAborted();
    return await body();
  } finally {
    lock.close();
  }
}

function markInUse(name: string): void {
  writeAtomically(cachePath("users", `${name}.${Deno.pid}`), JSON.stringify(identify(Deno.pid)));
}

/** Removes the environments that no other running nbproof has used, and the Pythons once none is left. Gives their number. */
export function removeSharedEnvironments(): number {
  const remove = (...names: string[]) => Deno.removeSync(cachePath(...names), { recursive: true });
  const inUse = new Set<string>();
  for (const { name } of entriesOf(cachePath("users"))) {
    const user = JSON.parse(textIfThere(cachePath("users", name)) || "{}");
    if (user.pid !== Deno.pid && isRunning(user)) inUse.add(name.split(".")[0]);
    else remove("users", name);
  }
  const idle = entriesOf(cachePath("environments")).filter(({ name }) => !inUse.has(name));
  for (const { name } of idle) remove("environments", name);
  for (const { name } of inUse.size ? [] : entriesOf(cachePath("pythons"))) remove("pythons", name);
  return idle.length;
}
