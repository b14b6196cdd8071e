// Keeps the real data out of git, as far as that is for nbproof to do, and tells the user of the rest.

import { basename, dirname, join } from "node:path";
import { partsOf, pathOfPart } from "../../source/program/parts.ts";
import type { Project } from "../../lock/project/project.ts";
import { defaultReferenceFolder } from "../../lock/reference/find_reference.ts";
import { privacyOf } from "../../lock/reference/privacy.ts";
import { isReference, type Reference } from "../../lock/reference/reference.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import type { Ran } from "../../running/record/run.ts";
import { evidenceFolder } from "../report/write_report.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { UserError } from "../../support/errors.ts";
import { keepOutOfGit, leftOutByGit, trackedFiles } from "../../support/git.ts";
import { exists, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import type { Cutter, RealData } from "./cutter.ts";

/** Makes git ignore our own folders that hold real data, and gives them. `out` is the package, if there is one. */
export function ignoreFullReferences(project: Project, out?: string): string[] {
  const ofNotebooks = notebooksOf(project).map(defaultReferenceFolder).filter(isReference);
  const references = [project.referenceFolder, ...ofNotebooks];
  for (const folder of references) keepOutOfGit(dirname(folder), [basename(folder)]);
  if (!out) return references;
  writeAtomically(join(evidenceFolder(out), ".gitignore"), "# These hold private data.\n*\n");
  return [...references, evidenceFolder(out)];
}

/** An input that is not cut down is read as it is, and shows in the sample's results. */
export async function checkUncutForMasks({ paths }: RealData, cwd: string, cutter: Cutter): Promise<void> {
  const uncut = Object.keys(paths).filter((name) => !cutter.tables.includes(name) && exists(paths[name]));
  if (!cutter.hasMasks || !uncut.length) return;
  const tracked = new Set(trackedFiles(projectRoot(cwd)));
  for (const name of uncut) {
    const path = pathOf(name, cwd);
    const { found, is_text: isText } = await cutter.search(paths[name], name, "user");
    if (!found && (isText || tracked.has(path))) continue;
    throw new UserError(
      `No sample was made: the run reads ${typedPath(path)}, which cannot be cut down, and ${
        found
          ? `it holds a masked value (${JSON.stringify(found)})`
          : "it cannot be searched for masked values"
      }.`,
      `${
        found ? "Save" : "If it holds nothing private, add it to git. Otherwise save"
      } its data as CSV, Parquet, JSON lines or Excel.`,
    );
  }
}

/** The sample's results are committed, so its run may read nothing private but the cut-down `tables`. */
export function checkNothingElseIsPrivate(ran: Ran, tables: string[], project: Project, code: string): void {
  const sources = !project.config.commitsData && privateSourcesBeside(tables, ran, project.cwd, code);
  if (!sources) return;
  throw new UserError(
    `No sample was made: its results would show what cannot be cut down, and what git does not take: ${
      listed(sources, 4)
    }.`,
    "Save that data as CSV, Parquet, JSON lines or Excel, and read it from there. If it holds nothing private, add it to git, or set `commit_data = true` in nbproof.toml.",
  );
}

/** What the run read that git does not take, other than the cut-down `tables`. */
export function privateSourcesBeside(
  tables: string[],
  ran: Ran,
  cwd: string,
  code: string,
): string[] | undefined {
  const isUncut = (name: string) => !tables.includes(name);
  const inputs = ran.recording.inputs.filter(({ name }) => isUncut(name));
  const rest = {
    ...ran,
    recording: { ...ran.recording, inputs },
    overwrittenInputs: ran.overwrittenInputs.filter(isUncut),
  };
  return privacyOf(rest, cwd, code)?.sources;
}

/** Warnings about the user's own files that git would commit. `ours` are the folders that it should ignore. */
export async function exposureWarnings(
  project: Project,
  { conditions: { cwd }, recording: { footprint } }: Reference,
  ours: string[],
  cutter: Cutter,
): Promise<string[]> {
  const committed = (paths: string[]) => {
    const leftOut = leftOutByGit(paths, cwd);
    return paths.filter((path) => exists(path) && !leftOut.has(path));
  };
  const exposed = [
    ...committed([...cutter.tables, ...footprint.created].map((name) => pathOf(name, cwd))),
    ...ours.filter((folder) => trackedFiles(folder).length),
  ];
  const holding: string[] = [];
  for (const path of cutter.hasMasks ? committed(notebooksOf(project)) : []) {
    if ((await cutter.search(path, basename(path), "user")).found) holding.push(path);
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

function notebooksOf({ notebook }: Project): string[] {
  return partsOf(notebook)?.map((part) => pathOfPart(notebook, part)) ?? [notebook.path];
}
