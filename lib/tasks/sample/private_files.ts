import { basename, dirname, join } from "node:path";
import { partsOf, pathOfPart } from "../../source/program/parts.ts";
import type { Project } from "../../lock/project/project.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { defaultReferenceFolder } from "../../lock/reference/find_reference.ts";
import { isReference, type Reference } from "../../lock/reference/reference.ts";
import { evidenceFolder } from "../report/write_report.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { UserError } from "../../support/errors.ts";
import { textIfThere } from "../../support/file_system.ts";
import { gitRoot, isInside, statOf, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import type { Cutter } from "./cutter.ts";

/** Keeps the real data out of git, as far as that is for nbproof to do, and tells the user of the rest. */
export class PrivateFiles {
  readonly #root: string;
  /** Our own folders that hold real data. */
  readonly #ours: string[];
  readonly #notebooks: string[];
  #known?: [committed?: Set<string>, tracked?: Set<string>];

  constructor({ notebook, cwd, referenceFolder }: Project, private readonly out: string) {
    this.#root = projectRoot(cwd);
    this.#notebooks = partsOf(notebook)?.map((part) => pathOfPart(notebook, part)) ?? [notebook.path];
    const references = [referenceFolder, ...this.#notebooks.map(defaultReferenceFolder).filter(isReference)];
    for (const folder of references) ignore(dirname(folder), `/${basename(folder)}/`);
    ignore(evidenceFolder(out), "*");
    this.#ours = [...references, evidenceFolder(out)];
  }

  /**
   * An input that is not cut down is read as it is, and shows in the sample's results. So it must be public.
   * `content` is where its bytes lie, which for an overwritten input is the stored original.
   */
  async checkUncut(path: string, content: string, cutter: Cutter, isMasked: boolean): Promise<void> {
    const [committed, tracked] = this.#known ??= [
      this.#listed("--cached", "--others"),
      this.#listed("--cached"),
    ];
    const found = isMasked && await cutter.findsMaskedValueIn(content);
    // Settings are left out of git, and out of CI.
    const isSettings = /^\.env\b/.test(basename(path));
    const fault = found
      ? "it holds a masked value"
      : found === null && !tracked?.has(path)
      ? "it cannot be searched for masked values"
      : !(committed?.has(path) ?? isInside(this.#root, path)) && !isSettings && "git would not commit it";
    if (!fault) return;
    throw new UserError(
      `No sample was made: the run reads ${typedPath(path)}, which cannot be cut down, and ${fault}.`,
      "If it holds nothing private, add it to git. Otherwise save its data as CSV, Parquet, JSON lines or Excel.",
    );
  }

  /** Warnings about the files that git would commit. */
  async warnings(full: Reference, cutter: Cutter, isMasked: boolean): Promise<string[]> {
    const { conditions: { cwd }, recording: { footprint } } = full;
    const listedByGit = this.#listed("--cached", "--others");
    const data = new Set([...cutter.tables, ...footprint.created].map((name) => pathOf(name, cwd)));
    const committed = [...listedByGit ?? [...data, ...this.#notebooks]].filter((path) =>
      statOf(path)?.isFile
    );
    const ours = this.#ours.filter((folder) => committed.some((path) => isInside(folder, path)));
    const exposed = [...committed.filter((path) => data.has(path)), ...ours];
    const holding = [];
    for (const path of isMasked ? committed : []) {
      const isSearched = this.#notebooks.includes(path) ||
        isInside(this.out, path) && !ours.some((one) => isInside(one, path));
      if (isSearched && await cutter.findsMaskedValueIn(path)) holding.push(path);
    }
    const warning = (paths: string[], what: string, remedy: string) =>
      paths.length ? [`Do not commit yet: ${what} ${listed(paths.map(typedPath), 8)}. ${remedy}`] : [];
    return [
      ...warning(
        exposed,
        "git does not leave out the real data in",
        "List that in .gitignore, and take what git already tracks out with `git rm -r --cached`.",
      ),
      ...warning(
        holding,
        "a masked value stands in",
        "Clear the notebook's saved outputs, and take such values out of its code.",
      ),
    ];
  }

  /** Undefined outside a git repository. */
  #listed(...kinds: string[]): Set<string> | undefined {
    const git = gitRoot(this.#root) && which("git");
    const args = ["ls-files", "-z", "--exclude-standard", ...kinds];
    const done = git ? new Deno.Command(git, { args, cwd: this.#root }).outputSync() : undefined;
    const names = done?.success ? new TextDecoder().decode(done.stdout).split("\0") : undefined;
    return names && new Set(names.map((name) => join(this.#root, name)));
  }
}

function ignore(folder: string, pattern: string): void {
  const text = textIfThere(join(folder, ".gitignore")) ?? "";
  if (text.split(/\r?\n/).includes(pattern)) return;
  const lines = [
    ...text ? [text.trimEnd()] : [],
    "# This holds real data, so only the sample is committed.",
    pattern,
  ];
  writeAtomically(join(folder, ".gitignore"), `${lines.join("\n")}\n`);
}
