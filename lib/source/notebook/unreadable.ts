import { UserError } from "../../support/errors.ts";

export const LIMITS = { bytes: 512 * 2 ** 20, cells: 50_000, nesting: 200 } as const;

export const RESTORE = "Restore it from version control or from .ipynb_checkpoints.";

export const SAVE_AS_UTF8 = "Save it as UTF-8.";

/** A refusal that names the file: `cause` continues "nb.ipynb ...". */
export function unreadable(path: string, cause: string, nextStep: string): UserError {
  return new UserError(`${path} ${cause}.`, nextStep);
}

/** What gets saved under a notebook's name by mistake. */
const LOOKALIKES: [sign: RegExp, cause: string, nextStep: string][] = [
  [/^[\s\0]*$/, "is empty", `Save the notebook again. ${RESTORE}`],
  [
    /^version https:\/\/git-lfs\./,
    "is a Git LFS pointer, not the notebook itself",
    "Fetch the notebook with `git lfs pull`.",
  ],
  [
    /^\s*<(!doctype|html|head|body|\?xml|!--)/i,
    "is a web page (HTML), not a notebook",
    'Download the notebook itself: on GitHub, use the "Raw" button.',
  ],
  [
    // deno-lint-ignore no-control-regex
    /^(PK\x03\x04|\x1f\ufffd|%PDF-|\ufffdPNG)/,
    "is an archive or another binary file",
    "Give the notebook itself.",
  ],
  [/^.?\0.\0/s, "is UTF-16 without a byte-order mark", SAVE_AS_UTF8],
];

export function refuseLookalikes(path: string, text: string): void {
  for (const [sign, cause, nextStep] of LOOKALIKES) {
    if (sign.test(text)) throw unreadable(path, cause, nextStep);
  }
}

export function refuseMergeConflict(path: string, text: string): void {
  const start = text.search(/^<{7} /m);
  if (start === -1 || !/^>{7} /m.test(text)) return;
  throw unreadable(
    path,
    `has an unresolved merge conflict at line ${text.slice(0, start).split("\n").length}`,
    "Resolve it (nbdime helps with notebooks), or take one side with `git checkout --ours` or `--theirs`.",
  );
}

export function refuseTooManyCells(path: string, cells: number): void {
  if (cells <= LIMITS.cells) return;
  throw unreadable(path, `has ${cells} cells, past the limit of 50,000`, "Split it into several notebooks.");
}
