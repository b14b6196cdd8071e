import { UserError } from "../support/errors.ts";

export const GROUPS = ["read", "edit", "exec", "pipeline"] as const;

export type Group = (typeof GROUPS)[number];

/** The groups that `--tools` turns on. */
export function groupsOf(words: readonly string[] = GROUPS): Group[] {
  const unknown = words.find((word) => ![...GROUPS, "all"].includes(word));
  if (unknown !== undefined || !words.length) {
    throw new UserError(
      `There is no group of tools named "${unknown ?? ""}".`,
      `Give --tools some of ${GROUPS.join(",")}, or all.`,
    );
  }
  return GROUPS.filter((group) => words.includes(group) || words.includes("all"));
}
