import { dirname, isAbsolute, join, relative, resolve, sep } from "node:path";

export const IS_WINDOWS: boolean = Deno.build.os === "windows";

export function homeDir(): string | undefined {
  return Deno.env.get(IS_WINDOWS ? "USERPROFILE" : "HOME") || undefined;
}

/** What is at `path`, following links, or undefined when nothing can be seen there. */
export function statOf(path: string): Deno.FileInfo | undefined {
  try {
    return Deno.statSync(path);
  } catch {
    return undefined;
  }
}

export function exists(path: string): boolean {
  return statOf(path) !== undefined;
}

/** An absolute path with the links in its existing part resolved. */
export function realPath(path: string): string {
  const absolute = resolve(path);
  try {
    return Deno.realPathSync(absolute);
  } catch {
    const parent = dirname(absolute);
    return parent === absolute ? absolute : join(realPath(parent), relative(parent, absolute));
  }
}

/** Whether `path` is `folder` or lies below it. */
export function isInside(folder: string, path: string): boolean {
  const way = relative(folder, path);
  return way !== ".." && !way.startsWith(`..${sep}`) && !isAbsolute(way);
}

/** `folder`, then each folder above it. */
export function* upwards(folder: string): Iterable<string> {
  for (let at = resolve(folder), below = ""; at !== below; below = at, at = dirname(at)) yield at;
}

/** A relative path with forward slashes, the same on every system. */
export function portableRelative(from: string, to: string): string {
  return relative(from, to).replaceAll(sep, "/") || ".";
}

export function withTilde(path: string): string {
  const home = homeDir();
  return home && dirname(home) !== home && isAbsolute(path) && isInside(home, path)
    ? join("~", relative(home, path))
    : path;
}

/** The path as a user would type it from the working directory. */
export function typedPath(path: string): string {
  return isInside(Deno.cwd(), path) ? relative(Deno.cwd(), path) || "." : path;
}

/** The folder of the git repository that holds `path`. */
export function gitRoot(path: string): string | undefined {
  return [...upwards(path)].find((folder) => exists(join(folder, ".git")));
}
