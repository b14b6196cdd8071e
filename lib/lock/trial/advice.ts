import { spelled } from "../options/flag.ts";
import type { Comparison } from "../compare/compare.ts";
import { admitting } from "../compare/rounding.ts";
import type { Reference } from "../reference/reference.ts";
import { sampleOf } from "../reference/sample.ts";
import { typedPath } from "../../support/paths.ts";
import { listed, shellJoin } from "../../support/text.ts";
import { changedFiles, changesSince, machineChanges } from "./blame.ts";
import type { Candidate } from "./candidate.ts";
import type { Rules } from "./rules.ts";
import { isRefuted, outcomesOf, type Verification } from "./verification.ts";
import { prose } from "../../support/prose.ts";
import type { Outcome } from "../compare/outcome.ts";

const LOOSEN_WHEN_GIVEN = [
  "rtol",
  "atol",
  "ignoreRowOrder",
  "ignoreColumnOrder",
  "ignoreIndex",
  "byValue",
  "artifacts",
  "rename",
] as const;
const LOOSEN_WHEN_OFF = ["checkDtype", "files", "figures"] as const;

/** The flags and lines of `nbproof.toml` that made a comparison less strict. */
export function exceptionsOf(rules: Rules): string[] {
  const on = LOOSEN_WHEN_GIVEN.filter((name) => rules[name] !== undefined && rules[name] !== false);
  return [
    ...on.map((name) => `--${spelled(name, "-")}${rules[name] === true ? "" : ` ${rules[name]}`}`),
    ...LOOSEN_WHEN_OFF.filter((name) => rules[name] === false).map((name) => `--no-${spelled(name, "-")}`),
    ...rules.config.exceptions.map(({ glob, ...leeway }) =>
      `nbproof.toml: ${glob} has ${Object.entries(leeway).map((entry) => entry.join(" = ")).join(", ")}`
    ),
  ];
}

/** The causes of a verdict other than `equivalent`. Other data explains other results, so that is said first. */
export function withCauses(
  verification: Verification,
  reference: Reference,
  candidate: Candidate,
): Verification {
  const { recording, cwd } = candidate;
  const inputs = changedFiles(reference.recording.inputs, cwd);
  const causes = changesSince(reference.recording, recording, inputs, cwd);
  const names = inputs.filter(({ isGone }) => !isGone).map(({ name }) => name);
  if (!names.length || !isRefuted(verification)) return { ...verification, causes };
  const failed = outcomesOf(verification).filter(({ passed }) => passed === false);
  const drift = driftAdvice(failed, reference, candidate);
  const sample = sampleOf(reference);
  const onSample = sample
    ? `verify it on the locked sample: add \`${shellJoin(["--reference", typedPath(sample.folder)])}\``
    : "put the earlier data back and verify again. `nbproof pipeline --sample ROWS` locks a sample that stays the same";
  return {
    ...verification,
    causes,
    reason: prose(`the input ${listed(names, 3)} changed since the capture; `, verification.reason),
    next_steps: [
      `With other data, this does not show that the code is wrong. To check the code, ${onSample}.`,
      `To lock the new data, run the notebook on it: \`${captureAgain(reference)}\`. Then verify again.`,
      // A file that was written anew may differ from the old one only by rounding.
      ...drift ? [drift.step] : [],
    ],
  };
}

function captureAgain({ notebook, folder, lean }: Reference): string {
  if (notebook.parts) return shellJoin(["nbproof", "check", typedPath(folder), "--update"]);
  const scope = lean?.keep ? ["--keep", lean.keep.join(",")] : lean ? ["--lean"] : [];
  const [path, out] = [typedPath(notebook.path), typedPath(folder)];
  return shellJoin(["nbproof", "capture", path, ...scope, "--repeat", "2", "--out", out]);
}

export function nextSteps(
  { verdict, counts }: Verification,
  { compared }: Comparison,
  reference: Reference,
  candidate: Candidate,
): string[] {
  const accept = shellJoin(["nbproof", "accept", "--reference", typedPath(reference.folder)]);
  if (verdict === "equivalent") return ["Keep going, and verify again after each change."];
  const unread = compared.find(({ outcome }) => outcome.unread)?.outcome;
  if (verdict === "inconclusive" && unread) {
    return [
      `Mend what raises the error. If it was raised only at the capture, capture again, or run \`${accept}\`.`,
      `If that part is no result, leave it out in nbproof.toml:\n      [outputs.${
        JSON.stringify(unread.unread)
      }]\n      ignore = true`,
    ];
  }
  if (verdict === "inconclusive") {
    if (compared.some(({ reference, outcome }) => reference.hashed && outcome.status === "inconclusive")) {
      return [
        "Verify on the machine that captured it, which has the values and shows what changed.",
        "If git may hold the values, put `commit_data = true` in nbproof.toml and capture again. Or lock a sample with --sample.",
      ];
    }
    return compared.some(({ outcome }) => outcome.status === "inconclusive")
      ? [
        `Verify where the data is, or capture again on this machine. If the change is meant, run \`${accept}\`.`,
      ]
      : [
        counts.not_counted.unstable
          ? "Seed the notebook, or capture it with --seed, so that its results repeat."
          : "Make the notebook leave a result in a variable, and the pipeline return it.",
      ];
  }
  const failed = compared.map(({ outcome }) => outcome).filter(({ passed }) => passed === false);
  if (failed.every(({ moved_to }) => moved_to)) {
    return [`If the new names are meant, \`${accept}\` keeps the values locked under them.`];
  }
  const open = failed.find(({ may_be }) => may_be);
  if (open?.may_be && failed.every(({ moved_to, may_be }) => moved_to || may_be)) {
    const choice = shellJoin([`${open.name}=${open.may_be[0]}`]);
    return [`If ${open.name} was renamed, say where it is now, as in \`${accept} ${choice}\`.`];
  }
  const drift = driftAdvice(failed, reference, candidate);
  if (drift?.isOtherMachine) {
    return [
      drift.step,
      `Or capture on the machine that verifies, such as in CI, and commit the result: \`${
        captureAgain(reference)
      }\`.`,
    ];
  }
  return [
    drift?.step ?? "Undo what changed the result, and verify again.",
    `If the change is meant, \`${accept}\` takes it into the reference.`,
    ...reference.capture.repeat < 2
      ? ["If nothing was changed, the notebook may be unstable: capture it with --repeat 2."]
      : [],
  ];
}

/** The lines of `nbproof.toml` that admit these failures, if they may be noise. */
function driftAdvice(
  failed: Outcome[],
  reference: Reference,
  { recording }: Candidate,
): { step: string; isOtherMachine: boolean } | undefined {
  const drift = admitting(failed);
  const isOtherMachine = machineChanges(reference.recording, recording).length > 0;
  if (!drift || !(isOtherMachine || drift.looksLikeRounding)) return undefined;
  const cause = isOtherMachine
    ? `This is another machine, and only floats or pixels moved, by at most ${drift.largest}. If that is noise`
    : `This looks like rounding: nothing moved by more than ${drift.largest}. If that does not matter`;
  const lines = drift.lines.map((line) => `      ${line}`).join("\n");
  return { step: `${cause}, these lines in nbproof.toml admit it:\n${lines}`, isOtherMachine };
}
