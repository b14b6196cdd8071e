import assert from "node:assert/strict";
import { outcomesOf } from "../../lib/lock/trial/verification.ts";
import { Project, PYTHON } from "../support/project.ts";

/** A Python expression, and edits of it that must (`wrong`) or must not (`same`) be seen as a change. */
export interface Pair {
  value: string;
  same?: [string, string][];
  wrong?: [string, string][];
}

/**
 * Judges every edit with one capture and one verify: each gets a variable of its own, or a file when `ending` is
 * given and the expression writes to `path`.
 */
export async function judgePairs(
  setup: string,
  pairs: (Pair & { ending?: string })[],
  flags: string[] = [],
  python = PYTHON,
) {
  const cases = pairs.flatMap(({ value, same = [], wrong = [], ending }) =>
    [
      [["", ""], ...same].map((edit) => ({ edit, passes: true })),
      wrong.map((edit) => ({ edit, passes: false })),
    ].flat()
      .map(({ edit: [old, edited], passes }) => {
        assert.ok(value.includes(old), `${value} has no ${old}`);
        return { value, edited: value.replace(old, () => edited), passes, ending };
      })
  ).map((one, at) => ({ ...one, name: one.ending ? `f${at}.${one.ending}` : `v${at}` }));
  const code = (side: "value" | "edited") =>
    cases.map((one) =>
      one.ending ? `_ = (lambda path: ${one[side]})('${one.name}')` : `${one.name} = ${one[side]}`
    ).join("\n");
  using project = new Project({ "candidate.py": `${setup}\n${code("edited")}\n` });
  project.env.NBPROOF_PYTHON = python;
  project.notebook([setup, code("value")]);
  await project.nbproof(["capture", "nb.ipynb", "--repeat", "2"]);
  const { json } = await project.nbproof([
    "verify",
    "-p",
    "candidate.py",
    "-r",
    "nb.ipynb",
    "--json",
    ...flags,
  ], 1);
  const outcomes = new Map(outcomesOf(json).map((outcome) => [outcome.name, outcome]));
  const mistakes = cases.filter(({ name, passes }) => outcomes.get(name)?.passed !== passes).map(
    ({ name, value, edited }) => {
      const { status, detail, differences, left_out } = outcomes.get(name) ?? {};
      return `${value} -> ${edited}: ${status} ${JSON.stringify([detail, differences?.[0], left_out])}`;
    },
  );
  assert.equal(mistakes.join("\n"), "");
  return (edited: string) => outcomes.get(cases.find((one) => one.edited.includes(edited))!.name)!;
}
