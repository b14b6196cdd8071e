import type { Output } from "../../running/record/recording.ts";
import type { Subject } from "../../running/record/subject.ts";

/** Who makes an output: the notebook, or any code that stands in for it. */
export type Side = "notebook" | "package";

/** By the name that an output is locked under, where each side has it, if not under that name. */
export type Aliases = Partial<Record<Side, Record<string, string>>>;

export function sideOf({ kind }: Subject): Side {
  return kind === "notebook" ? "notebook" : "package";
}

export function aliasesOf(aliases: Aliases | undefined, side: Side): Map<string, string> {
  return new Map(Object.entries(aliases?.[side] ?? {}));
}

function withNames(outputs: Output[], names: ReadonlyMap<string, string>): Output[] {
  return outputs.map((output) => ({ ...output, name: names.get(output.name) ?? output.name }));
}

/** A notebook's outputs, under the names that they are locked by. */
export function namedAsLocked(outputs: Output[], aliases?: Aliases): Output[] {
  const names = new Map([...aliasesOf(aliases, "notebook")].map(([locked, own]) => [own, locked]));
  const taken = new Set(names.values());
  // Another output of the notebook may have had the name first.
  return withNames(outputs.filter(({ name }) => names.has(name) || !taken.has(name)), names);
}

/** A reference's outputs, under the notebook's own names. */
export function namedAsInNotebook(outputs: Output[], aliases?: Aliases): Output[] {
  return withNames(outputs, aliasesOf(aliases, "notebook"));
}

/**
 * After `side` has moved the output `from` to `to`. A new name becomes the locked one, and the other side keeps its
 * own. A place inside another value, such as `scores[0]`, is only remembered.
 */
export function afterMove(
  aliases: Aliases | undefined,
  side: Side,
  { name: from, role }: Output,
  to: string,
): { name: string; aliases: Aliases } {
  const name = role === "file" || /^[\p{L}_][\p{L}\d_]*$/u.test(to) ? to : from;
  const updated = (one: Side) => {
    const places = aliasesOf(aliases, one);
    const place = one === side ? to : places.get(from) ?? from;
    places.delete(from);
    return Object.fromEntries(place === name ? places : places.set(name, place));
  };
  return { name, aliases: { notebook: updated("notebook"), package: updated("package") } };
}
