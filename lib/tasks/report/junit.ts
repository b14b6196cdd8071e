import { escapeXml } from "../../support/text.ts";
import { evidenceText } from "../../support/evidence.ts";
import { differenceLines, errorLines } from "./verify_text.ts";
import { causesOf } from "./wording.ts";
import { blocksLines, type Checked, hasFailed, nameOfChecked } from "./checked.ts";

/** A test case for each notebook and package. A difference is a failure, and a run that could not be judged is an error. */
export function junitXml(notebooks: Checked[]): string {
  const problemOf = (checked: Checked) =>
    !hasFailed(checked)
      ? undefined
      : ["differs", "inconclusive"].includes(checked.verdict)
      ? "failure"
      : "error";
  const cases = notebooks.map((checked) => {
    const { seconds, verdict, reason, verify } = checked;
    const [tag, name] = [problemOf(checked), escapeXml(nameOfChecked(checked))];
    const text = [
      reason,
      ...verify.error ? errorLines(verify.error) : differenceLines(verify),
      ...causesOf(verify),
      ...blocksLines(checked),
    ].join("\n");
    const problem = tag
      ? `<${tag} type="${verdict}" message="${escapeXml(String(reason))}">${escapeXml(text)}</${tag}>`
      : checked.skipped
      ? `<skipped message="${escapeXml(String(reason))}"/>`
      : "";
    return `    <testcase classname="nbproof" name="${name}" file="${name}" time="${
      seconds.toFixed(2)
    }">${problem}</testcase>\n`;
  });
  const amount = (tag: string) => notebooks.filter((checked) => problemOf(checked) === tag).length;
  const counts = `tests="${notebooks.length}" failures="${amount("failure")}" errors="${amount("error")}"`;
  return evidenceText(
    `<?xml version="1.0" encoding="UTF-8"?>\n<testsuites ${counts}>\n  <testsuite name="nbproof check" ${counts}>\n${
      cases.join("")
    }  </testsuite>\n</testsuites>\n`,
  );
}
