import { join } from "node:path";
import { isChange, Journal } from "../../running/record/files/journal.ts";
import { probesOf } from "../../running/record/files/states.ts";
import type { Action } from "../../source/program/effects/subjects.ts";
import type { Observation } from "./kernel.ts";

/** Each is looked at again after every cell. The folders that a cell lists are followed beyond that. */
const MOST_FILES = 2000;

/** What the kernel's observer has written to the journal in `folder` since the last call. */
export function takeFileLog(folder: string): Pick<Observation, "files" | "probes"> {
  const { files, consulted } = new Journal(folder);
  try {
    Deno.truncateSync(join(folder, "journal"));
  } catch {
    // A cell has emptied the temporary folder.
  }
  const actions = [...files].flatMap(([path, { steps }]): [string, Action][] => {
    const [first] = steps;
    if (!first) return [];
    return [[path, first === "write" ? "sets" : [...steps].some(isChange) ? "changes" : "reads"]];
  });
  const isListing = ([how]: [string, string]) => Number(how === "names" || how === "entries");
  const probes = probesOf(consulted).sort((one, other) => isListing(other) - isListing(one));
  return { files: Object.fromEntries(actions.slice(0, MOST_FILES)), probes: probes.slice(0, MOST_FILES) };
}
