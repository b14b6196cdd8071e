// A pass may give a result a better name. The lock then moves with it.

import { Exceptions } from "../../lock/compare/exceptions.ts";
import { rootOf } from "../../lock/compare/moved.ts";
import type { Config } from "../../lock/options/config.ts";
import { withAccepted } from "../../lock/reference/accept.ts";
import { aliasesOf } from "../../lock/reference/aliases.ts";
import { type Reference, setsOf } from "../../lock/reference/reference.ts";
import { sampleOf } from "../../lock/reference/sample.ts";
import { saveReference } from "../../lock/reference/save.ts";
import { summaryFile } from "../../lock/reference/summary.ts";
import type { Rules } from "../../lock/trial/rules.ts";
import { failuresOf, type Verification } from "../../lock/trial/verification.ts";
import { holdsTree } from "../../running/record/recording.ts";
import type { Renamed } from "../report/refactor_summary.ts";

/** The results whose names the user did not choose or refer to: by `--keep`, `--predict`, a tag, `--artifacts` or nbproof.toml. */
export function renamableIn({ recording, lean, capture, aliases }: Reference, rules: Rules): string[] {
  if (lean?.areNamed || capture.artifacts?.length) return [];
  const placed = aliasesOf(aliases, "package");
  return recording.outputs.filter((output) => holdsTree(output) && output.role !== "display")
    .map(({ name }) => name)
    .filter((name) =>
      name !== lean?.predict?.result && !placed.has(name) && !isConfigured(name, rules.config) &&
      !rules.rename?.some((pair) => pair.startsWith(`${name}=`))
    );
}

function isConfigured(name: string, { exceptions }: Config): boolean {
  const roots = new Exceptions(exceptions.map(({ glob }) => ({ glob: rootOf(glob) })));
  roots.at([name]);
  return [...roots.matched].some(({ glob }) => glob !== "*");
}

/** The missing results whose values a run has under one new name each. */
export function renamesSeenIn(verification: Verification, renamable: string[]): Renamed[] {
  return failuresOf(verification).flatMap(({ name, moved_to: to }) =>
    to && rootOf(to) === to && renamable.includes(name) ? [{ from: name, to }] : []
  );
}

/** Why the other results that seem renamed were not taken as such. */
export function refusedRenames(verification: Verification, renamable: string[]): string[] {
  return failuresOf(verification).flatMap(({ name, moved_to, may_be }) => {
    if (!moved_to && !may_be) return [];
    const why = !renamable.includes(name)
      ? "it may not be changed"
      : may_be
      ? `its value is also that of ${may_be.join(" and ")}`
      : "it must stay a result of its own";
    return `Keep the name ${name}: ${why}.`;
  });
}

export function rulesWith(renamed: Renamed[], rules: Rules): Rules {
  return { ...rules, rename: [...rules.rename ?? [], ...renamed.map(({ from, to }) => `${from}=${to}`)] };
}

/** Locks the results under their new names, in the parameter sets and the sample too. The notebook keeps its own. */
export function moveLock(reference: Reference, renamed: Renamed[]): Reference {
  if (!renamed.length) return reference;
  const move = (one: Reference) => {
    const changes = new Map(one.recording.outputs.flatMap((output) => {
      const movedTo = holdsTree(output) && renamed.find(({ from }) => from === output.name)?.to;
      return movedTo ? [[output, { name: output.name, role: output.role, now: null, movedTo }] as const] : [];
    }));
    const lock = withAccepted(one, changes, "package", one.blobs);
    return saveReference(one.folder, lock, one.blobs, summaryFile(lock, one.blobs));
  };
  const sample = sampleOf(reference);
  [...setsOf(reference).values(), ...sample ? [sample] : []].forEach(move);
  return move(reference);
}
