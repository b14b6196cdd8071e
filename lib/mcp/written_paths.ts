import { dirname, join } from "node:path";
import {
  defaultPackageFolder,
  findReference,
  notebookOf,
  packageOf,
  referencesBelow,
} from "../lock/reference/find_reference.ts";
import { entriesOf, isEnvironment } from "../support/file_system.ts";
import { realPath, statOf, upwards } from "../support/paths.ts";

/** The folders in a package, or in a reference, that nbproof writes below. */
const WRITTEN_BELOW = "src tests .github .nbproof .nbproof-local blobs large local sets".split(" ");

/**
 * The places that a command may write to though no argument names them, and the links among those. A server that is
 * confined to a root must check where each leads.
 */
export function writtenPaths(
  isInRoot: (path: string) => boolean,
  given: Partial<Record<string, unknown>>,
): string[] {
  const [notebook, out, cwd, reference] = ["notebook", "out", "cwd", "reference"].map((name) =>
    typeof given[name] === "string" && given[name] || undefined
  );
  const found = reference && referenceIfThere(reference);
  const starts = [notebook && dirname(notebook), cwd, found].flatMap((path) =>
    path ? [...upwards(path)] : []
  );
  const states = starts.filter(isInRoot).map((folder) => join(folder, ".nbproof"));
  const outs = [out ?? (notebook && defaultPackageFolder(notebook)), found].flatMap((path) => path || []);
  const inOuts = outs.flatMap((folder) => entriesOf(folder).map(({ name }) => [join(folder, name), name]))
    .filter(([path, name]) => WRITTEN_BELOW.includes(name) || statOf(path)?.isFile).map(([path]) => path);
  return [...outs, ...[...states, ...inOuts, ...found ? [`${found}.verify`] : []].flatMap(withLinksBelow)];
}

/** The same for a command that reruns the locks at or below `path`, with the notebooks that they name. */
export function writtenByReruns(isInRoot: (path: string) => boolean, path: string): string[] {
  const isFolder = statOf(path)?.isDirectory;
  return [...referencesBelow(isFolder ? path : dirname(path))].flatMap((reference) => {
    const notebook = notebookOf(reference);
    if (!isFolder && notebook !== realPath(path)) return [];
    const places = { notebook, reference, out: packageOf(reference) ?? reference };
    return [...notebook ? [notebook] : [], ...writtenPaths(isInRoot, places)];
  });
}

/** The command itself says what is wrong with a reference. */
function referenceIfThere(given: string): string | undefined {
  try {
    return findReference(given);
  } catch {
    return undefined;
  }
}

/** An environment links to its Python, and a kept file may be a link. nbproof writes through neither. */
function withLinksBelow(path: string): string[] {
  const below = isEnvironment(path) || /\.nbproof[\\/](displaced|runs)$/.test(path) ? [] : entriesOf(path);
  return [
    path,
    ...below.flatMap(({ name, isSymlink, isDirectory }) =>
      isSymlink ? [join(path, name)] : isDirectory ? withLinksBelow(join(path, name)) : []
    ),
  ];
}
