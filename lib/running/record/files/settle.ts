// Ends a run from its folder alone, so that the next command can do the same for one that was killed.
import { dirname, join, relative } from "node:path";
import { isTaken, textIfThere } from "../../../support/file_system.ts";
import { isInside } from "../../../support/paths.ts";
import { afterAKill, changesOf, scan } from "./changes.ts";
import { Displaced } from "./displaced.ts";
import { Journal } from "./journal.ts";
import { removeClaim } from "./lock.ts";
import { timeOfDeath } from "./pulse.ts";
import { type Plan, putBack } from "./rewind.ts";
import { type Extent, type Observed, undo } from "./undo.ts";

/** What the run of this folder has done so far. */
export function observe(folder: string, plan: Plan, journal: Journal, scanned = scan(journal)): Observed {
  // Without a journal the run never started, or has been undone.
  const expected = isTaken(join(folder, "journal"))
    ? [...plan.files.map(({ path }) => path), ...plan.alsoExpected]
    : [];
  return { journal, scanned, changes: changesOf(journal, scanned, new Set(expected)) };
}

/** Each step can be done again, so a kill at any point leaves the rest to the next command. */
export function settle(
  folder: string,
  plan: Plan,
  observed: Observed,
  extent: Extent = plan.isFirst ? "all but new files" : "all",
): string[] {
  const displaced = new Displaced(plan.root, join(dirname(dirname(folder)), "displaced"));
  const notes = undo(folder, plan, observed, extent, displaced);
  if (isTaken(join(folder, "journal"))) Deno.removeSync(join(folder, "journal"));
  putBack(folder, plan, displaced, extent === "nothing", observed.wasKilled);
  if (isTaken(join(folder, "plan.json"))) Deno.removeSync(join(folder, "plan.json"));
  return [...notes, ...displaced.notes()];
}

/** Undoes what a killed run is known to have done, in a project that is now at `root`. Gives notes. */
export function recover(folder: string, root: string): string[] {
  const text = textIfThere(join(folder, "plan.json"));
  if (!text) {
    // Nothing moves before there is a plan, and it is removed only when all is back.
    removeClaim(folder);
    return [];
  }
  const oldRoot: string = JSON.parse(text).root;
  const moved = (path: string) =>
    oldRoot !== root && isInside(oldRoot, path) ? join(root, relative(oldRoot, path)) : path;
  const old: Plan = JSON.parse(text, (key, value) => key === "path" ? moved(value) : value);
  const plan = { ...old, root, alsoExpected: old.alsoExpected.map(moved) };
  const seen = observe(folder, plan, new Journal(folder, moved));
  const changes = seen.changes.map((change) => afterAKill(change, seen.journal, timeOfDeath(folder)));
  const notes = settle(folder, plan, { ...seen, changes, wasKilled: true });
  removeClaim(folder);
  return [
    "An earlier run was killed. The files that it is known to have changed are back in place.",
    ...notes,
  ];
}
