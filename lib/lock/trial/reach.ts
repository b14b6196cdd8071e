import { isFixedBy } from "../../running/record/files/fixed_paths.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { type Recording, touchedFiles } from "../../running/record/recording.ts";
import { textIfThere } from "../../support/file_system.ts";
import { isInside, realPath } from "../../support/paths.ts";

/** How a run reaches past its project, so that a copy of the project cannot hold it. `sources` are its code. */
export function reachOf(recording: Recording, cwd: string, sources: string[] = []): string | undefined {
  const { connected, effects, footprint, modules } = recording;
  if (connected) return "opened a connection";
  if (effects.length) return `makes ${effects[0].what}`;
  const written = [...touchedFiles(footprint), ...footprint.folders];
  const root = projectRoot(cwd);
  const outside = written.find((name) => !isInside(root, realPath(pathOf(name, cwd))));
  if (outside) return `wrote ${outside}, outside its project`;
  const isFixed = isFixedBy([
    ...sources,
    ...modules.flatMap(({ name }) => textIfThere(pathOf(name, cwd)) ?? []),
  ]);
  const fixed = written.find((name) => isFixed(pathOf(name, cwd)));
  return fixed && `may write ${fixed} by an absolute path`;
}
