import { pathOf } from "../../running/record/names.ts";
import { type Footprint, NO_FOOTPRINT } from "../../running/record/recording.ts";
import { sha256OfFile } from "../../support/hash.ts";
import { statOf } from "../../support/paths.ts";
import { isReference, tryOpenReference } from "./reference.ts";

/**
 * The files that an earlier capture made and nobody has changed since, by the first of `folders` that holds a
 * reference. A new capture sets them aside, or a cached file would stand in for the work.
 */
export function leftovers(folders: string[], cwd: string): Footprint {
  const folder = folders.find(isReference);
  const earlier = folder && tryOpenReference(folder);
  if (!earlier || earlier.conditions.cwd !== cwd) return NO_FOOTPRINT;
  const { footprint, outputs } = earlier.recording;
  const isAsLeft = (name: string) => {
    const path = pathOf(name, cwd);
    const data = outputs.find((output) => output.role === "file" && output.name === name)?.data;
    return !!data && "sha256" in data && statOf(path)?.size === data.size &&
      sha256OfFile(path) === data.sha256;
  };
  const created = footprint.created.filter((name) => !footprint.grown.includes(name) && isAsLeft(name));
  return { ...NO_FOOTPRINT, created, folders: footprint.folders };
}
