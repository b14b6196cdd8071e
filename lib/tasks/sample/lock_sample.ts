import { basename, join } from "node:path";
import { runnableCells } from "../../source/notebook/notebook.ts";
import type { Project } from "../../lock/project/project.ts";
import { lockOf } from "../proof/store.ts";
import { pathOf, storedName } from "../../running/record/names.ts";
import { referenceOfPackage } from "../../lock/reference/find_reference.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { saveReference } from "../../lock/reference/save.ts";
import { type Sample, sampleFolder, sampleOf, type SampleReference } from "../../lock/reference/sample.ts";
import { scopeOf } from "../../lock/reference/scope.ts";
import { summaryFile } from "../../lock/reference/summary.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { copyWritable, entriesOf } from "../../support/file_system.ts";
import { exists, isInside, typedPath } from "../../support/paths.ts";
import { count, listed } from "../../support/text.ts";
import { saveTrial } from "../../lock/trial/last_verify.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { lockTestRules } from "../../lock/trial/rules.ts";
import { packageLabel, packageSubject } from "../../lock/trial/target.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { captureSample, type SampleCapture } from "./capture_sample.ts";
import { Cutter, type SampledTable } from "./cutter.ts";
import { PrivateFiles } from "./private_files.ts";
import { trialOnAny } from "./trial_on_sample.ts";

const GIT_FILES = {
  ".gitignore": "# Commit the sample even if a rule such as `*.csv` ignores it.\n!*\n",
  ".gitattributes": "# Git must not convert the line ends of the inputs.\n* -text\n",
};

interface Request extends Pick<Sample, "rows" | "mask"> {
  project: Project;
  privateFiles: PrivateFiles;
}

export interface Sampled {
  /** As `--json` prints it. */
  sample: { folder: string; tables: SampledTable[] };
  /** The package's verdict on the sample, unless it passed. */
  failure?: Verification;
  notes: string[];
}

/**
 * Makes git ignore the full reference before there is one. Gives the step that follows the proof: it locks the
 * notebook on cut-down inputs, and tries the package in `source` on those.
 */
export function startSampling(
  opened: Project,
  out: string,
  options: { sample?: number; mask?: string[] },
): (project: Project, recorder: Recorder, full: Reference, source: string) => Promise<Sampled> {
  const folder = sampleFolder(referenceOfPackage(out));
  // A package keeps the sample that it has, and what was masked stays masked.
  const earlier = sampleOf({ folder: referenceOfPackage(out) })?.conditions.sample;
  const [rows, mask] = [
    options.sample ?? earlier?.rows,
    unique([...earlier?.mask ?? [], ...options.mask ?? []]),
  ];
  if (!rows) throw new UserError("--mask applies to a sample.", "Pass --sample ROWS too.");
  if (!earlier && entriesOf(folder).length) {
    throw new UserError(`${typedPath(folder)} holds other files, or a damaged sample.`, "Move it away.");
  }
  const privateFiles = new PrivateFiles(opened, out);
  return (project, recorder, full, source) =>
    lockSample({ project, rows, mask, privateFiles }, recorder, full, source);
}

async function lockSample(
  request: Request,
  recorder: Recorder,
  full: Reference,
  source: string,
): Promise<Sampled> {
  const { project, privateFiles } = request;
  const { conditions: { cwd }, recording: { inputs, footprint, effects, connected }, blobs } = full;
  const { interpreter, notebook, config } = project;
  const isMasked = request.mask.length > 0;
  if (effects.length || connected && isMasked) {
    throw new UserError(
      `No sample was made: the notebook ${
        effects.length
          ? `makes ${effects[0].what}, which must not get a sample's rows`
          : "reads through a connection, and what comes that way cannot be masked"
      }.`,
      "Tag that cell `skip-execution`, and keep the data in a file.",
    );
  }
  const paths = Object.fromEntries([
    ...inputs.map(({ name }) => [name, pathOf(name, cwd)]),
    ...footprint.overwritten.flatMap((input) =>
      blobs.pathOf(input) ? [[input.name, blobs.pathOf(input)]] : []
    ),
  ]);
  const { signal, onProgress } = recorder.context;
  const cutter = new Cutter(interpreter, recorder.scratch);
  signal?.addEventListener("abort", cutter.close);
  try {
    onProgress?.({ activity: "cutting the inputs down" });
    const digested = config.exceptions.flatMap(({ glob, digest }) => digest ? glob.split(".").slice(-1) : []);
    await cutter.read(paths, request.mask, runnableCells(notebook).map(({ source }) => source), digested);
    const uncutNames = Object.keys(paths).filter((name) => !cutter.tables.includes(name));
    const uncut = uncutNames.map((name) => pathOf(name, cwd));
    for (const [at, name] of uncutNames.entries()) {
      if (exists(paths[name])) await privateFiles.checkUncut(uncut[at], paths[name], cutter, isMasked);
    }
    const captured = await captureSample(project, recorder, full, cutter, request.rows);
    const reference = await store(request, full, captured);
    const setup = {
      recorder,
      interpreter,
      rules: lockTestRules(config),
      label: packageLabel(source),
      activity: "running the package",
    };
    const verification = saveTrial(reference, await trialOnAny(reference, packageSubject(source), setup));
    return {
      sample: { folder: sampleFolder(full.folder), tables: captured.tables },
      failure: verification.verdict === "equivalent" ? undefined : verification,
      notes: [
        ...notesOn(captured, full),
        ...uncut.length
          ? [`Not cut down, so CI needs this as it is: ${listed(uncut.map(typedPath), 6)}.`]
          : [],
        ...connected
          ? [
            "What the notebook reads through a connection is not cut down, and shows in the sample's results.",
          ]
          : [],
        ...await privateFiles.warnings(full, cutter, isMasked),
      ],
    };
  } finally {
    signal?.removeEventListener("abort", cutter.close);
    await cutter.close();
    signal?.throwIfAborted();
  }
}

async function store(
  { project, rows, mask }: Request,
  full: Reference,
  captured: SampleCapture,
): Promise<SampleReference> {
  const { capture, mirror } = captured;
  const [folder, { cwd }] = [sampleFolder(full.folder), full.conditions];
  for (const file of Object.values(sampleOf(full)?.conditions.sample.files ?? {})) {
    if (isInside(folder, join(folder, file)) && exists(join(folder, file))) {
      Deno.removeSync(join(folder, file));
    }
  }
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
  const scope = await scopeOf(await project.analysis(), capture.ran, {}, full);
  // A finding may quote the notebook's saved outputs, which come from the real data.
  const lock = { ...lockOf(project, capture, scope), conditions, findings: [], sets: [] };
  const { blobs } = capture.ran;
  return { ...saveReference(join(folder, "reference"), lock, blobs, summaryFile(lock, blobs)), conditions };
}

function notesOn(
  { tables, empty, grewBecause }: SampleCapture,
  full: Reference,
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
    ...empty.length ? [`Empty on the sample, and so hardly tested there: ${listed(empty, 6)}.`] : [],
    ...full.sets.length ? ["The parameter sets are locked on the full data only."] : [],
  ];
}
