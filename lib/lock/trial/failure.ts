import type { Finding } from "../findings/mod.ts";
import type { Failure } from "../../running/record/execute.ts";
import type { Ran } from "../../running/record/run.ts";
import { savedErrorOf } from "../../running/record/subject.ts";
import { distributionOf, isNamespace } from "../../running/environment/distributions.ts";
import { isPython2, missingModule, PYTHON_2_ADVICE } from "../../running/environment/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { shellJoin, shorten } from "../../support/text.ts";
import { installCommand } from "../../running/environment/tools.ts";
import { cellLabel } from "../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";

const TRACEBACK_LINES = 40;
const NO_INPUT = "Nothing can answer input() here. Put the value in a variable.";

/** Where and why a run stopped, and what to do about it. */
export interface FailureJson {
  /** Of the cell; null for a pipeline that is no notebook. */
  index: number | null;
  /** `cell 5, In [9]`. */
  label?: Prose;
  source?: string;
  ename: string;
  evalue: string;
  traceback: string[];
}

export interface Circumstances {
  python: string;
  cwd: string;
  /** For a capture. */
  notebook?: { path: string; findings: Finding[] };
  /** nbproof built the environment, so nothing is to be installed into it by hand. */
  isBuilt?: boolean;
}

/** The error in one short line. */
export function errorOf({ ename, evalue }: Failure): string {
  return shorten(`${ename}: ${evalue.split("\n")[0]}`, 160);
}

export function failureJson({ cell, ename, evalue, traceback }: Failure, { scrubber }: Ran): FailureJson {
  const lines = traceback.filter((line) => !/^-{20,}$/.test(line) && (line || traceback.length > 1));
  return {
    index: cell?.index ?? null,
    label: cell && cellLabel(cell),
    source: cell && scrubber.hideSecrets(cell.source),
    ename,
    evalue,
    traceback: lines.length > TRACEBACK_LINES
      ? [...lines.slice(0, 12), "...", ...lines.slice(13 - TRACEBACK_LINES)]
      : lines,
  };
}

export function hintFor(
  failure: Failure,
  { python, cwd, notebook, isBuilt }: Circumstances,
): Prose {
  const { kind, cell, ename, evalue } = failure;
  if (kind === "timeout") return "Give it longer with --timeout, or look for a loop that does not end.";
  if (kind === "died") return "Look for os._exit(), a crash in native code, or too little memory.";
  const missing = missingModule({ evalue });
  const predicted = notebook?.findings.find(({ severity, cells }) =>
    severity === "error" && cells[0] === cell?.index
  );
  if (notebook && cell && savedErrorOf(cell) === ename) {
    return "The cell has this error saved as its output. If it is meant to fail, pass --expect-saved-errors, or tag it `raises-exception`.";
  }
  if (notebook && isPython2(failure)) return PYTHON_2_ADVICE;
  if (missing && isNamespace(missing)) {
    return `Many packages share the name \`${missing}\`. Declare or install the one that the cell means.`;
  }
  if (missing && isBuilt) {
    return `Declare the package that provides \`${missing}\` in requirements.txt, or pass --python with an interpreter that has it.`;
  }
  if (missing) {
    const command = shellJoin(installCommand(python, [distributionOf(missing)]));
    return `Install it with \`${command}\`, or pass --python with an interpreter that has it${
      notebook ? ", or pass --install" : ""
    }.`;
  }
  if (notebook && predicted?.kind === "use_before_def") {
    const repair = shellJoin(["nbproof", "repair", typedPath(notebook.path), "--out", "repaired.ipynb"]);
    return prose(predicted.message, ` \`${repair}\` looks for an order that runs.`);
  }
  if (predicted) return predicted.message;
  const hints: Record<string, string> = {
    FileNotFoundError: `It ran in ${
      typedPath(cwd) === "." ? "this folder" : `the folder ${typedPath(cwd)}/`
    }. Put the file where the code looks for it, or pass --cwd.`,
    EOFError: NO_INPUT,
    StdinNotImplementedError: NO_INPUT,
    SystemExit: cell
      ? "Remove the exit, or tag the cell `skip-execution`."
      : "The pipeline must end with exit code 0.",
    NameError:
      "Define the name before it is used. It may have come from a cell that was since changed or deleted.",
  };
  if (Object.hasOwn(hints, ename)) return hints[ename];
  return notebook
    ? "Mend the cell. If it is meant to fail, tag it `raises-exception`."
    : "Mend the pipeline, and verify again.";
}
