import { basename } from "node:path";
import { isCondaArchive } from "../../running/environment/channels.ts";
import { distributionOf } from "../../running/environment/distributions.ts";
import type { Packages } from "../../running/environment/packages.ts";
import { unique } from "../../support/collections.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import { bracketed } from "../code/text.ts";
import { isLocal } from "../plan/scope/imports.ts";
import { indexLines } from "./indexes.ts";
import { minorVersion, type PackageSpec } from "./spec.ts";

/** The package runs without these. */
const JUPYTER = /^(ipython|ipykernel|jupyter.*|matplotlib[-_]inline)$/i;

/** `pyproject.toml`, the constraints, and what else the project's installer reads. */
export function requirementFiles(project: PackageSpec): Map<string, string> {
  const { env, facts } = project;
  const [direct, indirect] = [dependencies(project), pinned("indirect", facts?.packages)];
  const places = indexLines(project.indexes, [...direct, ...indirect]);
  const warnings = [...direct, ...indirect].flatMap(warningFor);
  const version = minorVersion(project);
  const list = (key: string, items: string[]) => bracketed(`${key} = [`, items.map(tomlString), "]");
  const pyproject = [
    "[project]",
    `name = ${tomlString(project.package.replace(/^_+|_+$/g, "").replace(/_+/g, "-"))}`,
    'version = "0.1.0"',
    `description = ${tomlString(`The pipeline of ${basename(project.analysis.notebook.path)}`)}`,
    `requires-python = ">=${version ?? "3.9"}"`,
    ...warnings,
    list("dependencies", unique([...direct, ...places.tied])),
    "",
    ...env === "uv"
      ? [
        "[dependency-groups]",
        'dev = ["pytest"]',
        "",
        "[tool.uv]",
        "# As in constraints.txt.",
        list("constraint-dependencies", indirect),
        "",
      ]
      : [],
    "[build-system]",
    'requires = ["setuptools>=64"]',
    'build-backend = "setuptools.build_meta"',
    "",
    "[tool.pytest.ini_options]",
    'testpaths = ["tests"]',
    ...places.pyproject,
  ];
  const files: Record<string, string[]> = {
    "pyproject.toml": pyproject,
    "constraints.txt": [
      "# The indirect dependencies, as they were when the notebook was locked.",
      ...indirect,
    ],
    ...env === "pip" && {
      "requirements.txt": [...places.requirements, "-c constraints.txt", ...warnings, ...direct],
      "requirements-dev.txt": ["-r requirements.txt", "-e .", "pytest"],
    },
    ...env === "uv" && version && { ".python-version": [version] },
  };
  return new Map(Object.entries(files).map(([path, lines]) => [path, `${lines.join("\n")}\n`]));
}

function dependencies({ facts, analysis: { graph }, cwd, code, additions }: PackageSpec): string[] {
  const imported = () =>
    graph.cells.flatMap(({ imports }) => [...imports])
      .filter((module) => !STANDARD_LIBRARY.has(module) && !isLocal(module, { cwd, graph }))
      .map(distributionOf).sort();
  const own = (facts ? pinned("direct", facts.packages) : imported()).filter((line) =>
    !JUPYTER.test(nameIn(line))
  );
  const isListed = (line: string) => own.some((one) => nameIn(one) === nameIn(line));
  const added = additions.flatMap(({ dependencies = [] }) => dependencies).filter((line) => !isListed(line));
  return unique([...own, ...code.needsIPython ? ["ipython"] : [], ...added]);
}

function warningFor(requirement: string): string[] {
  const [name, origin = ""] = requirement.split(" @ ");
  if (isCondaArchive(origin)) {
    return [
      `# ${name} is from a conda channel, so only conda can install it. If it is public, pin its version instead.`,
    ];
  }
  return origin.startsWith("file:")
    ? [
      `# ${name} was installed from a path on one machine, so it cannot be installed elsewhere as it stands.`,
    ]
    : [];
}

/** With its extras. */
function nameIn(requirement: string): string {
  return requirement.split(/[=<>; ]/)[0];
}

/** A local version such as `+cpu` is on no public index, and the bare version matches it. */
function pinned(group: "direct" | "indirect", packages?: Packages): string[] {
  return Object.entries(packages?.[group] ?? {}).map(([name, version]) => {
    const origin = packages?.origins?.[name];
    return origin
      ? `${name} @ ${origin.replace(/\s/g, encodeURIComponent)}`
      : `${name}==${version.split("+")[0]}`;
  })
    .sort((a, b) => a.localeCompare(b, "en"));
}

function tomlString(text: string): string {
  return JSON.stringify(text.replace(/\p{C}/gu, " "));
}
