// Which of a project's files can stand for one that is missing.
import { basename, dirname, join } from "node:path";
import { isReference } from "../../lock/reference/reference.ts";
import { entriesOf, isToolFolder } from "../../support/file_system.ts";
import { sha256OfFile } from "../../support/hash.ts";
import { exists, isInside, portableRelative, statOf } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";

/** In a larger project, a second file of the same name might go unseen, so none is sure. */
const MOST_ENTRIES = 200_000;
const COMPRESSED = /\.(zip|gz|bz2|xz)$/i;

export interface Fits {
  /** The one that fits, if just one does. */
  sure?: string;
  candidates: string[];
}

export class ProjectFiles {
  readonly #files: string[] = [];
  readonly #folders: string[];

  constructor(readonly root: string) {
    this.#folders = [root];
    for (const folder of this.#folders) {
      for (const { name, isDirectory } of this.#isWhole() ? entriesOf(folder) : []) {
        const path = join(folder, name);
        if (!isDirectory) this.#files.push(path);
        else if (name !== ".nbproof" && !isToolFolder(path, name) && !isReference(path)) {
          this.#folders.push(path);
        }
      }
    }
  }

  #isWhole(): boolean {
    return this.#files.length + this.#folders.length < MOST_ENTRIES;
  }

  /** `wanted` is absolute, and its name may be a glob. `cwd` is where the code runs. pandas `unpacks` a file by its ending. */
  file(wanted: string, cwd: string, { unpacks = false } = {}): Fits {
    const glob = escapeRegExp(basename(wanted)).replaceAll("\\*", ".*");
    const unpacked = (name: string) => name.replace(COMPRESSED, "");
    const tests = [
      (name: string) => new RegExp(`^${glob}$`).test(name),
      // Windows and macOS ignore letter case.
      (name: string) => new RegExp(`^${glob}$`, "iu").test(name.normalize()),
      (name: string) => unpacks && unpacked(name) === unpacked(basename(wanted)),
    ];
    const named =
      tests.map((test) => this.#files.filter((path) => test(basename(path)))).find((found) => found.length) ??
        [];
    const candidates = wanted.includes("*")
      ? named.map((path) => join(dirname(path), basename(wanted)))
      : named;
    return this.#ranked(wanted, [...new Set(candidates)], cwd);
  }

  folder(wanted: string, cwd: string): Fits {
    const name = basename(wanted).toLowerCase();
    return this.#ranked(wanted, this.#folders.filter((path) => basename(path).toLowerCase() === name), cwd);
  }

  /** The folders that hold a file with one of these names, or paths from there. */
  holding(names: string[]): string[] {
    const folders = names.flatMap((name) =>
      this.#files.filter((path) => portable(path).endsWith(`/${name}`)).map((path) =>
        path.slice(0, -name.length - 1)
      )
    );
    return [...new Set(folders)];
  }

  /** The one whose path ends most like the wanted one. Copies with the same bytes count as one. */
  #ranked(wanted: string, candidates: string[], cwd: string): Fits {
    const shared = (path: string) =>
      sharedEnd(segmentsOf(wanted), segmentsOf(portableRelative(dirname(this.root), path)));
    const most = Math.max(...candidates.map(shared));
    const best = candidates.filter((path) => shared(path) === most).sort();
    const contents = new Set(
      best.map((path) => best.length > 1 && statOf(path)?.isFile ? sha256OfFile(path) : path),
    );
    const isSure = this.#isWhole() && contents.size === 1 && !this.#isOtherData(wanted, best[0], cwd);
    return { sure: isSure ? best[0] : undefined, candidates: candidates.toSorted() };
  }

  /** Whether the paths say that these are two files of one name, as with `raw/` and `clean/`, or `2023/` and `2024/`. */
  #isOtherData(wanted: string, found: string, cwd: string): boolean {
    const [here, there] = [dirname(wanted), dirname(found)];
    const isBeside = !isInside(here, there) && !isInside(here, cwd) &&
      here.toLowerCase() !== there.toLowerCase();
    if (exists(here) && isInside(this.root, here) && isBeside) return true;
    const inProject = (path: string) => isInside(this.root, path) ? portableRelative(this.root, path) : path;
    const [ours, theirs] = [here, there].map((path) => segmentsOf(inProject(path)));
    const same = sharedEnd(ours, theirs);
    const [[own, ownParent], [other, otherParent]] = [ours, theirs].map((segments) =>
      segments.toReversed().slice(same)
    );
    if (!own || !other || [own, other].includes(".")) return false;
    const areSiblings = !!ownParent && ownParent === otherParent && ownParent !== basename(cwd).toLowerCase();
    return areSiblings ||
      (/\d/.test(own) && /\d/.test(other) && own.replace(/\d+/g, "") === other.replace(/\d+/g, ""));
  }
}

export function portable(path: string): string {
  return path.replaceAll("\\", "/");
}

function segmentsOf(path: string): string[] {
  return portable(path).toLowerCase().split("/").filter(Boolean);
}

function sharedEnd(left: string[], right: string[]): number {
  const differs = left.toReversed().findIndex((segment, at) => segment !== right.at(-1 - at));
  return differs === -1 ? left.length : differs;
}
