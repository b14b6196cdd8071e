import { join } from "node:path";
import { entriesOf } from "../../../support/file_system.ts";
import { sha256IfFile } from "../../../support/hash.ts";
import { realPath, statOf } from "../../../support/paths.ts";
import type { Consulted } from "./consulted.ts";

/** How code depends on a path: `content` is a read, and the others are as in `Lookup`. */
export type Dependence = "content" | "exists" | "size" | "stat" | "names" | "entries";
export type Probe = [how: Dependence, path: string];

/** The system makes these up anew at each read. */
const MACHINE = /^\/(proc|sys|dev)(\/|$)(?!shm\/)/;

/** What code has learned of the files, other than by reading the user's. */
export function probesOf(consulted: Consulted): Probe[] {
  const each = (how: Dependence, ...sets: Set<string>[]) =>
    sets.flatMap((paths) => [...paths]).filter((path) => !MACHINE.test(path)).map((
      path,
    ): Probe => [how, path]);
  return [
    ...each("content", consulted.log),
    ...each("exists", consulted.exists),
    ...each("size", consulted.size),
    ...each("stat", consulted.stat, consulted.elsewhere),
    ...each("names", consulted.names),
    ...each("entries", consulted.entries),
  ];
}

/** What a probe would find now, as text. The paths that `isLeftOut` count as absent. */
export function stateOf([how, path]: Probe, isLeftOut: (path: string) => boolean = () => false): string {
  const real = realPath(path);
  const found = isLeftOut(real) ? undefined : statOf(path);
  if (!found) return "";
  if (how === "content") return sha256IfFile(path) ?? "no file";
  if (how === "exists") return `${real} ${found.mode ?? found.isDirectory}`;
  if (how === "size") return String(found.size);
  if (how === "stat") return `${real} ${found.mode} ${found.size} ${found.mtime?.getTime()}`;
  const entries = entriesOf(path).filter(({ name }) => name !== ".nbproof" && !isLeftOut(join(real, name)));
  const described = entries.map(({ name, isDirectory }) =>
    `${name} ${how === "entries" ? stateOf(["stat", join(path, name)]) : isDirectory}`
  );
  return [real, ...described.sort()].join("\n");
}
