import { dirname } from "node:path";
import { type Blobs, keyOf } from "../../running/record/blobs.ts";
import { pathOf } from "../../running/record/names.ts";
import { entriesOf } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { byHashedName, hashedName, hashedOutput, isHashedName } from "../compare/hashed.ts";
import type { Lock } from "./lock.ts";

const HOLDS_A_NAME = /^(name|link|path|what|\d+)$/;

/** What git gets of a private lock: a hash in place of each value, and of each name that came from the data. */
export function hashedLock(lock: Lock, blobs: Blobs): Lock {
  const { sources = [], names = [] } = lock.privacy ?? {};
  const hidden = new Set(names);
  const outputs = lock.recording.outputs.map((output) => hashedOutput(output, blobs));
  const types = Object.entries(lock.cells.types ?? {}).map(([cell, byName]) => [
    cell,
    Object.fromEntries(Object.entries(byName).filter(([name]) => !hidden.has(name))),
  ]);
  const cells = { ...lock.cells, types: Object.fromEntries(types) };
  // A finding quotes values and warnings.
  const bare = {
    ...lock,
    cells,
    findings: [],
    privacy: { sources },
    recording: { ...lock.recording, outputs },
  };
  return withNames(
    bare,
    (name) => name.split("/").map((part) => hidden.has(part) ? hashedName(part) : part).join("/"),
  );
}

/** The committed `summary.md`. It shows a reviewer which outputs a change has reached. */
export function hashedSummary({ recording }: Lock): string {
  const lines = recording.outputs.map(({ name, data, content, unstable, hashed }) => {
    const values = content ?? data;
    const hash = hashed?.steady ?? (values && !unstable?.[""] ? sha256(keyOf(values)) : undefined);
    return `    ${name.replace(/[\r\n]/g, " ")}: ${hash ? `#${hash.slice(0, 8)}` : "unstable"}\n`;
  });
  const where = "The run read private data, so its values are in `local/summary.md`, which git ignores.";
  return `# Locked outputs\n\nWritten by nbproof for reviewers. ${where}\n\n${lines.join("")}`;
}

/** A hashed lock, with the names of the files that lie here, so that they are guarded and checked as usual. */
export function withNamesOnDisk(lock: Lock): Lock {
  const listings = new Map<string, Map<string, string>>();
  const namesIn = (folder: string) => {
    if (!listings.has(folder)) listings.set(folder, byHashedName(entriesOf(folder).map(({ name }) => name)));
    return listings.get(folder);
  };
  const names = new Set<string>();
  const found = (name: string) =>
    name.split("/").reduce((parts: string[], part) => {
      if (!isHashedName(part)) return [...parts, part];
      const folder = dirname(pathOf([...parts, part].join("/"), lock.conditions.cwd));
      const real = namesIn(folder)?.get(part) ?? part;
      if (real !== part) names.add(real);
      return [...parts, real];
    }, []).join("/");
  const named = withNames(lock, found);
  return { ...named, privacy: { sources: named.privacy?.sources ?? [], names: [...names] } };
}

/** Changes each text that may name a file or a variable. Any list in a lock may. */
function withNames(lock: Lock, change: (name: string) => string): Lock {
  const changed: Lock = JSON.parse(
    JSON.stringify(lock),
    (key, value) => typeof value === "string" && HOLDS_A_NAME.test(key) ? change(value) : value,
  );
  const { notebook: { path }, conditions, capture, aliases } = lock;
  const entries = (byName: Record<string, string>) =>
    Object.fromEntries(Object.entries(byName).map((entry) => entry.map(change)));
  const { accepted, unstable } = capture;
  return {
    ...changed,
    notebook: { ...changed.notebook, path },
    conditions,
    capture: { ...capture, accepted: accepted && entries(accepted), unstable: unstable?.map(change) },
    aliases: aliases &&
      Object.fromEntries(Object.entries(aliases).map(([side, places]) => [side, entries(places ?? {})])),
  };
}
