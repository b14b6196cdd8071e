import { dirname, join, resolve } from "node:path";
import ignore, { type Ignore } from "ignore";
import { entriesOf, isEnvironment } from "../../support/file_system.ts";
import { readText } from "../../support/encoding.ts";
import { namesJupyter } from "./markdown.ts";
import { isMarkdownFile, isPythonFile } from "./read.ts";
import { gitRoot, isInside, portableRelative, realPath, statOf, upwards } from "../../support/paths.ts";

const SKIPPED =
  /^(?:\.git|\.ipynb_checkpoints|\.virtual_documents|\.nbproof|node_modules|site-packages|__MACOSX)$/;
const MARKS_A_CELL = /^# ?%%(?!\S)|^# COMMAND -{5,}/m;

/** The patterns of one ignore file, and the folder that they start from. */
type Patterns = [folder: string, patterns: Ignore];

/**
 * Absolute paths, each once: every file that is named, and below every folder the `.ipynb` files, the `.py` files
 * with `# %%` cells and the Markdown notebooks, leaving out checkpoints, Python environments and what git ignores.
 */
export function findNotebooks(paths: readonly string[]): string[] {
  const found = new Map<string, string>();
  for (const path of paths.map((path) => resolve(path))) {
    for (const file of statOf(path)?.isDirectory ? search(path, patternsAbove(path)) : [path]) {
      const real = realPath(file);
      if (!found.has(real)) found.set(real, file);
    }
  }
  return [...found.values()];
}

function* search(folder: string, outer: Patterns[]): Iterable<string> {
  const rules = [...outer, ...patternsIn(join(folder, ".gitignore"), folder)];
  // A link to a folder is not `isDirectory`, so a loop of links is never entered.
  for (const { name, isDirectory } of entriesOf(folder).sort((a, b) => a.name < b.name ? -1 : 1)) {
    const path = join(folder, name);
    if (!isDirectory) {
      if (/^(?!\._).+\.(?:ipynb|py|q?md)$/i.test(name) && !isIgnored(rules, path) && isNotebook(path)) {
        yield path;
      }
    } else if (!SKIPPED.test(name) && !isIgnored(rules, path, "/") && !isEnvironment(path)) {
      yield* search(path, rules);
    }
  }
}

function isNotebook(path: string): boolean {
  if (!statOf(path)?.isFile) return false;
  // Jupytext pairs a Markdown file with an .ipynb of the same name, which stands for both.
  if (isMarkdownFile(path)) return !statOf(path.replace(/\w+$/, "ipynb")) && namesJupyter(readText(path));
  return !isPythonFile(path) || MARKS_A_CELL.test(readText(path));
}

/** What the repository says about `folder` from above. Those that ignore `folder` itself yield to its being named. */
function patternsAbove(folder: string): Patterns[] {
  const root = gitRoot(folder);
  if (!root) return [];
  const above = [...upwards(dirname(folder))].filter((parent) => isInside(root, parent)).reverse();
  return [
    ...patternsIn(join(root, ".git", "info", "exclude"), root),
    ...above.flatMap((parent) => patternsIn(join(parent, ".gitignore"), parent)),
  ].filter((patterns) => patterns[0] === folder || !isIgnored([patterns], folder, "/"));
}

function patternsIn(file: string, folder: string): Patterns[] {
  if (!statOf(file)?.isFile) return [];
  const patterns = ignore({ ignorecase: false, allowRelativePaths: true });
  return [[folder, patterns.add(readText(file))]];
}

/** The nearest file that says anything about a path decides. */
function isIgnored(rules: Patterns[], path: string, ending = ""): boolean {
  return rules.map(([folder, patterns]) => patterns.test(portableRelative(folder, path) + ending))
    .findLast(({ ignored, unignored }) => ignored || unignored)?.ignored ?? false;
}
