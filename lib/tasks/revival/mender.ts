// Decides which mends a notebook needs: some from its code, and the rest from the errors of its runs.
import { basename, dirname, join, resolve } from "node:path";
import type { Project } from "../../lock/project/project.ts";
import { absentModule } from "../../running/environment/errors.ts";
import { foldersWith } from "../../running/environment/imports.ts";
import type { Failure } from "../../running/record/execute.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { type Cell, type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { needsColab } from "../../source/program/mends/colab.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import { mendedPath, type PathString, pathStrings, withSlashes } from "../../source/program/mends/paths.ts";
import { partAt, partsOf } from "../../source/program/parts.ts";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { exists, IS_WINDOWS, isInside, portableRelative, realPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { missingPath } from "../../running/environment/missing_path.ts";
import { PathMender } from "./path_mender.ts";
import { portable, ProjectFiles } from "./project_files.ts";

/** The folders in which Colab and Kaggle run a notebook. Colab's Drive is mounted below its own. */
const HOSTS_FOLDER = /^(\/content(?!\/g?drive\b)|\/kaggle\/working|\.\.\/working)(?=\/|$)/;
const ON_ANOTHER_MACHINE =
  /^(\/(Users|home|content|kaggle|Volumes|mnt|media)\/|[a-z]:\/|(\.\.\/)+input(\/|$))/i;

/** The mends for one failure. */
interface Step {
  mends: Mend[];
  failure?: Failure;
  /** If the next run misses this path or module, the step did not help, and is taken back. */
  uselessIf?: string;
}

export class Mender {
  readonly notes: string[] = [];
  #steps: Step[] = [];
  readonly #tried = new Set<string>();
  readonly #notebook: Notebook;
  readonly #root: string;
  #files?: ProjectFiles;

  /** `project` is as it was saved. */
  constructor(private readonly project: Project) {
    this.#notebook = project.notebook;
    this.#root = realPath(projectRoot(dirname(project.notebook.path)));
    const take = (mends: Mend[]) => this.#steps.push({ mends });
    take(this.#ofMaps(project.options.map ?? []));
    let hasUnpacked = false;
    for (const cell of runnableCells(this.#notebook)) {
      if (needsColab(cell.source) && !this.mends.some(({ kind }) => kind === "colab")) {
        take(this.#ofColab(cell));
      }
      for (const string of pathStrings(cell.source).filter(({ isStart }) => isStart)) {
        const isOnHost = HOSTS_FOLDER.test(string.text);
        // What the notebook unpacks or copies is not there yet, and no other file may stand in for it.
        const mayBeMade = isOnHost && hasUnpacked && !string.isSource;
        if (isOnHost) take(this.#ofHostsFolder(cell, string));
        if (!mayBeMade && (isOnHost || ON_ANOTHER_MACHINE.test(string.text))) {
          take(this.#ofSilentPath(cell, string));
        }
        if (string.isSource) hasUnpacked = true;
      }
    }
  }

  get mends(): Mend[] {
    return this.#steps.flatMap(({ mends }) => mends);
  }

  /** Whether there is a further mend to try for this failure. Throws if only the user can choose. */
  mend(failure: Failure): boolean {
    const cell = this.#notebook.cells[failure.cell?.index ?? -1];
    if (!cell) return false;
    const [module, missing, paths] = [absentModule(failure), missingPath(failure), this.#at(cell)];
    const path = missing && paths.absolute(missing.path);
    const subject = module ?? path ?? `${cell.index} ${failure.evalue}`;
    const last = this.#steps.at(-1);
    if (last?.failure && last.uselessIf === subject) {
      this.#steps.pop();
      // If there is no other way, one more run shows the notebook's own error again.
      this.mend(last.failure);
      return true;
    }
    const unpacks = /\bin read_(csv|table|json)\b/.test(failure.traceback.join("\n"));
    const ways: Record<string, () => Mend[]> = {
      import: () => module ? this.#ofOwnModule(module.split(".")[0], paths) : [],
      write: () => {
        if (!missing || missing.use === "read") return [];
        const folder = missing.use === "folder" ? missing.path : dirname(missing.path);
        return exists(paths.absolute(folder)) ? [] : paths.forWriting(folder);
      },
      read: () =>
        missing && path && missing.use !== "folder" && !exists(path)
          ? paths.forReading(missing.path, { unpacks })
          : [],
      // Some libraries give no path in their error, or return nothing for a missing file.
      unnamed: () =>
        module || missing
          ? []
          : this.#suspectedPaths(cell, paths, failure).flatMap((one) => paths.forReading(one)),
    };
    for (const [way, find] of Object.entries(ways)) {
      if (this.#tried.has(`${way} ${subject}`)) continue;
      this.#tried.add(`${way} ${subject}`);
      const mends = find();
      // An error may not say whether a file was to be written. If it is still missing once its folder is there, it was not.
      const isFile = way === "write" && missing?.use === "unknown";
      const uselessIf = isFile
        ? join(paths.placeFor(dirname(missing.path)), basename(missing.path))
        : subject;
      if (mends.length) return this.#steps.push({ mends, failure, uselessIf }) > 0;
    }
    return false;
  }

  #at(cell: Cell): PathMender {
    const start = join(this.project.cwd, partAt(partsOf(this.#notebook), cell.index)?.folder ?? ".");
    return new PathMender(
      this.#notebook,
      cell,
      this.mends,
      start,
      this.#files ??= new ProjectFiles(this.#root),
    );
  }

  /** The cell's first missing path that is from another machine, or that the error quotes. */
  #suspectedPaths(cell: Cell, paths: PathMender, { evalue }: Failure): string[] {
    const isSuspected = (text: string) =>
      ON_ANOTHER_MACHINE.test(text) || (/\w\/\w/.test(text) && evalue.includes(text));
    return pathStrings(cell.source).filter(({ isStart, text }) => isStart && isSuspected(text))
      .map((string) => paths.now(string)).filter((path) => !exists(paths.absolute(path))).slice(0, 1);
  }

  /** It would give no error, since the code may make that folder. */
  #ofHostsFolder(cell: Cell, string: PathString): Mend[] {
    const [paths, host] = [this.#at(cell), HOSTS_FOLDER.exec(string.text)?.[0]];
    const isUnmended = host && paths.now(string) === string.text && !exists(paths.absolute(host));
    return isUnmended ? [paths.ofRule({ from: host, to: "." })] : [];
  }

  /** A path that would give no error: a pattern finds nothing, and `%cd` or a shell command only prints. */
  #ofSilentPath(cell: Cell, string: PathString): Mend[] {
    const paths = this.#at(cell);
    const now = paths.now(string);
    if (now.includes("*")) {
      return exists(dirname(paths.absolute(now.split("*")[0] + "*"))) ? [] : paths.forReading(now);
    }
    const mustExist = string.isEntered || string.isSource;
    return mustExist && !exists(paths.absolute(now)) ? paths.forReading(now) : [];
  }

  /** Outside Windows, a write to `C:\out\a.csv` gives no error, but a file of that whole name. */
  mendWrites(created: string[]): boolean {
    const name = IS_WINDOWS ? undefined : created.find((one) => one.includes("\\") && !this.#tried.has(one));
    if (!name) return false;
    this.#tried.add(name);
    const path = withSlashes(name);
    const cell = runnableCells(this.#notebook).find(({ source }) =>
      pathStrings(source).some(({ text }) => text.includes("/") && path.startsWith(text))
    );
    const paths = cell && this.#at(cell);
    if (!paths) return false;
    const folder = dirname(path);
    const slashes = /^[a-z]:/i.test(folder) ? [] : [paths.ofRule({ from: folder, to: folder })];
    return this.#steps.push({ mends: [...slashes, ...paths.forWriting(folder)] }) > 0;
  }

  #ofOwnModule(module: string, paths: PathMender): Mend[] {
    const folders = foldersWith(module, this.#root);
    if (folders.length !== 1) return [];
    const path = portableRelative(paths.start, folders[0]);
    return [paths.mend({ kind: "module_path", path }, `The module ${module} is imported from ${path}.`)];
  }

  #ofColab(cell: Cell): Mend[] {
    const cells = runnableCells(this.#notebook);
    const code = cells.map(({ source }) => source).join("\n");
    const printed = cells.flatMap(({ outputs }) => outputs).flatMap((one) =>
      one.output_type === "stream" ? one.text : []
    );
    const variable = /(\w+) *= *files\.upload\(\)/.exec(code)?.[1];
    const uploads = unique([
      ...variable ? code.matchAll(new RegExp(String.raw`\b${variable}\[["']([^"'\\]+)["']\]`, "g")) : [],
      ...printed.join("\n").matchAll(/^Saving (.+?) to /gm),
    ].map(([, name]) => name));
    const uploading = uploads.length ? ` files.upload() reads ${listed(uploads)}.` : "";
    return [{
      kind: "colab",
      uploads,
      cell: cell.index,
      detail: `The calls to Google Colab are left out.${uploading}`,
    }];
  }

  /** `NEW` starts at the shell's folder, and a rule's path at the folder in which the cell runs. */
  #ofMaps(maps: string[]): Mend[] {
    return maps.flatMap((map) => {
      const [, old, given] = /^(.+?)=(.+)$/s.exec(map) ?? [];
      if (!given) {
        throw new UserError(`--map ${map} is not OLD=NEW.`, "Write it as --map /home/ann/data=data.");
      }
      const [from, target] = [withSlashes(old).replace(/(?<=.)\/+$/, ""), realPath(resolve(given))];
      const rule = { from, to: "" };
      const cells = runnableCells(this.#notebook).filter(({ source }) =>
        pathStrings(source).some((string) => mendedPath(string, [rule]) !== undefined)
      );
      // It may be meant for another notebook of the same command.
      if (!cells.length) {
        this.notes.push(`--map ${map} was not used: no path in the notebook starts with ${old}.`);
      }
      const partOf = (cell: Cell) => partAt(partsOf(this.#notebook), cell.index);
      return cells.filter((cell, at) => !at || partOf(cell) !== partOf(cells[at - 1])).map((cell) => {
        const paths = this.#at(cell);
        const to = isInside(this.#root, target) ? portableRelative(paths.here, target) : portable(target);
        return paths.ofRule({ from, to });
      });
    });
  }
}
