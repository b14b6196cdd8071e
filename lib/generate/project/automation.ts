import { join } from "node:path";
import { textIfThere } from "../../support/file_system.ts";
import { portableRelative } from "../../support/paths.ts";
import { VERSION } from "../../support/version.ts";
import { minorVersion, type PackageSpec } from "./spec.ts";

export function workflowPath(project: Pick<PackageSpec, "package">): string {
  return `.github/workflows/${project.package}.yml`;
}

export function pythonCommand({ env }: Pick<PackageSpec, "env">): string {
  return env === "uv" ? "uv run python" : "python";
}

/** The shell commands of the package, by their target in the Makefile. */
export function commandsOf(project: PackageSpec): Record<string, string> {
  const [{ env, package: name, additions = [] }, python] = [project, pythonCommand(project)];
  const added = additions.flatMap(({ commands = {} }) => Object.entries(commands));
  return {
    install: env === "uv" ? "uv sync" : "python -m pip install -r requirements-dev.txt",
    test: `${python} -m pytest`,
    run: `${python} -m ${name} --out results`,
    ...Object.fromEntries(added.map(([target, command]) => [target, `${python} -m ${command}`])),
  };
}

export function makefile(project: PackageSpec): string {
  const targets = Object.entries(commandsOf(project));
  const rules = targets.map(([name, command]) => `${name}:\n\t${command}\n`);
  return [`.PHONY: ${targets.map(([name]) => name).join(" ")}\n`, ...rules].join("\n");
}

/** GitHub's runner for each system that a lock can be made on. Floats and figures can differ between them. */
const RUNNERS: Record<string, string> = {
  "Linux aarch64": "ubuntu-24.04-arm",
  "Darwin arm64": "macos-latest",
  "Darwin x86_64": "macos-15-intel",
  "Windows": "windows-latest",
};

/** Each new Ubuntu image leaves out the Pythons that have reached their end, so an old Python needs an old image. */
export function runnerFor(system: string | undefined, python: string): string {
  const minor = Number(python.split(".")[1]);
  const ubuntu = minor < 8 ? "ubuntu-22.04" : minor < 11 ? "ubuntu-24.04" : "ubuntu-latest";
  return RUNNERS[system ?? ""] ?? ubuntu;
}

export function workflow(project: PackageSpec): string {
  const python = minorVersion(project) ?? "3.12";
  const usesLfs = textIfThere(join(project.repository, ".gitattributes"))?.includes("filter=lfs");
  const isUv = project.env === "uv";
  return `# GitHub reads this file from .github/workflows at the root of the repository.
name: ${JSON.stringify(project.package)}

on: [push, pull_request]

permissions:
  contents: read

jobs:
  equivalence:
    runs-on: ${runnerFor(project.facts?.system, python)}
    defaults:
      run:
        shell: bash
        working-directory: ${yamlString(portableRelative(project.repository, project.out))}
    steps:
      - uses: actions/checkout@v7${usesLfs ? "\n        with:\n          lfs: true" : ""}
      - uses: ${isUv ? "astral-sh/setup-uv@v10.0.1" : "actions/setup-python@v7"}
        with:
          python-version: "${python}"
      - run: ${commandsOf(project).install}
      - name: Install nbproof ${VERSION}
${installsNbproof()}
      - run: ${commandsOf(project).test}
`;
}

/** Where this nbproof was installed from, if another machine can get it there too. */
export function ownSource(): string | undefined {
  return Deno.env.get("NBPROOF_SOURCE")?.match(/^(git\+)?https:\/\/[^@/\s]+\/\S+$/)?.[0];
}

/** Apart from the project, whose Python may be too old for it. */
function installsNbproof(): string {
  const source = ownSource();
  const lines = source
    ? ["env:", `  SOURCE: ${yamlString(source)}`, 'run: pipx install "nbproof @ $SOURCE"']
    : [
      "env:",
      "  REPOSITORY: ${{ vars.NBPROOF_REPOSITORY }}",
      `  REF: \${{ vars.NBPROOF_REF || 'v${VERSION}' }}`,
      "run: |",
      '  : "${REPOSITORY:?Set the repository variable NBPROOF_REPOSITORY to the git URL of nbproof.}"',
      '  pipx install "nbproof @ git+$REPOSITORY@$REF"',
    ];
  return lines.map((line) => `        ${line}`).join("\n");
}

/** GitHub evaluates its expressions even inside quotes. */
function yamlString(text: string): string {
  return JSON.stringify(text.replaceAll("${{", "${{ '${{' }}"));
}
