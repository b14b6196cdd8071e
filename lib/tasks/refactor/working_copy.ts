import { basename, join } from "node:path";
import { parse } from "smol-toml";
import { Mirror } from "../../lock/trial/mirror.ts";
import { reachOf } from "../../lock/trial/reach.ts";
import { referenceOfPackage } from "../../lock/reference/find_reference.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { copyWritable, textIfThere } from "../../support/file_system.ts";
import { isInside, portableRelative } from "../../support/paths.ts";
import { selfCommand } from "../../support/self.ts";
import { listed, posixJoin } from "../../support/text.ts";
import { type Edits, exactText, type Package, put } from "./package.ts";
import { changedPaths, type Tree, treeOf } from "./tree.ts";

const CHECK = ".nbproof-local/check.sh";
export const DRAFT_FOLDER = ".nbproof-local/draft";
/** Files that decide what the test runs, or what it lets pass. */
const STEERS_THE_TEST =
  /^(nbproof\.toml|conftest\.py|\.?pytest\.(ini|toml|py)|tox\.ini|setup\.cfg|(site|user)customize\.py|.*\.pth|Makefile|command\.json)$/;

/** What a pass did to the working copy. With a `fault`, it is not worth running. */
export interface Work {
  edits: Edits;
  /** Changed, and no part of what may be kept. */
  leftBehind: string[];
  fault?: string;
}

/** A copy of the package for one pass, among copies of the data, so that running it there touches nothing of the user's. */
export class WorkingCopy {
  readonly folder: string;
  /** The command by which the agent can verify its work. None for a notebook that reaches past its folder. */
  readonly check?: string;
  readonly #mirror: Mirror;
  #before: Tree;

  constructor(
    private readonly original: Package,
    private readonly reference: Reference,
    { scratch, python, byValue, sources, configs }: {
      scratch: string;
      python: string;
      byValue?: boolean;
      sources: string[];
      configs: string[];
    },
  ) {
    const mirror = this.#mirror = new Mirror(join(scratch, "copy"), reference);
    mirror.add([...treeOf(original.parts).keys(), ...configs, join(original.out, "pyproject.toml")]);
    mirror.addFolder(original.out);
    this.folder = mirror.place(original.out);
    if (!reachOf(reference.recording, reference.conditions.cwd, sources)) {
      const verify = [
        ...selfCommand(),
        "verify",
        "--strict",
        ...byValue ? ["--by-value"] : [],
        "--reference",
        "tests/reference",
        "--python",
        python,
      ];
      const words = [...verify, "--pipeline", `src/${original.name}/pipeline.py:run`, "--cwd", mirror.cwd];
      Deno.mkdirSync(join(this.folder, ".nbproof-local"), { recursive: true });
      Deno.writeTextFileSync(
        join(this.folder, CHECK),
        `${posixJoin(["cd", this.folder])} && exec ${posixJoin(words)}\n`,
      );
      this.check = `sh ${CHECK}`;
    }
    this.#before = treeOf([mirror.root]);
  }

  /** Puts an earlier pass's code in place. It counts as this pass's work, and the draft is kept for the agent to read. */
  goOnFrom(edits: Edits): void {
    const { source } = this.original;
    for (const path of [...treeOf([source]).keys()].filter((path) => this.original.isEditable(path))) {
      copyWritable(path, join(this.folder, DRAFT_FOLDER, portableRelative(source, path)));
    }
    this.#before = treeOf([this.#mirror.root]);
    edits.forEach((text, name) => put(join(this.folder, name), text));
  }

  work(): Work {
    const { original } = this;
    const after = treeOf([this.#mirror.root]);
    const work: Work = { edits: new Map(), leftBehind: [] };
    const faults = new Map<string, string[]>();
    for (const place of changedPaths(this.#before, after)) {
      const path = this.#mirror.original(place);
      const name = portableRelative(original.out, path);
      const fault = this.#faultOf(path, after.get(place));
      if (fault) faults.set(fault, [...faults.get(fault) ?? [], name]);
      else if (!original.isEditable(path) || !/\.(pyi?|typed)$/.test(name)) work.leftBehind.push(name);
      else {
        const text = exactText(place);
        // An agent that may not run commands has no other way to remove a file.
        work.edits.set(
          name,
          text?.trim() === "" && name.endsWith(".py") && !name.endsWith("__init__.py") ? null : text,
        );
      }
    }
    work.fault = [...faults].map(([fault, names]) => `${fault} (${listed(names, 3)})`).join("; ") ||
      undefined;
    return work;
  }

  #faultOf(path: string, mark?: string): string | undefined {
    const { out, source } = this.original;
    if (isInside(referenceOfPackage(out), path)) return "it changed the reference";
    if (path === this.reference.notebook.path) return "it wrote to the notebook";
    if (mark?.startsWith("link")) return "it made a link";
    const place = this.#mirror.place(path);
    const isTest = isInside(join(out, "tests"), path) && this.#before.has(place);
    if (isTest) return "it changed the test";
    const steers = STEERS_THE_TEST.test(basename(path)) || isInside(join(out, ".github"), path) ||
      (basename(path) === "pyproject.toml" && pytestSettings(path) !== pytestSettings(place));
    if (steers) return "it changed what configures the test";
    if (isInside(join(out, "src"), path) && !isInside(source, path)) {
      return "it wrote code outside the package";
    }
    const isData = mark && this.original.isEditable(path) && !/\.(pyi?|typed|md)$/.test(path);
    return isData ? "it put a data file in the package" : undefined;
  }
}

function pytestSettings(path: string): string | undefined {
  try {
    return JSON.stringify((parse(textIfThere(path) ?? "").tool as Record<string, unknown>)?.pytest);
  } catch {
    return "unreadable";
  }
}
