import { basename, dirname, join, relative, sep } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { touchedFiles } from "../../running/record/recording.ts";
import type { Subject } from "../../running/record/subject.ts";
import { lockedPaths } from "../reference/locked_notebook.ts";
import { isReference, type Reference } from "../reference/reference.ts";
import { copyWritable, entriesOf, isEnvironment, isTaken, isToolFolder } from "../../support/file_system.ts";
import { exists, IS_WINDOWS, isInside, realPath, statOf, upwards } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";

/** For files that no run is known to read. */
const BUDGET = { entries: 5000, bytes: 200e6, eachFile: 20e6 };
const LEVELS_ABOVE = 2;

/**
 * A scratch copy of a project, as it was before the notebook ran. Each file lies at its whole path below `root`, so
 * `../data` and `__file__` lead to copies too, and so does every link but an environment's.
 */
export class Mirror {
  readonly cwd: string;
  /** The links that it has, with the real paths that they lead to. */
  readonly links = new Map<string, string>();
  readonly #left = { ...BUDGET };
  readonly #unwanted: Set<string>;

  /** With `standIns`, the files that take the place of inputs by name, it holds no data but what the run reads. */
  constructor(
    readonly root: string,
    { conditions: { cwd }, recording, notebook, blobs }: Reference,
    standIns?: Map<string, string>,
  ) {
    const { inputs, modules, footprint } = recording;
    const paths = (names: string[]) => names.map((name) => pathOf(name, cwd));
    this.cwd = this.place(cwd);
    this.#unwanted = new Set([
      ...lockedPaths({ notebook }),
      dirname(root),
      ...paths([...footprint.created, ...footprint.folders]),
    ]);
    const originals = footprint.overwritten.map((input) => [input.name, blobs.pathOf(input)] as const);
    for (const [name, source] of new Map([...originals, ...standIns ?? []])) {
      if (source) copyWritable(source, this.place(pathOf(name, cwd)));
    }
    this.add(paths([...inputs, ...modules].map(({ name }) => name)));
    for (const written of paths([...touchedFiles(footprint), ...footprint.folders])) {
      if (!this.#unwanted.has(dirname(written))) {
        Deno.mkdirSync(this.place(dirname(written)), { recursive: true });
      }
    }
    const project = projectRoot(cwd);
    const folders = [
      cwd,
      ...paths(notebook.parts?.map(({ folder }) => folder) ?? []),
      ...standIns ? [project] : [],
    ];
    for (const folder of new Set(folders)) this.addFolder(folder, standIns && /\.i?py$/);
    const above = [...upwards(cwd)].filter((folder, levels) =>
      levels <= LEVELS_ABOVE || isInside(project, folder)
    );
    for (const folder of above.slice(1)) this.#addOutline(folder);
  }

  /** In a new folder of its own below `scratch`. */
  static below(scratch: string, reference: Reference, standIns?: Map<string, string>): Mirror {
    return new Mirror(join(Deno.makeTempDirSync({ dir: scratch }), "mirror"), reference, standIns);
  }

  /** Where the copy of `path` is. */
  place(path: string): string {
    return join(this.root, IS_WINDOWS ? path.replace(":", "") : path);
  }

  /** What a path in the mirror is the copy of. */
  original(place: string): string {
    const way = relative(this.root, place);
    return IS_WINDOWS ? way.replace(sep, `:${sep}`) : sep + way;
  }

  /** Copies files whatever their size. */
  add(paths: Iterable<string>): void {
    for (const path of [...paths].map(realPath)) {
      if (statOf(path)?.isFile && !isTaken(this.place(path))) copyWritable(path, this.place(path));
    }
  }

  /** A pipeline's code moves here too, so that paths which start at `__file__` find the copies. */
  moved(subject: Subject): Subject {
    if (subject.kind === "command") {
      const folder = new RegExp(`${escapeRegExp(this.original(this.cwd))}(?![\\w.-])`, "g");
      return { ...subject, line: subject.line.replace(folder, () => this.cwd) };
    }
    if (subject.kind === "notebook" || !subject.isFile) return subject;
    const file = realPath(subject.where);
    const above = [...upwards(dirname(file))];
    const top = above[above.findIndex((folder) => !exists(join(folder, "__init__.py"))) - 1];
    this.add([file]);
    // The package's own copy is made whatever the rest has cost.
    Object.assign(this.#left, BUDGET);
    if (top) this.addFolder(basename(dirname(top)) === "src" ? dirname(top) : top);
    return { ...subject, where: this.place(file) };
  }

  /** Makes `path` lead to the copy of `target`. */
  link(path: string, target: string): void {
    Deno.mkdirSync(dirname(this.place(path)), { recursive: true });
    if (!isTaken(this.place(path))) link(this.place(target), this.place(path));
    this.links.set(path, target);
  }

  /** Copies what the budget allows, nearest first, without the notebook, references and the run's own results. */
  addFolder(top: string, only = /^/): void {
    const waiting = [top];
    for (const folder of waiting) {
      Deno.mkdirSync(this.place(folder), { recursive: true });
      for (const { name, isDirectory, isSymlink } of entriesOf(folder)) {
        const path = join(folder, name);
        if (this.#left.entries-- <= 0) return;
        if (this.#unwanted.has(path) || name === ".nbproof") continue;
        if (isSymlink) {
          this.#addLink(path, only.test(name) || statOf(path)?.isDirectory ? waiting : undefined);
        } else if (!isDirectory) this.#addIfSmall(path, only);
        else if (isToolFolder(path, name)) this.#addToolFolder(path);
        else if (!isReference(path)) waiting.push(path);
      }
    }
  }

  #addIfSmall(path: string, only = /^/): void {
    const found = only.test(path) ? statOf(path) : undefined;
    if (!found?.isFile || found.size > Math.min(BUDGET.eachFile, this.#left.bytes)) return;
    if (this.#unwanted.has(path) || isTaken(this.place(path))) return;
    this.#left.bytes -= found.size;
    try {
      copyWritable(path, this.place(path));
    } catch {
      // What cannot be read is no input.
    }
  }

  #addLink(path: string, waiting?: string[]): void {
    const target = realPath(path);
    const isFolder = !!statOf(target)?.isDirectory;
    if (!exists(target) || isTaken(this.place(path)) || isInside(target, this.root)) return;
    if (isFolder && isToolFolder(target, basename(path))) return this.#addToolFolder(path);
    if (isFolder) Deno.mkdirSync(this.place(target), { recursive: true });
    if (isFolder) waiting?.push(target);
    else if (waiting) this.#addIfSmall(target);
    if (isFolder || !IS_WINDOWS) this.link(path, target);
  }

  /** An environment is used where it is. Of `.git` and the like only the name matters, to code that looks for a root. */
  #addToolFolder(path: string): void {
    if (isTaken(this.place(path))) return;
    if (isEnvironment(path)) link(path, this.place(path));
    else Deno.mkdirSync(this.place(path), { recursive: true });
  }

  /** Of a folder above, its links, by which `../data` may lead elsewhere, and the files that mark a root. */
  #addOutline(folder: string): void {
    for (const { name, isSymlink } of entriesOf(folder).slice(0, BUDGET.entries)) {
      const path = join(folder, name);
      if (isSymlink) this.#addLink(path);
      else if (name === ".git") this.#addToolFolder(path);
      else if (/^(pyproject\.toml|nbproof\.toml|setup\.py|\.here)$/.test(name)) this.#addIfSmall(path);
    }
  }
}

function link(target: string, path: string): void {
  Deno.symlinkSync(target, path, IS_WINDOWS ? { type: "junction" } : undefined);
}
