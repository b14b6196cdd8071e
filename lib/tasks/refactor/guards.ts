import { basename, dirname } from "node:path";
import { NAME_MOVES } from "../../lock/compare/masks.ts";
import { stringLiterals } from "../../source/program/string_literals.ts";
import { reachOf } from "../../lock/trial/reach.ts";
import { pathOf } from "../../running/record/names.ts";
import { type Recording, touchedFiles } from "../../running/record/recording.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Candidate } from "../../lock/trial/candidate.ts";
import { textIfThere } from "../../support/file_system.ts";
import { isInside, realPath, typedPath } from "../../support/paths.ts";
import { listed, quoted } from "../../support/text.ts";
import { treeOf } from "./tree.ts";

/** A run of the code in the folder `source`. */
export interface Observed {
  ran: Candidate;
  source: string;
}

export interface Baseline {
  draft: Observed;
  /** The one that the run is held against. */
  reference: Reference;
  /** The folder of the package's own reference. */
  locked: string;
}

export const GUARD_LIMIT =
  "The refactor's guards see what Python and its workers read. They cannot see what another program or an unknown native library reads, " +
  "what the agent itself read, or code that acts otherwise when it is not being recorded. Read the change before you merge it.";

type Guard = (pass: Observed, baseline: Baseline) => string | undefined;

/** What a pass's run does that neither the notebook's nor the draft's did, or undefined. */
export function faultOfRun(pass: Observed, baseline: Baseline): string | undefined {
  return [reads, writes, reachesOut, namesTheLock, dropsParameters, dropsFigureFields].map((guard) =>
    guard(pass, baseline)
  )
    .find(Boolean);
}

const reads: Guard = ({ ran, source }, { draft, reference, locked }) => {
  const { inputs, modules, footprint } = reference.recording;
  const names = [...[...inputs, ...modules].map(({ name }) => name), ...touchedFiles(footprint)];
  const known = new Set([...draft.ran.read, ...names.map((name) => realPath(pathOf(name, ran.cwd)))]);
  const others = ran.read.filter((path) =>
    !known.has(path) && !(isInside(dirname(source), path) && path.endsWith(".py"))
  );
  // Naming the notebook is enough to make it an input of a run that starts programs.
  const { path: notebook } = reference.notebook;
  if (ran.read.includes(notebook) && !draft.ran.read.includes(notebook)) return "it reads the notebook";
  if (others.some((path) => isInside(locked, path))) return "it reads the reference";
  const shown = others.map((path) => isInside(dirname(source), path) ? basename(path) : typedPath(path));
  return others.length ? `it reads ${listed(shown, 3)}, which the notebook does not` : undefined;
};

const writes: Guard = ({ ran }, { draft, reference }) => {
  const writtenBy = ({ footprint }: Recording) => touchedFiles(footprint);
  const known = [reference.recording, draft.ran.recording].flatMap(writtenBy);
  // Names that change from run to run, such as those with a time in them, cannot be told from new ones.
  const hasUnstableNames = reference.recording.outputs.some(({ role, unstable }) =>
    role === "file" && (unstable?.[""] === "nothing" || unstable?.[NAME_MOVES])
  );
  const others = writtenBy(ran.recording).filter((name) =>
    !known.includes(name) && !(hasUnstableNames && ran.recording.footprint.created.includes(name))
  );
  return others.length ? `it writes ${listed(others, 3)}, which the notebook does not` : undefined;
};

const reachesOut: Guard = ({ ran }, { draft, reference }) => {
  if (ran.recording.connected && !reference.recording.connected) {
    return "it opens a connection, which the notebook does not";
  }
  // That would get the challenge skipped.
  const reach = reachOf(ran.recording, ran.cwd);
  if (reach && !reachOf(draft.ran.recording, draft.ran.cwd)) return `it ${reach}, which the draft does not`;
  return ran.spawned && !draft.ran.spawned
    ? "it starts another program, which the draft does not"
    : undefined;
};

/** What another program reads is out of sight, so for a draft that starts some, the code's own words must do. */
const namesTheLock: Guard = ({ ran, source }, { draft, reference }) => {
  const mentions = (folder: string) =>
    [...treeOf([folder]).keys()].filter((path) => path.endsWith(".py"))
      .flatMap((path) => stringLiterals((textIfThere(path) ?? "").replace(/^\s*"""[^]*?"""/gm, "")))
      .filter((text) =>
        text.includes(basename(reference.notebook.path)) || /\.ipynb\b|tests[\\/]reference/.test(text)
      );
  return ran.spawned && mentions(source).length > mentions(draft.source).length
    ? "it names the notebook or the reference, and starts programs that may read them"
    : undefined;
};

const dropsParameters: Guard = ({ ran }, { draft }) => {
  const dropped = draft.ran.transcript.keywords.filter((name) => !ran.transcript.keywords.includes(name));
  return dropped.length && !ran.failure ? `run() no longer takes ${quoted(dropped)}` : undefined;
};

/** A figure is compared when it is drawn, but the command line saves only those that `Results` holds. */
const dropsFigureFields: Guard = ({ source }, { draft }) => {
  const fieldsIn = (folder: string) =>
    [...treeOf([folder]).keys()].filter((path) => path.endsWith(".py"))
      .flatMap((path) => /^class Results\b.*\n(([ \t].*)?\r?\n)*/m.exec(textIfThere(path) ?? "")?.[0] ?? [])
      .flatMap((body) => body.match(/^ {4}\w+: .*\bFigure\b/gm) ?? []).length;
  return fieldsIn(source) < fieldsIn(draft.source)
    ? "`Results` has fewer fields of the type `Figure` than in the draft"
    : undefined;
};
