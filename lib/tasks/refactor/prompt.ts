import type { Reference } from "../../lock/reference/reference.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { holdsTree } from "../../running/record/recording.ts";
import { shorten } from "../../support/text.ts";
import { leftOutOf } from "../report/wording.ts";
import type { Check } from "./checks.ts";
import type { Package } from "./package.ts";
import { type Rejection, rejectionOf } from "./rejection.ts";
import { DRAFT_FOLDER } from "./working_copy.ts";

const LONGEST_LIST = 4000;
const LONGEST_FEEDBACK = 6000;

export interface Brief {
  original: Package;
  reference: Reference;
  /** The verdict on the draft. */
  draft: Verification;
  checks: Check[];
  /** The results that may get other names. */
  renamable: string[];
  /** The command by which the agent can verify its work. */
  check?: string;
  earlier: Rejection[];
  /** The number of the pass whose work the files hold, if they are not the draft's. */
  goesOnFrom?: number;
  /** Set when the job is a port to newer libraries: what is known about the releases that broke the code. */
  portHints?: string[];
}

export function promptOf(brief: Brief): string {
  const { original: { name }, draft, check, renamable, earlier, goesOnFrom, portHints } = brief;
  const job = portHints
    ? "It was written for older libraries. Port it to those that are installed now, changing as little as you can."
    : "Refactor it into well-named stages: small typed functions with real parameters and results, short docstrings, and no repetition.";
  const unchecked = [...leftOutOf(draft)].map(([why, items]) => `- ${why}: ${listOf(items)}`);
  const files = goesOnFrom
    ? `The files hold the work of pass ${goesOnFrom}. Mend it, and do not start again. The draft is in ${DRAFT_FOLDER}/.`
    : "The files are the draft's again.";
  return [
    `This folder holds a Python package, ${name}, that was drafted mechanically from a Jupyter notebook. ${job} ` +
    "Its results must stay exactly the same. Nobody can answer questions, so finish the work in this one run.",
    `A pass that breaks one of these rules is rejected:\n${
      rulesOf(brief).map((rule) => `- ${rule}`).join("\n")
    }`,
    ...unchecked.length
      ? [
        `Nothing compares these outputs or parts, so a mistake there will not show. Take care to keep how they are computed:\n${
          unchecked.join("\n")
        }`,
      ]
      : [],
    check
      ? `To compare your work with the notebook's results, run exactly this command: ${check}${
        renamable.length
          ? "\nIt reports a renamed result as moved to another name. That is no fault, so do not run `nbproof accept`."
          : ""
      }`
      : "Do not run the code: it reaches outside its folder. It is verified when you have finished.",
    "End with a few sentences for the owner: any bug or doubt that you found in the notebook's logic.",
    ...draft.verdict === "equivalent"
      ? []
      : [`The draft does not match the notebook yet, so mend this too:\n${quote(rejectionOf(draft))}`],
    ...portHints?.length ? [quote({ reason: "What is known:", details: portHints })] : [],
    ...earlier.map((rejection, at) => `Pass ${at + 1} was not kept. Why:\n${quote(rejection)}`),
    ...earlier.length ? [files] : [],
  ].join("\n\n") + "\n";
}

function rulesOf({ original, reference, checks, renamable }: Brief): string[] {
  const { lean, recording: { outputs } } = reference;
  const isReturned = (output: typeof outputs[number]) =>
    holdsTree(output) && !/^(display|chart)$/.test(output.role);
  const results = outputs.filter(isReturned).map(({ name }) => name);
  const others = outputs.filter((output) => !isReturned(output)).map(({ name }) => name);
  const fixed = results.filter((name) => !renamable.includes(name));
  const [source, generated] = [`src/${original.name}/`, original.generatedNames()];
  return [
    `Edit only Python files in ${source}.${
      generated.length ? ` Leave ${generated.join(", ")} there as they are.` : ""
    } To remove a module, delete it or make it empty.`,
    `Keep \`run()\` in ${source}pipeline.py, with its keyword arguments and their defaults. It may gain more keywords, with defaults.`,
    `\`run()\` returns ${lean ? "the dataclass `Results`" : "a dict"}, with these results: ${
      listOf(results)
    }.`,
    renamable.length
      ? `You may give a result a better name, and the lock follows.${
        fixed.length ? ` These keep theirs: ${listOf(fixed)}.` : ""
      }`
      : "Keep the names of the results.",
    lean
      ? `Keep these other outputs, in the same order: ${
        listOf(others)
      }. Any other figure or printed line may go.`
      : "Keep every figure, chart, written file, displayed value and printed line, in the same order.",
    ...lean?.steps
      ? [
        "Each module in steps/ has a `run_step()` that does its part of `run()` in a process of its own, and that is proven too. Keep the steps' names and needs, and keep each function in the module of its step.",
      ]
      : [],
    ...lean?.predict
      ? [
        `\`Results.predictor\` scores new rows as \`${lean.predict.result}\` was scored. It is saved, and loaded where no data file can be read. ` +
        "Its `predict(rows)` takes raw rows of the input table without the target, fits nothing, and gives each row the same prediction whatever rows come with it. " +
        `Its \`own_rows()\` gives the raw rows behind \`${lean.predict.result}\`, in that order. ` +
        "`BasePredictor` in support/scoring.py has both: write its `apply`, and keep what training learns in a `Learned` of support/learned.py.",
      ]
      : [],
    ...checks.length
      ? [
        `Keep each check on the data, with the same condition and at the same point of the work. The code is run on bad data too, and must stop. They are: ${
          listOf(checks.map(({ text }) => `\`${text}\``))
        }.`,
      ]
      : [],
    "Keep the order of random draws, and every line that sets a seed. If you find a bug, keep it and mark it with a comment.",
    "Compute every result from the data and the parameters. The code is run again on other data, and must follow it. Copy no value from the data into the code or its comments.",
    "The code must not read tests/reference or the notebook, nor read or write any file, start any program or open any connection that it does not now. Add no dependency.",
    "Do not touch tests/, nbproof.toml or pytest's configuration, and add no data file or link.",
  ];
}

function listOf(items: string[]): string {
  return shorten(items.join(", "), LONGEST_LIST) || "(none)";
}

function quote({ reason, details = [] }: Rejection): string {
  return shorten([reason, ...details].join("\n"), LONGEST_FEEDBACK).replace(/^/gm, "    ");
}
