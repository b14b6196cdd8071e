const WORD = /(?<![.\p{L}\w])[\p{L}_][\p{L}\w]*/gu;
const CALLED_WORD = /(?<![.\p{L}\w])[\p{L}_][\p{L}\w]*(?=[.(])/gu;
const AFTER_AT = /(?<=@)[\p{L}\w]+/gu;
const TABLE = /(?<=\b(?:from|join)\s+)[\p{L}\w]+/giu;

/**
 * Callees that look their caller's variables up by the names in a string: which strings can be meant, where the
 * names are in them, and the same inside a function, where a bare word is far more often a column.
 */
const READERS: [callee: RegExp, string: RegExp, names: RegExp, inFunction: RegExp][] = [
  [/\.(query|eval)$/, /@/, AFTER_AT, AFTER_AT],
  [/^(eval|exec|timeit\.\w+|(pd|pandas)\.eval|(ne|numexpr)\.evaluate)$/, /./, WORD, WORD],
  [/^sm\w*\.|formula|\b(ols|glm|logit|dmatri\w+|model_matrix)$/, /~|\w\(/, WORD, CALLED_WORD],
  [/\b(sql|query|execute|\w*sqldf)$/, /\bfrom\s/i, TABLE, TABLE],
];

/**
 * The variables that a call may read through its first argument, which is one of `texts`: `limit`, for
 * `df.query("a > @limit")`. With `seesFrames`, SQL can name a data frame as a table.
 */
export function namesInStrings(
  callee: string,
  texts: () => string[],
  { inFunction = false, seesFrames = false },
): string[] {
  return READERS.filter(([pattern, , names]) => pattern.test(callee) && (seesFrames || names !== TABLE))
    .flatMap(([, string, atTop, inside]) =>
      texts().filter((text) => string.test(text)).flatMap((text) =>
        text.match(inFunction ? inside : atTop) ?? []
      )
    );
}
