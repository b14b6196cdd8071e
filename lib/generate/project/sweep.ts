import { join, posix, resolve } from "node:path";
import { stringLiterals } from "../../source/program/mod.ts";
import { unique } from "../../support/collections.ts";
import { portableRelative, statOf, typedPath } from "../../support/paths.ts";
import { escapeGlob } from "../../support/text.ts";
import { quote } from "../code/text.ts";
import { pythonCommand } from "./automation.ts";
import { folderKeyword } from "./command_line.ts";
import { type Addition, type PackageSpec, shownDefault } from "./spec.ts";
import { filled, TEMPLATES } from "./templates.ts";

/** `python -m <package>.sweep`, which runs the pipeline on Dask for each set of parameters. */
export function sweep(project: PackageSpec): Addition {
  const { package: name, out } = project;
  const { inputs, outputs } = filesOfARun(project);
  const list = (items: string[]) => `[${items.map(quote).join(", ")}]`;
  const modules = {
    ...Object.fromEntries(Object.entries(TEMPLATES).filter(([path]) => path.startsWith("sweep/"))),
    "sweep/files.py": filled("sweep/files.py", {
      INPUTS: list(inputs),
      OUTPUTS: list(outputs),
      FOLDER_KEYWORD: quote(folderKeyword(project)),
    }),
  };
  const command = `${name}.sweep sweep.toml --out results/sweep`;
  return {
    files: new Map([
      ...Object.entries(modules).map(([path, text]) => [`src/${name}/${path}`, text] as const),
      ["sweep.toml", firstSets(project)],
    ]),
    dependencies: ["dask[distributed]>=2024.1", "tomli; python_version < '3.11'"],
    commands: { sweep: command },
    nextSteps: [
      `List your runs in ${typedPath(join(out, "sweep.toml"))}, then in that folder: ${
        pythonCommand(project)
      } -m ${command}`,
    ],
  };
}

/** A start for the file of parameter sets. */
function firstSets(project: PackageSpec): string {
  const lines = project.parameters.filter(({ type }) => !/^(none|dict)$/.test(type))
    .map((parameter) => `# ${parameter.name} = ${shownDefault(parameter, project)}\n`);
  return `# A table for each run. A parameter that is left out keeps the notebook's value.\n\n[notebook]\n${
    lines.join("")
  }`;
}

/** A parameter often picks one of several files side by side, so an input brings its like along. */
function filesOfARun({ facts, analysis, cwd, root = cwd }: PackageSpec) {
  const named = () =>
    analysis.graph.cells.flatMap((
      { cell, imports },
    ) => [...stringLiterals(cell.source), ...[...imports].map((module) => `${module}.py`)])
      .filter((text) => statOf(`${cwd}/${text}`)?.isFile);
  const fromRoot = (names: string[]) =>
    names.filter((name) => !/^([/~]|\w:)/.test(name)).map((name) =>
      portableRelative(root, resolve(cwd, name))
    );
  const inputs = fromRoot(facts?.inputs ?? named());
  const patterns = inputs.map((path) => {
    const { dir, ext } = posix.parse(path);
    return ext ? posix.join(escapeGlob(dir), `*${escapeGlob(ext)}`) : escapeGlob(path);
  });
  return {
    inputs: unique(patterns),
    outputs: fromRoot(facts?.outputs ?? []).filter((path) => !inputs.includes(path)),
  };
}
