import type { Config } from "../options/config.ts";
import { type CompareOptions, VERIFY_FLAGS } from "../options/prove_flags.ts";
import type { Subject } from "../../running/record/subject.ts";
import { aliasesOf, sideOf } from "../reference/aliases.ts";
import type { Lock, Reference } from "../reference/reference.ts";
import { UserError } from "../../support/errors.ts";
import { shorten } from "../../support/text.ts";

/** How a candidate is compared: the options that were typed or configured, and the exceptions of `nbproof.toml`. */
export interface Rules extends CompareOptions {
  config: Config;
}

/** The rules of a package's lock test, which is `verify --strict`. */
export function lockTestRules(config: Config): Rules {
  return { ...config.withDefaults({ strict: true }, VERIFY_FLAGS), config };
}

/** The rules for a notebook against its own reference. It has no need of the renames that a package has. */
export function notebookRules(config: Config): Rules {
  return { ...lockTestRules(config), rename: undefined };
}

/** By an output's name in the reference, its name in the candidate. */
export function renamesOf(
  options: CompareOptions,
  { aliases }: Pick<Lock, "aliases">,
  subject: Subject,
): Map<string, string> {
  return new Map([...aliasesOf(aliases, sideOf(subject)), ...typedRenames(options)]);
}

function typedRenames({ rename = [] }: CompareOptions): Map<string, string> {
  return new Map(rename.map((pair) => {
    const [, from, to] = /^([^=]+)=(.+)$/.exec(pair) ?? [];
    if (!from) throw new UserError(`--rename ${pair} lacks a name.`, "Write it as --rename REF=NEW.");
    return [from, to];
  }));
}

/** Throws unless the reference has each output that `--artifacts` and `--rename` name. */
export function checkNames(options: CompareOptions, { recording }: Reference): void {
  const names = recording.outputs.map(({ name }) => name);
  const unknown = [...typedRenames(options).keys(), ...options.artifacts ?? []].find((name) =>
    !names.includes(name)
  );
  if (!unknown) return;
  throw new UserError(
    `The reference has no output \`${unknown}\`.`,
    `Its outputs are ${shorten(names.join(", "), 400)}.`,
  );
}
