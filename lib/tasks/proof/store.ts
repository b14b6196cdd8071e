import { withDecodedFiles } from "../../lock/compare/decoded_files.ts";
import { runFindings } from "../../lock/findings/after_run/mod.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { partsOf } from "../../source/program/parts.ts";
import type { Project } from "../../lock/project/project.ts";
import { aliasesOf } from "../../lock/reference/aliases.ts";
import { withDigests } from "../../lock/reference/digests.ts";
import { literalOutputs } from "../../lock/reference/literals.ts";
import { privacyOf } from "../../lock/reference/privacy.ts";
import { type Lock, type Reference, setFolder } from "../../lock/reference/reference.ts";
import { saveReference } from "../../lock/reference/save.ts";
import { inScope, type Scope } from "../../lock/reference/scope.ts";
import { summaryFile } from "../../lock/reference/summary.ts";
import type { Capture, Captures } from "./capture.ts";
import { withEarlierFixes } from "./following.ts";

/** Under this, ten times the run is less than verify's default timeout, so the reference need not say. */
const LONG_RUN_SECONDS = 180;

/** What the reference of a capture says. */
export function lockOf(project: Project, capture: Capture, scope: Scope = {}): Lock {
  const { notebook, options: { artifacts, allGlobals, expectSavedErrors }, environment, recipe, config } =
    project;
  const { ran, runs, conditions, effects } = capture;
  // Rounded coarsely, so that a new capture seldom changes it.
  const seconds = ran.seconds > LONG_RUN_SECONDS ? 2 ** Math.ceil(Math.log2(ran.seconds)) : undefined;
  const outputs = inScope(ran.recording.outputs, ran.blobs, scope);
  const inNotebook = [...aliasesOf(scope.aliases, "notebook")];
  const literals = new Set(
    [...capture.literalNames].map((own) => inNotebook.find(([, name]) => name === own)?.[0] ?? own),
  );
  const unstable = ran.recording.outputs.filter(({ role, name, unstable }) =>
    unstable?.[""] && role !== "file" &&
    !outputs.some((locked) => (aliasesOf(scope.aliases, "notebook").get(locked.name) ?? locked.name) === name)
  ).map(({ name }) => name);
  const pinned = ran.pinned.length ? ran.pinned : undefined;
  return {
    notebook: {
      path: notebook.path,
      sha256: notebook.sha256,
      codeCells: runnableCells(notebook).length,
      kernelName: notebook.kernelName,
      parts: partsOf(notebook)?.map((part, at) => ({
        ...part,
        reads: ran.parts[at].reads,
        writes: ran.parts[at].writes,
      })),
    },
    conditions,
    capture: {
      repeat: runs,
      function: project.function,
      unstable: unstable.length ? unstable : undefined,
      artifacts,
      allGlobals,
      expectSavedErrors,
      environment,
      recipe,
      indexes: project.indexes,
      mends: project.mends,
      pinned,
      seconds,
    },
    cells: {
      figureResults: ran.transcript.figureResults,
      leavingFigures: ran.leavingFigures,
      withEmptiedLines: ran.withEmptiedLines,
      types: ran.types,
    },
    findings: runFindings(scope.lean ? { ...ran, recording: { ...ran.recording, outputs } } : ran, notebook),
    sets: capture.set || !capture.mayRerun ? [] : [...project.sets.keys()],
    literals: literalOutputs(outputs, ran.blobs, literals, notebook),
    ...scope,
    recording: {
      ...ran.recording,
      outputs: withDigests(outputs, ran.blobs, config.exceptions),
      effects,
    },
  };
}

/** Stores the captures as the project's reference and its parameter sets. */
export async function storeCaptures(
  project: Project,
  captures: Captures,
  scope: Scope,
  scratch: string,
): Promise<Reference> {
  const { referenceFolder, notebook, config } = project;
  const stored: Reference[] = [];
  for (const capture of captures) {
    const { ran, conditions } = capture;
    const code = [
      ...runnableCells(notebook).map(({ source }) => source),
      JSON.stringify(conditions.parameters),
    ];
    const own = config.commitsData ? undefined : privacyOf(ran, conditions.cwd, code.join("\n"));
    const folder = capture.set ? setFolder(referenceFolder, capture.set) : referenceFolder;
    const { lock, blobs } = withEarlierFixes(
      project,
      { ...lockOf(project, capture, scope), privacy: own },
      ran.blobs,
      folder,
    );
    const { recording } = lock;
    const privacy = config.commitsData ? undefined : lock.privacy;
    const outputs = privacy
      ? await withDecodedFiles(recording.outputs, blobs, conditions.format)
      : recording.outputs;
    const whole = { ...lock, privacy, recording: { ...recording, outputs } };
    stored.push(saveReference(folder, whole, blobs, summaryFile(lock, blobs), scratch));
  }
  return stored[0];
}
