import { isTaken } from "../../../support/file_system.ts";
import type { Footprint } from "../recording.ts";
import { type Change, isAsBefore, isByTheRun } from "./changes.ts";

/** Something that a candidate did to an existing file, and the notebook did not. */
export interface Destruction {
  name: string;
  how: "deleted" | "overwritten" | "kept";
  detail: string;
}

/** Call before the run is undone. `names` are the notebook's files, by path. */
export function destroyedBy(
  changes: Change[],
  names: Map<string, string>,
  { deleted = [] }: Footprint,
  nameOf: (path: string) => string,
): Destruction[] {
  const harmed = changes.filter((change) =>
    change.before.stamp !== null && change.now !== change.before.stamp && !names.has(change.path) &&
    isByTheRun(change) && !isAsBefore(change)
  ).map(({ path, now, isAnnounced }): Destruction => {
    const how = now === null ? "deleted" : "overwritten";
    const detail = isAnnounced
      ? `the run ${now === null ? "deleted" : "overwrote"} it, and the notebook does not`
      : `it was ${how} during the run, perhaps by a program or a library that the run used`;
    return { name: nameOf(path), how, detail };
  });
  const meantToGo = new Set(deleted);
  const kept = [...names].filter(([path, name]) => meantToGo.has(name) && isTaken(path)).map((
    [, name],
  ): Destruction => ({ name, how: "kept", detail: "the notebook deletes it, and this run does not" }));
  return [...harmed, ...kept];
}
