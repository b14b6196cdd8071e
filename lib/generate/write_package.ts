import { dirname, join, resolve } from "node:path";
import { partsOf } from "../source/program/parts.ts";
import { gitRoot, typedPath } from "../support/paths.ts";
import { count, listed, shellJoin } from "../support/text.ts";
import { draftCode } from "./draft_code.ts";
import { joinedCode } from "./joined/joined_code.ts";
import { CELL_MAP, cellMap } from "./project/cell_map.ts";
import { formatted } from "./project/format.ts";
import { commandsOf, makefile, ownSource, sweepSets, workflow, workflowPath } from "./project/automation.ts";
import { installerOf, packageNameOf, rootOf } from "./project/choices.ts";
import { updateFolder, writtenBefore } from "./project/folder.ts";
import { mergeIntoFolder } from "./project/merge.ts";
import type { PackageSpec } from "./project/spec.ts";
import { pythonFiles } from "./project/python_files.ts";
import { readme } from "./project/readme.ts";
import { requirementFiles } from "./project/requirements.ts";
import type { PackageRequest, WrittenPackage } from "./request.ts";

const IGNORED = "__pycache__/\n*.egg-info/\n.pytest_cache/\n.venv/\n/build/\n/results/\n";

/** Writes the whole package but its reference. Runs none of the notebook's code. `plain: false` forgets an earlier reason. */
export async function writePackage(
  given: Omit<PackageRequest, "plain"> & { plain?: string | false },
): Promise<WrittenPackage> {
  const { notebook } = given.analysis;
  const out = resolve(given.out);
  const before = writtenBefore(out);
  const request = {
    ...given,
    out,
    package: given.package ?? before.package,
    engine: given.engine ?? before.engine,
    // Stage functions that failed to verify would fail again.
    plain: (given.plain ??
      (before.plain?.sha256 === notebook.sha256 && !given.force && before.plain.reason)) || undefined,
  };
  const name = packageNameOf(request);
  const code = await (partsOf(notebook) ? joinedCode : draftCode)(request, name);
  const { analysis, facts, parameters } = code;
  const env = request.env ?? before.env ?? installerOf(request);
  const project: PackageSpec = {
    ...request,
    analysis,
    facts,
    package: name,
    env,
    code,
    parameters,
    root: rootOf(request),
  };
  const { engine } = project;
  const files = new Map([
    ...await formatted(new Map([...code.files, ...code.copies, ...pythonFiles(project)]), project),
    ...requirementFiles(project),
    ["Makefile", makefile(project)],
    [workflowPath(project), workflow(project)],
    ["README.md", readme(project)],
    [".gitignore", IGNORED],
  ]);
  if (engine) files.set("sweep.toml", sweepSets(project));
  files.set(CELL_MAP, cellMap(notebook, project, files));
  const plain = request.plain ? { sha256: notebook.sha256, reason: request.plain } : undefined;
  const record = {
    package: name,
    env,
    engine,
    plain,
    stages: code.stages,
    code: [...code.files.keys(), CELL_MAP],
  };
  const updated = request.merge
    ? mergeIntoFolder(out, files, record, request.merge.isResolved)
    : updateFolder(out, files, record, request.force ?? false);
  return {
    package: name,
    env,
    ...updated,
    lean: code.lean,
    next_steps: nextSteps(project, updated.kept, request.hasSample),
  };
}

function nextSteps(project: PackageSpec, kept: string[], hasSample = false): string[] {
  const { out, root, cwd, facts } = project;
  const { install, test, sweep } = commandsOf(project);
  const inputs =
    facts?.inputs.filter((path) => !facts.outputs.includes(path)).map((path) =>
      typedPath(resolve(cwd, path))
    ) ?? [];
  const [from, to] = [out, root].map((folder) => join(folder, workflowPath(project)));
  const move = from === to || gitRoot(out)
    ? ""
    : `move ${typedPath(from)} to ${typedPath(dirname(to))}, then `;
  const source = ownSource()
    ? ""
    : "set the repository variable NBPROOF_REPOSITORY to nbproof's git URL, then ";
  return [
    ...kept.length
      ? [`Kept ${count(kept.length, "file")} of yours (${listed(kept, 6)}). Add --force to overwrite.`]
      : [],
    ...facts ? [`Run the lock test: ${shellJoin(["cd", typedPath(out)])} && ${install} && ${test}`] : [],
    ...project.engine
      ? [`List your runs in ${typedPath(join(out, "sweep.toml"))}, then in that folder: ${sweep}`]
      : [],
    `For CI, ${move}${source}commit the package${
      hasSample ? " with its sample" : inputs.length ? ` with its inputs: ${listed(inputs, 6)}` : ""
    }.`,
  ];
}
