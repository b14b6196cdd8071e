import { dirname, join, resolve } from "node:path";
import { changedCells, type PackageRecord, readRecord } from "../lock/project/package_record.ts";
import { packageRoot } from "../lock/project/package_root.ts";
import { pathOf } from "../running/record/names.ts";
import { UserError } from "../support/errors.ts";
import { leftOutByGit } from "../support/git.ts";
import { gitRoot, realPath, statOf, typedPath } from "../support/paths.ts";
import { count, listed, shellJoin } from "../support/text.ts";
import { draftCode } from "./draft_code.ts";
import { additionsOf } from "./project/additions.ts";
import { commandsOf, makefile, ownSource, workflow, workflowPath } from "./project/automation.ts";
import { installerOf, packageNameOf, repositoryOf } from "./project/choices.ts";
import { updateFolder } from "./project/folder.ts";
import { formatted } from "./project/format.ts";
import { indexesOf } from "./project/indexes.ts";
import { mergeIntoFolder } from "./project/merge.ts";
import { pythonFiles } from "./project/python_files.ts";
import { readme } from "./project/readme.ts";
import { recordOf } from "./project/record.ts";
import { requirementFiles } from "./project/requirements.ts";
import type { PackageSpec } from "./project/spec.ts";
import type { PackageRequest, WrittenPackage } from "./request.ts";
import { withEarlierSteps } from "./steps/choices.ts";
import type { Prose } from "../support/prose.ts";

const IGNORED = ["__pycache__/", "*.egg-info/", ".pytest_cache/", ".venv/", "/build/", "/results/"];

type Given = Omit<PackageRequest, "plain"> & { plain?: Prose | false };

/** Writes the whole package but its reference. Runs none of the notebook's code. `plain: false` forgets an earlier reason. */
export async function writePackage(given: Given): Promise<WrittenPackage> {
  const [{ notebook }, out] = [given.analysis, resolve(given.out)];
  if (statOf(out)?.isDirectory === false) {
    throw new UserError(`${typedPath(out)} is a file, not a folder.`, "Give --out a folder for the package.");
  }
  const before = readRecord(out);
  const project = await specOf(withEarlierChoices({ ...given, out }, before), before);
  const files = await filesOf(project);
  const inputs = new Set(given.facts?.inputs.map((name) => realPath(pathOf(name, given.cwd))));
  const generation = { out, files, record: recordOf(notebook, project, files), before, inputs };
  const { record, ...updated } = project.merge
    ? await mergeIntoFolder(generation, notebook, project.merge.isResolved)
    : updateFolder(generation, project.force ?? false);
  return {
    package: project.package,
    env: project.env,
    ...updated,
    stages: record.stages,
    lean: project.code.lean,
    unpredicted: project.predict && (project.code.unpredicted ?? false),
    steps: project.code.steps?.map(({ name, cells, needs }) => ({ name, cells, needs })) ?? null,
    paths: record.root ? project.code.paths?.files ?? [] : [],
    next_steps: nextSteps(project, updated.kept),
  };
}

function withEarlierChoices(given: Given, before: PackageRecord | undefined): PackageRequest {
  const { analysis: { notebook }, force, merge, lean, cwd, facts } = given;
  // Stage functions that failed to verify would fail again.
  const failsAgain = before && !force && !changedCells(before, notebook);
  // The callers of a package that has no root rely on the working directory.
  const takesRoot = lean && !(merge && before && !before.root);
  return {
    ...given,
    package: given.package ?? before?.package,
    engine: given.engine ?? before?.engine,
    steps: given.steps && before && !force ? withEarlierSteps(given.steps, notebook, before) : given.steps,
    plain: (given.plain ?? (failsAgain && before.plain)) || undefined,
    root: takesRoot ? packageRoot(cwd, [...facts?.inputs ?? [], ...facts?.outputs ?? []]) : undefined,
  };
}

async function specOf(request: PackageRequest, before: PackageRecord | undefined): Promise<PackageSpec> {
  const name = packageNameOf(request);
  const code = await draftCode(request, name);
  const indexes = await indexesOf(request, code.facts);
  const project = {
    ...request,
    facts: code.facts,
    parameters: code.parameters,
    package: name,
    env: installerOf(request, request.env ?? before?.env, indexes),
    indexes,
    code,
    root: code.paths && request.root,
    repository: repositoryOf(request),
    additions: [],
  };
  return { ...project, additions: await additionsOf(project) };
}

async function filesOf(project: PackageSpec): Promise<Map<string, string>> {
  const { code, additions } = project;
  const added = additions.flatMap(({ files }) => [...files ?? []]);
  const ignored = [...IGNORED, ...additions.flatMap(({ ignored = [] }) => ignored)];
  return new Map([
    ...await formatted(new Map([...code.files, ...code.copies, ...pythonFiles(project), ...added]), project),
    ...requirementFiles(project),
    ["Makefile", makefile(project)],
    [workflowPath(project), workflow(project)],
    ["README.md", readme(project)],
    [".gitignore", `${ignored.join("\n")}\n`],
  ]);
}

function nextSteps(project: PackageSpec, kept: string[]): string[] {
  const { out, facts, additions } = project;
  const { install, test } = commandsOf(project);
  return [
    ...kept.length
      ? [`Kept ${count(kept.length, "file")} of yours (${listed(kept, 6)}). Add --force to overwrite.`]
      : [],
    ...facts ? [`Run the lock test: ${shellJoin(["cd", typedPath(out)])} && ${install} && ${test}`] : [],
    ...additions.flatMap(({ nextSteps = [] }) => nextSteps),
    ...stepsForCi(project),
  ];
}

function stepsForCi(project: PackageSpec): string[] {
  const { out, repository, cwd, facts, hasSample, code } = project;
  const [from, to] = [out, repository].map((folder) => join(folder, workflowPath(project)));
  const move = from === to || gitRoot(out)
    ? ""
    : `move ${typedPath(from)} to ${typedPath(dirname(to))}, then `;
  const source = ownSource()
    ? ""
    : "set the repository variable NBPROOF_REPOSITORY to nbproof's git URL, then ";
  const commit = `For CI, ${move}${source}commit the package`;
  if (hasSample) return [`${commit} with its sample.`];
  const isCopied = (name: string) =>
    [...code.copies.keys()].some((copy) => `/${name}`.endsWith(copy.slice("src".length)));
  const inputs = facts?.inputs.filter((name) => !facts.outputs.includes(name) && !isCopied(name))
    .map((name) => pathOf(name, cwd)) ?? [];
  const leftOut = leftOutByGit(inputs, cwd);
  const taken = inputs.filter((path) => !leftOut.has(path));
  const named = (paths: string[]) => listed(paths.map(typedPath), 6);
  return [
    `${commit}${taken.length ? ` with its inputs: ${named(taken)}` : ""}.`,
    ...leftOut.size
      ? [`CI must fetch what git leaves out, or test on a --sample: ${named([...leftOut])}.`]
      : [],
  ];
}
