import type { Trial } from "../../lock/trial/judge.ts";
import { failuresOf } from "../../lock/trial/verification.ts";

/** As Python prints one: the place, the category and message, and below them the line of code. */
const WARNING =
  /:\d+: (\w*(?:Deprecation|Future|Pandas\d|ChainedAssignment)\w*: [^]*?)(?:\n {2}(\S.*)\n(?=\S+:\d+: |$)|\n(?=\S+:\d+: )|$)/g;

/** What the `older` runs warned of, for the line that now stops, or else in the earliest cell that now differs. */
export function earlierWarnings({ verification }: Trial, older: Trial[]): string[] {
  const { error } = verification;
  const cell = error ? error.index : failuresOf(verification)[0]?.cell;
  const traceback = error?.traceback.join("\n") ?? "";
  const warnings = older.flatMap(({ candidate }) =>
    [...candidate?.transcript.stderr ?? []].flatMap(([index, text]) =>
      [...candidate?.scrubber.hideSecrets(text).matchAll(WARNING) ?? []].map(([, message, code]) => (
        { index, code, message: message.replace(/\s+/g, " ").trim().slice(0, 500) }
      ))
    )
  );
  const ofTheLine = warnings.filter(({ code }) => code && traceback.includes(code));
  // A package has no cells, so there any warning may be the one.
  const found = ofTheLine.length
    ? ofTheLine
    : warnings.filter(({ index }) => index === cell || (index === undefined && !error));
  return [...new Set(found.map(({ message }) => message))].slice(0, 5);
}
