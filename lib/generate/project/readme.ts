import { titleOfNotebook } from "../../source/program/parts.ts";
import { portableRelative } from "../../support/paths.ts";
import { shorten } from "../../support/text.ts";
import { commandsOf, ownSource, workflowPath } from "./automation.ts";
import { type PackageSpec, shownDefault } from "./spec.ts";
import { cellRanges, homesOf } from "../../source/notebook/cell_names.ts";

const MOST_FILES = 30;

export function readme(project: PackageSpec): string {
  const { package: name, parameters, code: { stages }, analysis, lean, additions } = project;
  const plain = stages.find((stage) => stage.plain)?.plain;
  const ranges = (cells: number[]) => cellRanges(cells, homesOf(analysis.notebook));
  const sections = [
    `# ${name}`,
    `The code of ${
      code(titleOfNotebook(analysis.notebook))
    } as a package, with a test that it gives the notebook's results.`,
    ["```sh", ...Object.values(commandsOf(project)), "```"].join("\n"),
    `From Python, \`${name}.pipeline.run()\` returns the results ${lean ? "as a dataclass" : "by name"}.`,
    ...pathsSection(project),
    ...lean
      ? [
        "## Results",
        table(
          ["name", "kind", "cell"],
          lean.results.map(({ name, kind, cell }) => [code(name), kind, ranges(cell === null ? [] : [cell])]),
        ),
      ]
      : [],
    "## Stages",
    table(
      ["module", "cells"],
      stages.map((
        { module, function: name, cells },
      ) => [code(lean && name ? `${module}:${name}` : module), ranges(cells)]),
    ),
    ...plain
      ? [
        `These are scripts that share one namespace. They could not become functions: ${
          code(String(plain).replaceAll("`", ""))
        }.`,
      ]
      : [],
    ...parameters.length
      ? [
        "## Parameters",
        "Each is a keyword argument of `run()`, and `--name value` on the command line.",
        table(
          ["name", "type", "default"],
          parameters.map((
            one,
          ) => [
            code(one.name),
            one.type === "none" ? "any" : one.type,
            code(shorten(shownDefault(one, project), 60)),
          ]),
        ),
      ]
      : [],
    ...additions.flatMap(({ readme = [] }) => readme),
    "## The lock",
    "`tests/reference` holds what the notebook gave. The test runs the pipeline and has nbproof compare the two; it\n" +
    "finds nbproof through `$NBPROOF_COMMAND` or the `PATH`. After a change of results that you meant, run\n" +
    "`nbproof accept --reference tests/reference`.",
    `GitHub Actions runs the test if \`${workflowPath(project)}\` is at the root of the repository.` +
    (ownSource()
      ? ""
      : "\nSet the repository variable `NBPROOF_REPOSITORY` to nbproof's git URL; `NBPROOF_REF` picks a tag or commit."),
  ];
  return `${sections.join("\n\n")}\n`;
}

function pathsSection({ out, cwd, root, code: { paths } }: PackageSpec): string[] {
  if (!root) {
    return [
      "It reads its data relative to the working directory, so call it in the notebook's folder,\n" +
      `${code(portableRelative(out, cwd))} from here. The command line goes there by itself.`,
    ];
  }
  const files = paths?.spelled ?? [];
  const rows = files.slice(0, MOST_FILES).map((
    { path, role, parameter },
  ) => [code(path), role, code(parameter)]);
  return !files.length ? [] : [
    "## Files",
    "Paths start at `root`, or `--root` on the command line. By default that is the nearest folder, at or above the\n" +
    `working directory, that holds the inputs, and else ${code(portableRelative(out, root))} from here.`,
    table(["file", "role", "parameter"], rows),
    ...files.length > rows.length ? [`There are ${files.length - rows.length} more.`] : [],
  ];
}

function code(text: string): string {
  const fence = "`".repeat(Math.max(0, ...text.match(/`+/g)?.map((run) => run.length) ?? []) + 1);
  const padding = fence.length > 1 ? " " : "";
  return fence + padding + text.replace(/\p{C}/gu, " ") + padding + fence;
}

function table(head: string[], rows: string[][]): string {
  return [head, head.map(() => "---"), ...rows]
    .map((row) => `| ${row.map((text) => text.replaceAll("|", "\\|")).join(" | ")} |`).join("\n");
}
