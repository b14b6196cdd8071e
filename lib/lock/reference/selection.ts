import { rootOf } from "../compare/moved.ts";
import type { Analysis } from "../findings/mod.ts";
import { qualified } from "../../source/program/parts.ts";
import type { Selection, Subject } from "../../running/record/subject.ts";
import type { Lock } from "./reference.ts";

/** The variables that a capture locks: all that hold data, but imports and the temporaries of loops. */
export async function selectionToLock(
  analysis: Promise<Analysis>,
  { artifacts = [], allGlobals }: Pick<Lock["capture"], "artifacts" | "allGlobals">,
): Promise<Selection> {
  const [whole, { analyzeParts }, { importedNames, loopTemporaries }] = await Promise.all([
    analysis,
    import("../findings/analyze_parts.ts"),
    import("../../source/program/mod.ts"),
  ]);
  const parts = await analyzeParts(whole);
  return {
    wanted: artifacts,
    onlyWanted: artifacts.length > 0,
    skipped: parts.flatMap(({ graph, part }) =>
      [...importedNames(graph), ...allGlobals ? [] : loopTemporaries(graph)].map((name) =>
        qualified(part, name)
      )
    ),
    everyName: allGlobals,
    imports: new Set(whole.graph.cells.flatMap(({ imports }) => [...imports])),
    changedIn: new Map(
      parts.flatMap(({ graph, part }) =>
        graph.mutations.map(({ name, cell }) => [qualified(part, name), cell.index])
      ),
    ),
  };
}

/**
 * The variables that a candidate is asked for. A notebook shows its displayed values again, and other code returns
 * them. The rest of its results are described too, to find those that are new or have another name, unless the
 * reference passes over most of the notebook on purpose.
 */
export async function selectionToCompare(
  { recording, capture, lean }: Pick<Lock, "recording" | "capture" | "lean">,
  subject: Subject,
  renames: ReadonlyMap<string, string>,
): Promise<Selection> {
  const isNotebook = subject.kind === "notebook";
  const roles = isNotebook ? ["variable", "chart"] : ["variable", "chart", "displayed"];
  const wanted = recording.outputs.filter(({ role }) => roles.includes(role))
    .flatMap(({ name }) => [name, renames.get(name) ?? name]).flatMap((name) => [name, rootOf(name)]);
  const asked = { wanted, distributions: Object.keys(recording.environment.packages.direct) };
  if (capture.artifacts?.length || (lean && isNotebook)) return { ...asked, onlyWanted: true };
  if (!isNotebook) return { ...asked, onlyWanted: false };
  const { analyzeNotebook } = await import("../findings/mod.ts");
  const { skipped } = await selectionToLock(analyzeNotebook(subject.notebook), capture);
  return { ...asked, onlyWanted: false, skipped };
}
