import { type Finding, mergeFindings, withoutSilenced } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import type { Notebook, NotebookStart } from "../../../source/notebook/notebook.ts";
import { identicalArtifacts } from "./identical_artifacts.ts";
import { externalWrite, inputOverwritten } from "./irreversible.ts";
import type { RunRule } from "./rule.ts";
import { runtimeWarning } from "./runtime_warning.ts";
import { savedOutputChanged } from "./saved_output_changed.ts";
import { sharedObject } from "./shared_object.ts";
import { unpinnedDeps } from "./unpinned_deps.ts";
import { unstableArtifact } from "./unstable_artifact.ts";
import { homesOf } from "../../../source/notebook/cell_names.ts";

const RULES: RunRule[] = [
  savedOutputChanged,
  sharedObject,
  identicalArtifacts,
  externalWrite,
  inputOverwritten,
  unstableArtifact,
  unpinnedDeps,
  runtimeWarning,
];

/** The findings that only a run can give. */
export function runFindings(ran: Ran, notebook: Notebook): Finding[] {
  const found = RULES.flatMap((rule) => [...rule(ran, notebook)]);
  return mergeFindings(withoutSilenced(notebook, found), homesOf(notebook));
}

/** The findings of the code and of the run, ranked. If the run finished, the predicted errors are dropped. */
export function allFindings(
  ofCode: Finding[],
  ofRun: Finding[] | undefined,
  notebooks: NotebookStart[],
): Finding[] {
  const isKnown = ({ kind, cells }: Finding) =>
    kind === "external_write" &&
    ofCode.some((other) => other.kind === kind && other.cells.includes(cells[0]));
  const standing = ofRun ? ofCode.filter(({ severity }) => severity !== "error") : ofCode;
  return mergeFindings([...standing, ...(ofRun ?? []).filter((finding) => !isKnown(finding))], notebooks);
}
