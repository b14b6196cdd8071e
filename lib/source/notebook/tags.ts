const NBVAL: [tag: string, ownTag: string, comment: RegExp][] = [
  ["skip-execution", "nbval-skip", /^[ \t]*#+[ \t]*NBVAL_SKIP\b/m],
  ["raises-exception", "nbval-raises-exception", /^[ \t]*#+[ \t]*NBVAL_RAISES_EXCEPTION\b/m],
];

/** A cell's tags, with Jupyter's added where it carries nbval's tags or comments. */
export function tagsOf(stored: string[], source: string): string[] {
  const implied = NBVAL.filter(([, ownTag, comment]) => stored.includes(ownTag) || comment.test(source));
  return [...new Set([...stored, ...implied.map(([tag]) => tag)])];
}
