import { cutLike, isHashedName, withValuesFrom } from "../compare/hashed.ts";
import { movedMasks } from "../compare/unstable_lines.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import type { Output, PrintedLine, Recording } from "../../running/record/recording.ts";
import { unique } from "../../support/collections.ts";
import { hashOfOutput } from "./accepted.ts";
import { afterMove, type Side } from "./aliases.ts";
import type { OutputChange, Pending } from "./pending.ts";
import type { Lock, Privacy } from "./reference.ts";

/** The lock, with each of its outputs that `changes` holds as `side` now gives it. */
export function withAccepted(
  lock: Lock,
  changes: ReadonlyMap<Output, OutputChange>,
  side: Side,
  blobs: Blobs,
): Lock {
  let { aliases } = lock;
  const names = new Map<string, string | null>();
  const accepted = new Map(Object.entries(lock.capture.accepted ?? {}));
  const outputs = lock.recording.outputs.flatMap((output) => {
    const change = changes.get(output);
    if (!change) return [output];
    if (change.movedTo) {
      const moved = afterMove(aliases, side, output, change.movedTo);
      aliases = moved.aliases;
      names.set(output.name, moved.name);
      const digest = accepted.get(output.name);
      if (digest && accepted.delete(output.name)) accepted.set(moved.name, digest);
      return [{ ...output, name: moved.name }];
    }
    if (side === "notebook") accepted.delete(output.name);
    else if (!accepted.has(output.name)) accepted.set(output.name, hashOfOutput(output, blobs));
    if (!change.now) names.set(output.name, null);
    return change.now ? [keepingInstability(output, { ...change.now, name: output.name }, blobs)] : [];
  });
  const results = lock.lean?.results.flatMap((result) => {
    const name = names.get(result.name);
    return name === null ? [] : [{ ...result, name: name ?? result.name }];
  });
  const lean = lock.lean && results && { ...lock.lean, results };
  const capture = { ...lock.capture, accepted: accepted.size ? Object.fromEntries(accepted) : undefined };
  const privacy = lock.privacy && afterRenames(lock.privacy, names);
  return { ...lock, capture, aliases, lean, privacy, recording: { ...lock.recording, outputs } };
}

/** Where the old name came from the data, so may any part of the new one. */
function afterRenames(privacy: Privacy, renames: ReadonlyMap<string, string | null>): Privacy {
  const { names = [] } = privacy;
  const added = [...renames].flatMap(([from, to]) => {
    const old = from.split("/");
    const isFromData = old.some((part) => names.includes(part) || isHashedName(part));
    return to && isFromData ? to.split("/").filter((part) => !old.includes(part)) : [];
  });
  return { ...privacy, names: unique([...names, ...added]) };
}

/** Masks name a value's parts by path, which still holds, and printed lines by number, which may not. */
function keepingInstability(locked: Output, now: Output, blobs: Blobs): Output {
  if (locked.hashed?.cuts) return { ...now, unstable: cutLike(locked, now, blobs).unstable };
  const [{ role, data, unstable }] = withValuesFrom([locked], [now], blobs);
  if (role !== "printed" || !unstable || !data || !now.data) return { ...now, unstable };
  const [old, fresh] = [data, now.data].map((lines) => blobs.json<PrintedLine[]>(lines));
  return { ...now, unstable: movedMasks(old, unstable, fresh) };
}

/** With every difference accepted, the inputs and versions that explain a later one are those of today. */
export function broughtUpToDate(recording: Recording, { inputs, environment }: Pending): Recording {
  const now = { ...environment.packages.direct, ...environment.packages.indirect };
  const versions = (group: "direct" | "indirect") =>
    Object.fromEntries(
      Object.entries(recording.environment.packages[group]).map((
        [name, version],
      ) => [name, now[name] ?? version]),
    );
  return {
    ...recording,
    inputs: recording.inputs.map((input) => inputs.find(({ name }) => name === input.name) ?? input),
    environment: { ...environment, packages: { direct: versions("direct"), indirect: versions("indirect") } },
  };
}

/** The lock in the environment that `upgrade` tried. A candidate's run does not tell direct dependencies from others. */
export function upgraded(lock: Lock, { environment, upgrade }: Pending): Lock {
  const all = Object.entries({ ...environment.packages.direct, ...environment.packages.indirect });
  const group = (isDirect: boolean) =>
    Object.fromEntries(
      all.filter(([name]) => name in lock.recording.environment.packages.direct === isDirect),
    );
  const packages = { ...environment.packages, direct: group(true), indirect: group(false) };
  return {
    ...lock,
    capture: { ...lock.capture, environment: undefined, recipe: upgrade?.recipe },
    recording: { ...lock.recording, environment: { ...environment, packages } },
  };
}
