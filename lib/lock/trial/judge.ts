import { compare, type CompareSettings, type Comparison } from "../compare/compare.ts";
import { displacedNote } from "../../running/record/files/displaced.ts";
import { holdsTree, type Output } from "../../running/record/recording.ts";
import { changedSettings } from "../../running/record/settings.ts";
import type { Subject } from "../../running/record/subject.ts";
import type { Reference } from "../reference/reference.ts";
import { listed, shorten } from "../../support/text.ts";
import { withDecodedFiles } from "../compare/decoded_files.ts";
import { notesOfRun } from "../../running/record/files/confirm.ts";
import { notesOn } from "../compare/notes.ts";
import { exceptionsOf, nextSteps, withCauses } from "./advice.ts";
import type { Candidate, TrialSetup } from "./candidate.ts";
import { withDestroyed } from "./destroyed.ts";
import { failureJson, hintFor } from "./failure.ts";
import { withoutEvidence } from "./evidence.ts";
import { withOrigin } from "./origins.ts";
import { renamesOf, type Rules } from "./rules.ts";
import { decided } from "./verdict.ts";
import { undecided, type Verification } from "./verification.ts";
import { prose } from "../../support/prose.ts";

const ACROSS_WINDOWS =
  "One of the two runs was on Windows, so in text \\r\\n counts as \\n, and a backslash as a slash.";
const HOLDS_LESS =
  "This reference is of format 1, which holds no booster's trees, CRS, widget, map or class's data. Capture again to lock those.";

/** A verdict, with the evidence for it. */
export interface Trial {
  readonly verification: Verification;
  readonly subject: Subject;
  readonly rules: Rules;
  /** Absent when it was not run. */
  readonly candidate?: Candidate;
  /** Absent when it did not run to its end. */
  readonly comparison?: Comparison;
}

/** The verdict on a candidate that has run. */
export async function judge(
  reference: Reference,
  candidate: Candidate,
  { rules, label }: Pick<TrialSetup, "rules" | "label">,
): Promise<Trial> {
  const { subject, interpreter, recording, cwd, failure } = candidate;
  const [then, now] = [reference.recording, recording].map(({ environment }) => environment.machine.system);
  const acrossWindows = !!then && !!now && (then === "Windows") !== (now === "Windows");
  const known = {
    reference_dir: reference.folder,
    pipeline: label,
    strict: !!rules.strict,
    python: { ...interpreter, version: recording.environment.python },
    exceptions: exceptionsOf(rules),
    notes: [
      ...notesOfRun(candidate),
      ...chanceNotes(reference, candidate),
      ...changedSettings(reference.recording, recording),
      ...displacedNote(cwd),
      ...reference.conditions.format === 1 ? [HOLDS_LESS] : [],
      ...acrossWindows ? [ACROSS_WINDOWS] : [],
    ],
    side_effects: recording.effects,
  };
  const explained = (verification: Verification): Verification =>
    verification.verdict === "equivalent" ? verification : {
      ...withCauses(verification, reference, candidate),
      ...withoutOriginals(candidate.lacking),
    };
  if (failure) {
    const error = failureJson(failure, candidate);
    const said = shorten(`${error.ename}: ${error.evalue.split("\n")[0]}`, 200);
    const reason = error.label ? prose(error.label, ": ", said) : said;
    const next_steps = [hintFor(failure, { python: interpreter.path, cwd })];
    const verification = undecided("pipeline_failed", reason, { ...known, error, next_steps });
    return { verification: explained(verification), subject, rules, candidate };
  }
  const outputs = reference.privacy
    ? await withDecodedFiles(recording.outputs, candidate.blobs, reference.conditions.format)
    : recording.outputs;
  const comparison = await compare(reference, { ...candidate, recording: { ...recording, outputs } }, {
    ...settingsOf(rules, reference, subject),
    acrossWindows,
  });
  const compared = withDestroyed(comparison.compared, candidate.destroyed)
    .map((one) => ({ ...one, outcome: withOrigin(one.outcome, reference) }));
  const found = { ...undecided("equivalent", "", known), ...decided({ ...comparison, compared }) };
  const verification = explained({
    ...found,
    notes: [
      ...found.notes,
      ...notesOn(locksPrinting(reference) ? comparison : { ...comparison, newLines: [] }),
    ],
    next_steps: candidate.destroyed.length
      ? [
        "Make the code delete and overwrite only what the notebook did. If the change is meant, capture again.",
      ]
      : nextSteps(found, comparison, reference, candidate),
    ...found.verdict === "equivalent" && withoutEvidence(found, reference),
  });
  return { verification, subject, rules, candidate, comparison };
}

/** Whether printed lines are locked. If not, none is reported as new. */
function locksPrinting({ lean }: Reference): boolean {
  return lean?.results.some(({ kind }) => kind === "printed") ?? true;
}

/** Chance has no part in a lean lock if only dropped code drew on it. */
function chanceNotes({ capture: { pinned }, lean }: Reference, candidate: Candidate): string[] {
  return !pinned || (lean && !candidate.pinned.length) ? [] : [
    `The proof is for one random stream: the notebook does not seed ${
      listed(pinned)
    }, so nbproof did, in every run. Elsewhere the results will vary.`,
  ];
}

/** A run that did not start from the reference's inputs cannot show that the code is wrong. */
function withoutOriginals(lacking: string[]): Partial<Verification> {
  return !lacking.length ? {} : {
    verdict: "inconclusive",
    reason: `the notebook overwrote its own input ${
      lacking.join(", ")
    }, and the original, which git ignores, is not here`,
    next_steps: ["Make the notebook write to another file, put the original input back, and capture again."],
  };
}

function settingsOf(rules: Rules, reference: Reference, subject: Subject): CompareSettings {
  const { artifacts, files, figures, config } = rules;
  const isCommand = subject.kind === "command";
  const { format } = reference.conditions;
  const skips = (output: Output) => {
    const isFigure = output.role === "figure" || output.role === "chart";
    if (isCommand && (holdsTree(output) || isFigure)) return "a command gives only files and printed lines";
    if (isFigure) return figures === false ? "left out by --no-figures" : undefined;
    if (output.role === "file") return files === false ? "left out by --no-files" : undefined;
    return artifacts?.length && holdsTree(output) && !artifacts.includes(output.name)
      ? "not among --artifacts"
      : undefined;
  };
  return {
    ...rules,
    format,
    exceptions: config.exceptions,
    skips,
    // A lean reference holds nothing but results, so none may be missing.
    strict: rules.strict || !!reference.lean,
    renames: renamesOf(rules, reference, subject),
  };
}
