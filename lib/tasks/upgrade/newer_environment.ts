import type { Interpreter } from "../../running/environment/interpreter.ts";
import { nameOf } from "../../running/environment/requirements.ts";
import { today } from "../../running/environment/releases.ts";
import { environmentAsOf, type Recipe } from "../../running/environment/shared.ts";
import { CannotBuild } from "../../running/environment/tools.ts";
import type { Context } from "../../lock/options/context.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { UserError } from "../../support/errors.ts";
import { listed } from "../../support/text.ts";
import { NeedsOfLock } from "./needs_of_lock.ts";

/** The Python that an upgrade tries. */
export interface Target {
  interpreter: Interpreter;
  recipe?: Recipe;
  notes?: string[];
}

/** With `to`, Python and the other libraries stay as locked if they can. Without, all are the latest. */
export async function newerEnvironment(
  reference: Reference,
  to: string[],
  base: Interpreter,
  context: Context,
): Promise<Target> {
  const unnamed = to.find((line) => !nameOf(line));
  if (unnamed !== undefined) {
    throw new UserError(`--to ${unnamed} names no library.`, 'Write it as --to "pandas==3.*".');
  }
  const locked = new NeedsOfLock(reference, base.path);
  const build = (versionOf: Parameters<NeedsOfLock["with"]>[0], python?: string) =>
    environmentAsOf({ ...locked.with(versionOf, to), asOf: today() }, base, context, { python });
  if (!to.length) return await build(() => "");
  const unlessUnmet = (error: unknown) => {
    if (!(error instanceof CannotBuild)) throw error;
    return undefined;
  };
  const { python } = locked.versions;
  return await build((version) => `==${version}`, python).catch(unlessUnmet) ??
    await build((version, _, isDirect) => isDirect ? `==${version}` : "", python).catch(unlessUnmet) ??
    {
      ...await build(() => ""),
      notes: [`${listed(to)} cannot be had beside the locked versions, so the rest is the latest too.`],
    };
}
