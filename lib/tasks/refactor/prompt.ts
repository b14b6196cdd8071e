import type { Reference } from "../../lock/reference/reference.ts";
import { shorten } from "../../support/text.ts";
import type { Rejection } from "./examiner.ts";

const MOST_NAMES = 4000;
const LONGEST_FEEDBACK = 6000;

export interface Brief {
  package: string;
  reference: Reference;
  check?: string;
  /** What is wrong with the draft itself, if it is not proven. */
  draft?: Rejection;
  earlier: Rejection[];
  /** Set when the job is a port to newer libraries: what is known about the releases that broke the code. */
  portHints?: string[];
}

export function promptOf({ package: name, reference, check, draft, earlier, portHints }: Brief): string {
  const names = (...roles: string[]) =>
    shorten(
      reference.recording.outputs.filter(({ role }) => roles.includes(role)).map(({ name }) => name).join(
        ", ",
      ),
      MOST_NAMES,
    );
  const quote = ({ reason, details = [] }: Rejection) =>
    shorten([reason, ...details].join("\n"), LONGEST_FEEDBACK).replace(/^/gm, "    ");
  const rules = [
    `Edit only Python files in src/${name}/. Leave command.py, commands/, support/, sweep/ and __main__.py there as they are. To remove a module, delete it or make it empty.`,
    `Keep \`run()\` in src/${name}/pipeline.py, with the same keyword arguments and defaults. It returns ${
      reference.lean ? "the dataclass `Results`, with these fields" : "a dict with these keys"
    }: ${names("variable", "displayed") || "(none)"}`,
    reference.lean
      ? `Keep these outputs, in the same order, and every check on the data: ${
        names("figure", "chart", "file", "printed") || "(none)"
      }. All else may go.`
      : "Keep every figure, chart, written file, displayed value and printed line, in the same order.",
    "Keep the order of random draws, and every line that sets a seed. If you find a bug, keep it and mark it with a comment.",
    "Compute every result from the data and the parameters. The code is run again on other data, and must follow it.",
    "The code must not read tests/reference or the notebook, nor read or write any file, start any program or open any connection that it does not now. Add no dependency.",
    "Do not touch tests/, nbproof.toml or pytest's configuration, and add no data file or link.",
  ];
  const job = portHints
    ? "It was written for older libraries. Port it to those that are installed now, changing as little as you can."
    : "Refactor it into well-named stages: small typed functions with real parameters and results, short docstrings, and no repetition.";
  return [
    `This folder holds a Python package, ${name}, that was drafted mechanically from a Jupyter notebook. ${job} ` +
    "Its results must stay exactly the same. Nobody can answer questions, so finish the work in this one run.",
    `A pass that breaks one of these rules is thrown away:\n${rules.map((rule) => `- ${rule}`).join("\n")}`,
    check
      ? `To compare your work with the notebook's results, run exactly this command: ${check}`
      : "Do not run the code: it reaches outside its folder. It is verified when you have finished.",
    ...draft ? [`The draft does not match the notebook yet, so mend this too:\n${quote(draft)}`] : [],
    ...portHints?.length ? [quote({ reason: "What is known:", details: portHints })] : [],
    ...earlier.map((rejection, at) =>
      `Pass ${at + 1} was rejected and undone, so the files are the draft's again. Why:\n${quote(rejection)}`
    ),
  ].join("\n\n") + "\n";
}
