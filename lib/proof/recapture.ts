import type { Context } from "../options/context.ts";
import type { CaptureOptions } from "../options/prove_flags.ts";
import type { Exception } from "../compare/exceptions.ts";
import { openReference, type Reference, setFolder } from "../lock/reference.ts";
import { withScratch } from "../support/file_system.ts";
import { interpreterFor } from "./candidate.ts";
import { Capture, captureSets } from "./capture.ts";
import { planNotebook } from "./notebook_plan.ts";

/** Captures a reference's notebook again, in the way that it was captured. False if it did not run. */
export function recapture(
  reference: Reference,
  given: CaptureOptions,
  exceptions: Exception[],
  context: Context,
): Promise<boolean> {
  const {
    folder,
    conditions: { cwd, seed, parameters },
    capture: { environment, repeat, artifacts, allGlobals, expectSavedErrors },
  } = reference;
  const options = { ...given, cwd, seed, artifacts, allGlobals, expectSavedErrors };
  return withScratch(async (scratch) => {
    const fresh = await planNotebook(reference.notebook.path, options, { exceptions, context, scratch });
    const plan = {
      ...fresh,
      interpreter: interpreterFor(reference, given.python, fresh.notebook.kernelName),
      environment,
      parameters,
      sets: new Map(
        reference.sets.map((name) => [name, openReference(setFolder(folder, name)).conditions.parameters]),
      ),
    };
    const main = new Capture(plan, parameters);
    await main.run([folder]);
    await main.repeatUpTo(repeat);
    const sets = await captureSets(plan, main, repeat);
    if ([main, ...sets.values()].some(({ ran }) => ran.failure)) return false;
    main.save(folder);
    for (const [name, ofSet] of sets) ofSet.save(setFolder(folder, name));
    return true;
  });
}
