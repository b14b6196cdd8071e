import { basename, dirname, join } from "node:path";
import type { Project } from "../../lock/project/project.ts";
import { withEarlierFixes } from "../proof/following.ts";
import { lockOf } from "../proof/store.ts";
import { pathOf, storedName } from "../../running/record/names.ts";
import { isReference, type Reference } from "../../lock/reference/reference.ts";
import { saveReference } from "../../lock/reference/save.ts";
import { type Sample, sampleFolder, sampleOf, type SampleReference } from "../../lock/reference/sample.ts";
import { scopeOf } from "../../lock/reference/scope.ts";
import { summaryFile } from "../../lock/reference/summary.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { copyWritable, entriesOf, removeIfEmpty, textIfThere } from "../../support/file_system.ts";
import { exists, isInside, typedPath } from "../../support/paths.ts";
import { count, listed } from "../../support/text.ts";
import { saveTrial } from "../../lock/trial/last_verify.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { lockTestRules } from "../../lock/trial/rules.ts";
import { packageLabel, packageSubject } from "../../lock/trial/target.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { type Blind, blindSpots, blindText } from "./blind.ts";
import { captureSample, type SampleCapture } from "./capture_sample.ts";
import { Cutter, type SampledTable } from "./cutter.ts";
import { holdBack, isHeldBack, release } from "./hold_back.ts";
import { leaksIn, leaksText } from "./leaks.ts";
import { checkUncutForMasks, exposureWarnings, ignoreFullReferences } from "./private_files.ts";
import { realDataOf } from "./real_data.ts";
import { trialOnAny } from "./trial_on_sample.ts";

const GIT_FILES = {
  ".gitignore": "# Commit the sample even if a rule such as `*.csv` ignores it.\n!*\n",
  ".gitattributes": "# Git must not convert the line ends of the inputs.\n* -text\n",
};

interface Request extends Pick<Sample, "rows" | "mask"> {
  project: Project;
  recorder: Recorder;
  full: Reference;
  /** The package, and the folder of its code. */
  out?: string;
  source?: string;
  /** Our own folders that hold real data. */
  ignored: string[];
}

export interface Sampled {
  /** As `--json` prints it. */
  sample: { folder: string; tables: SampledTable[]; blind: Blind[] };
  /** The package's verdict on the sample, unless it passed. */
  failure?: Verification;
  notes: string[];
}

export interface Sampling {
  /** The step after the proof. It locks the project on cut-down inputs, and tries the package in `source` on those. */
  lock(project: Project, recorder: Recorder, full: Reference, source?: string): Promise<Sampled>;
  /** Call however the command ends. A package that was held back for a leak stays so until a search has cleared it. */
  end(): void;
}

/** Makes git ignore the full reference before there is one. A plain capture has no package, and so no `out`. */
export function startSampling(
  opened: Project,
  out: string | undefined,
  options: { sample?: number; mask?: string[] },
): Sampling {
  const folder = sampleFolder(opened.referenceFolder);
  // A package keeps the sample that it has, and what was masked stays masked.
  const earlier = sampleOf({ folder: opened.referenceFolder })?.conditions.sample;
  const asked = earlier ?? removedSampleOf(folder);
  const rows = options.sample ?? asked?.rows;
  const mask = unique([...asked?.mask ?? [], ...options.mask ?? []]);
  if (!rows) {
    throw out && isHeldBack(out)
      ? new UserError(
        `Git is kept from ${typedPath(out)}, since it may hold a masked value.`,
        "Pass --sample ROWS and --mask again. If nothing in it is private, remove the last two lines of its .gitignore.",
      )
      : new UserError("--mask applies to a sample.", "Pass --sample ROWS too.");
  }
  if (!earlier && entriesOf(folder).length) {
    throw new UserError(`${typedPath(folder)} holds other files, or a damaged sample.`, "Move it away.");
  }
  const ignored = ignoreFullReferences(opened, out);
  // The generator would take the lines that hold the package back for an edit of the owner's.
  const wasHeldBack = !!out && isHeldBack(out);
  if (wasHeldBack) release(out);
  let awaitsSearch = wasHeldBack || (!earlier && mask.length > 0);
  return {
    lock(project, recorder, full, source) {
      awaitsSearch = false;
      return lockAndSearch({ project, recorder, full, rows, mask, out, source, ignored });
    },
    end() {
      if (out && awaitsSearch && exists(join(out, "src"))) holdBack(out);
    },
  };
}

/** However the work ends, what git would commit is searched for masked values. */
async function lockAndSearch(request: Request): Promise<Sampled> {
  const { project, recorder: { context: { signal }, scratch } } = request;
  const cutter = new Cutter(project.interpreter, scratch);
  signal?.addEventListener("abort", cutter.close);
  try {
    return await lockSample(request, cutter).finally(() => checkNoLeak(request, cutter));
  } finally {
    signal?.removeEventListener("abort", cutter.close);
    await cutter.close();
    signal?.throwIfAborted();
  }
}

async function lockSample(request: Request, cutter: Cutter): Promise<Sampled> {
  const { project, recorder, full, source } = request;
  const { conditions: { cwd }, recording: { effects, connected } } = full;
  recorder.context.onProgress?.({ activity: "cutting the inputs down" });
  const data = realDataOf(project, full, request.mask);
  await cutter.read(data);
  if (effects.length || connected && cutter.hasMasks) {
    throw new UserError(
      `No sample was made: the run ${
        effects.length
          ? `makes ${effects[0].what}, which must not get a sample's rows`
          : "reads through a connection, and what comes that way cannot be masked"
      }.`,
      "Tag that cell `skip-execution`, and keep the data in a file.",
    );
  }
  await checkUncutForMasks(data, cwd, cutter);
  const captured = await captureSample(project, recorder, full, cutter, {
    rows: request.rows,
    code: data.code,
  });
  const reference = await store(request, captured);
  const blind = blindSpots(reference, full);
  const verification = source ? await tryPackage(request, reference, source) : undefined;
  const uncut = Object.keys(data.paths).filter((name) => !cutter.tables.includes(name));
  return {
    sample: { folder: sampleFolder(full.folder), tables: captured.tables, blind },
    failure: verification?.verdict === "equivalent" ? undefined : verification,
    notes: [
      ...notesOn(captured, full, blind, uncut.map((name) => typedPath(pathOf(name, cwd)))),
      ...await exposureWarnings(project, full, request.ignored, cutter),
    ],
  };
}

async function tryPackage(
  { project, recorder }: Request,
  reference: Reference,
  source: string,
): Promise<Verification> {
  const setup = {
    recorder,
    interpreter: project.interpreter,
    rules: lockTestRules(project.config),
    label: packageLabel(source),
    activity: "running the package",
  };
  return saveTrial(reference, await trialOnAny(reference, packageSubject(source), setup));
}

/** With a leak there is no sample. If the rest of the package has one too, git is made to ignore all of it. */
async function checkNoLeak({ full, out, rows, mask }: Request, cutter: Cutter): Promise<void> {
  const folder = sampleFolder(full.folder);
  // An interrupted search has proven nothing.
  const leaks = await leaksIn(out ?? folder, folder, cutter).catch((error) => {
    if (out) holdBack(out);
    throw error;
  });
  if (!leaks.length) return;
  if (sampleOf(full)) writeAtomically(removedSampleFile(folder), `${JSON.stringify({ rows, mask })}\n`);
  removeSample(full);
  const packageLeaks = !!out && (await leaksIn(out, folder, cutter)).length > 0;
  if (packageLeaks) holdBack(out);
  throw new UserError(
    `No sample was made: git would commit a masked value, in ${leaksText(leaks)}.${
      packageLeaks ? ` Until that is mended, git ignores the new files in ${typedPath(out)}.` : ""
    }`,
    "Take such values out of the code, its comments and the names of its files. Take a file that git already tracks out with `git rm -r --cached`. Then run the command again with --sample.",
  );
}

/** It outlasts a sample that was removed for a leak, so that the next one masks no fewer columns. */
function removedSampleFile(folder: string): string {
  return `${folder}.removed.json`;
}

function removedSampleOf(folder: string): Pick<Sample, "rows" | "mask"> | undefined {
  const path = removedSampleFile(folder);
  const text = textIfThere(path);
  try {
    return text === undefined ? undefined : JSON.parse(text);
  } catch {
    throw new UserError(
      `${typedPath(path)} is damaged.`,
      "Remove it, and pass --mask with every column to hide.",
    );
  }
}

function removeInputs(full: Reference): void {
  const folder = sampleFolder(full.folder);
  const files = Object.values(sampleOf(full)?.conditions.sample.files ?? {}).map((file) =>
    join(folder, file)
  );
  for (const file of files.filter((file) => isInside(folder, file) && exists(file))) Deno.removeSync(file);
  for (const parent of unique(files.map(dirname))) removeIfEmpty(parent);
}

function removeSample(full: Reference): void {
  const folder = sampleFolder(full.folder);
  if (!isReference(join(folder, "reference"))) return;
  removeInputs(full);
  const own = ["reference", "reference.verify", ...Object.keys(GIT_FILES)].map((name) => join(folder, name));
  for (const path of own.filter(exists)) Deno.removeSync(path, { recursive: true });
  removeIfEmpty(folder);
}

async function store(
  { project, full, rows, mask }: Request,
  captured: SampleCapture,
): Promise<SampleReference> {
  const { capture, mirror } = captured;
  const [folder, { cwd }] = [sampleFolder(full.folder), full.conditions];
  removeInputs(full);
  if (exists(removedSampleFile(folder))) Deno.removeSync(removedSampleFile(folder));
  for (const [name, text] of Object.entries(GIT_FILES)) writeAtomically(join(folder, name), text);
  const sample: Sample = { rows, mask, files: {}, links: {} };
  for (const [name, file] of captured.files) {
    sample.files[name] = `inputs/${basename(file)}`;
    copyWritable(file, join(folder, sample.files[name]));
    for (const [link, target] of mirror.links) {
      if (isInside(target, pathOf(name, cwd))) sample.links[storedName(link, cwd)] = storedName(target, cwd);
    }
  }
  const conditions = { ...full.conditions, sample };
  const scope = project.function ? {} : await scopeOf(await project.analysis(), capture.ran, {}, full);
  // A finding may quote the notebook's saved outputs, which come from the real data.
  const fresh = { ...lockOf(project, capture, scope), conditions, findings: [], sets: [] };
  const { lock, blobs } = withEarlierFixes(project, fresh, capture.ran.blobs, join(folder, "reference"));
  return { ...saveReference(join(folder, "reference"), lock, blobs, summaryFile(lock, blobs)), conditions };
}

function notesOn(
  { tables, grewBecause }: SampleCapture,
  full: Reference,
  blind: Blind[],
  uncut: string[],
): string[] {
  const lines = tables.map(({ name, rows, of, real_columns: real, masked_columns: masked }) =>
    `  ${name}: ${rows === of ? "all" : `${rows} of`} ${count(of, "row")}; real: ${
      real.join(", ") || "none"
    }${masked.length ? `; masked: ${masked.join(", ")}` : ""}`
  );
  return [
    [
      `Also locked: a sample, in ${
        typedPath(sampleFolder(full.folder))
      }. Git ignores the full reference and the report, and commits these rows:`,
      ...lines,
    ].join("\n"),
    `${
      tables.some(({ masked_columns }) => masked_columns.length)
        ? "Masking is not anonymity"
        : "Nothing is masked"
    }: the real columns may still identify a person. Read the sample before you commit it.`,
    ...grewBecause ? [`The sample grew, because on fewer rows ${grewBecause}.`] : [],
    ...blind.length
      ? [
        `The sample's test can miss a wrong change to these, which only the full data fills: ${
          listed(blind.map(blindText), 6)
        }.`,
      ]
      : [],
    ...full.sets.length ? ["The parameter sets are locked on the full data only."] : [],
    ...uncut.length ? [`Not cut down, so CI needs this as it is: ${listed(uncut, 6)}.`] : [],
  ];
}
