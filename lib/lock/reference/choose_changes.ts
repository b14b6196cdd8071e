import { UserError } from "../../support/errors.ts";
import { listed, shellJoin } from "../../support/text.ts";
import { Exceptions } from "../compare/exceptions.ts";
import type { OutputChange, Pending } from "./pending.ts";

/**
 * The changes that the words of `accept` name, or all if there are none. A word is a glob, or `OLD=NEW` for an
 * output whose value is in several places. Without such a word, that output stays as it is locked.
 */
export function changesNamed(words: string[], { changes }: Pending): OutputChange[] {
  const choices = new Map(changes.flatMap(choicesFor));
  const chosen = words.flatMap((word) => choices.get(word) ?? []);
  const globs = new Exceptions(
    words.filter((word) => !choices.has(word)).map((glob) => ({ glob, optional: true })),
  );
  // An output that has moved answers to its new name too.
  const named = changes.filter(({ name, movedTo = name }) =>
    !words.length || globs.at([name, movedTo]).optional
  );
  const unknown = globs.all.find((glob) => !globs.matched.has(glob))?.glob;
  const taken = [...chosen, ...named.filter(({ mayBe }) => !mayBe)];
  const open = unknown === undefined
    ? !taken.length && named.at(0)
    : changes.find(({ name, mayBe }) => mayBe && unknown.startsWith(`${name}=`));
  if (open) throw new UserError(unclearMove(open), howToChoose(open));
  if (unknown === undefined) return taken;
  throw new UserError(
    `\`${unknown}\` did not differ in the last verify.`,
    `These did: ${changes.map(({ name }) => name).join(", ")}.`,
  );
}

export function unclearMove({ name, mayBe = [] }: OutputChange): string {
  return `${name} is gone. Its value is in ${listed(mayBe, 8)}, which may be chance.`;
}

export function howToChoose({ name, mayBe = [] }: OutputChange): string {
  const [move, drop] = [mayBe[0], ""].map((place) => shellJoin([`${name}=${place}`]));
  return `Give \`accept\` its new place, as in \`${move}\`, or \`${drop}\` to stop locking it.`;
}

/** Each word that settles where this output is, and the change that it makes. */
function choicesFor(change: OutputChange): [word: string, change: OutputChange][] {
  const places = change.mayBe ? [...change.mayBe, ""] : [];
  return places.map((place) => [`${change.name}=${place}`, { ...change, movedTo: place || undefined }]);
}
