import { dirname, join, resolve, sep } from "node:path";
import { homeDir, isInside, portableRelative, upwards, withTilde } from "../../support/paths.ts";

/**
 * The name that a reference stores for a path. It is relative to `from`, so that the project can move. A path that
 * shares only the home folder or the root with `from` would not move with it, and keeps a fixed name.
 */
export function storedName(path: string, from: string): string {
  const shared = [...upwards(from)].find((folder) => isInside(folder, path));
  const isProject = shared !== undefined && shared !== homeDir() && shared !== dirname(shared);
  const moveTogether = isProject || shared === from || shared === path;
  return moveTogether ? portableRelative(from, path) : fixedName(path);
}

/** For a path that stays where it is when the project moves. */
export function fixedName(path: string): string {
  return withTilde(path).replaceAll(sep, "/");
}

export function pathOf(name: string, from: string): string {
  return /^~(\/|$)/.test(name) ? join(homeDir() ?? "", name.slice(1)) : resolve(from, name);
}
