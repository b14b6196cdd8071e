// Writes `dvc.yaml`. It only names each step's command, inputs and outputs, and DVC decides what to run.
import { posix } from "node:path";
import { stringify } from "yaml";
import { mayBeSameFile } from "../../source/program/paths.ts";
import { unique } from "../../support/collections.ts";
import { portableRelative, typedPath } from "../../support/paths.ts";
import { posixJoin, shellJoin } from "../../support/text.ts";
import type { PathOfPackage } from "../paths/types.ts";
import type { Addition, PackageSpec } from "../project/spec.ts";
import { engineDefaults, rootKeyword, rootOption } from "./keywords.ts";
import type { Step } from "./types.ts";

const [WORK, PARAMS] = ["work", "params.json"];
const NUMBER = /^(\w+\.)?(int|float|bool)\d*$/;
/** The user's own files stay where they are: DVC neither removes them before a run nor moves them to its cache. */
const LEFT_IN_PLACE = { cache: false, persist: true };

export function dvc(project: PackageSpec, steps: Step[]): Addition {
  const defaults = engineDefaults(project);
  const stages = Object.fromEntries(
    steps.map((step) => [step.name, stageOf(step, steps, defaults, project)]),
  );
  return {
    files: new Map([
      ["dvc.yaml", stringify({ vars: [PARAMS], stages }, { aliasDuplicateObjects: false, lineWidth: 0 })],
      [PARAMS, `${JSON.stringify(defaults, null, 2)}\n`],
    ]),
    ignored: [`/${WORK}/`],
    readme: [
      "## DVC",
      `\`dvc repro\` runs the steps whose code, data or parameters have changed. The parameters are in \`${PARAMS}\`, and \`dvc metrics show\` lists the results that are numbers.`,
    ],
    nextSteps: [
      `With the package installed, run \`dvc init\` once in the repository, then: ${
        shellJoin(["cd", typedPath(project.out)])
      } && dvc repro`,
    ],
  };
}

function stageOf(step: Step, steps: Step[], defaults: Record<string, unknown>, project: PackageSpec): object {
  const { package: name, out, cwd, root = cwd } = project;
  const toRoot = portableRelative(out, root);
  const spelling = ({ path, parameter }: PathOfPackage) =>
    defaults[parameter] === path ? `${literal(toRoot)}/\${${parameter}}` : literal(posix.join(toRoot, path));
  const at = steps.indexOf(step);
  const writtenBy = (some: Step[]) =>
    some.flatMap((one) => filesOf(one, "write", project)).map(({ path }) => path);
  const read = filesOf(step, "read", project);
  // DVC allows no cycle, and one writer for a file.
  const deps = read.map(trackable).flatMap((file) =>
    file && !writtenBy(steps.slice(at)).some((path) => isAtOrBelow(path, file.path)) ? [file] : []
  );
  const outs = filesOf(step, "write", project).filter((file) =>
    trackable(file) === file && !writtenBy(steps.slice(at + 1)).includes(file.path)
  );
  const readsUnseen = deps.length < read.length || (step.mayReadMore && hasUnspelledInput(project)) ||
    step.files.some(({ role, path }) =>
      role === "read" && !read.some((file) => mayBeSameFile(pattern(file), path))
    );
  const params = step.keywords.filter((keyword) => keyword in defaults);
  const takesDefaultFromCode = step.keywords.some((one) =>
    !params.includes(one) && one !== rootKeyword(project)
  );
  const hasResults = step.resultTypes.length > 0;
  const options = [rootOption(project), toRoot, "--work", WORK, "--params", PARAMS];
  return {
    cmd: literal(posixJoin(["python", "-m", name, "step", step.name, ...options])),
    deps: unique([
      ...codeOf(step, project),
      ...takesDefaultFromCode ? [`src/${name}/${step.notebook}.py`, `src/${name}/pipeline.py`] : [],
      ...deps.map(spelling),
      ...step.needs.map((need) => `${WORK}/${need}`),
    ]),
    params: params.length ? [{ [PARAMS]: params }] : undefined,
    outs: [
      `${WORK}/${step.name}`,
      ...hasResults ? [`${WORK}/${step.name}.results`] : [],
      ...unique(outs.map(spelling)).map((path) => ({ [path]: LEFT_IN_PLACE })),
    ],
    metrics: step.resultTypes.some((type) => NUMBER.test(type))
      ? [`${WORK}/${step.name}.metrics.json`]
      : undefined,
    // DVC cannot tell when a server or a file of unknown name has changed.
    always_changed: readsUnseen || undefined,
  };
}

function filesOf(step: Step, role: "read" | "write", { code }: PackageSpec): PathOfPackage[] {
  const isSeenToUse = (file: PathOfPackage) =>
    // A file that one step writes and another reads is listed as written.
    (role === "read" || file.role === role) &&
    step.files.some((own) => own.role === role && mayBeSameFile(pattern(file), own.path));
  const mayRead = (file: PathOfPackage) => role === "read" && file.role === role && step.mayReadMore;
  return code.paths?.spelled.filter((file) =>
    step.keywords.includes(file.parameter) && (isSeenToUse(file) || mayRead(file))
  ) ?? [];
}

/** Whether the run read a file that the notebook's code does not name, as a helper module may. */
function hasUnspelledInput({ code: { paths } }: PackageSpec): boolean {
  const isSpelled = (path: string) =>
    paths?.spelled.some((file) => mayBeSameFile(pattern(file), path) || isAtOrBelow(path, file.path));
  return !!paths?.files.some(({ role, path }) => role === "read" && !isSpelled(path));
}

function pattern({ path }: PathOfPackage): string {
  return path.replaceAll("*", "{}");
}

/** The file itself or, if its name varies, the folder that holds it. DVC takes only what lies in the project. */
function trackable(file: PathOfPackage): PathOfPackage | undefined {
  if (/^([/~]|\.\.\/|\w:)/.test(file.path)) return undefined;
  if (!file.path.includes("*")) return file;
  const folder = posix.dirname(`${file.path.slice(0, file.path.indexOf("*"))}_`);
  return folder === "." ? undefined : { ...file, path: folder };
}

function isAtOrBelow(path: string, folder: string): boolean {
  return `${path}/`.startsWith(`${folder}/`);
}

/** DVC would fill in `${…}`. */
function literal(text: string): string {
  return text.replaceAll("${", "\\${");
}

/** The step's module, and all the notebook's code that it imports. */
function codeOf(step: Step, { package: name, code }: PackageSpec): string[] {
  const own = new Map([...code.files, ...code.copies]);
  const found = new Set([`src/${name}/steps/${step.name}.py`]);
  for (const path of found) {
    const text = own.get(path) ?? "";
    const modules = [...text.matchAll(/^\s*(?:from ([\w.]+) )?import \(?([\w., ]*)/gm)].flatMap((
      [, from = "", members],
    ) => [
      from,
      ...members.split(",").map((member) => `${from}.${member.trim().split(" ")[0]}`.replace(/^\./, "")),
    ]);
    const folders = modules.filter((module) => module && module !== name).map((module) =>
      `src/${module.replaceAll(".", "/")}`
    );
    const runsScripts = text.includes("run_script(");
    for (const other of own.keys()) {
      const isImported = folders.some((folder) => other === `${folder}.py` || other.startsWith(`${folder}/`));
      const isBeside = code.copies.has(path) && /^\s*from \./m.test(text) &&
        other.startsWith(`${posix.dirname(path)}/`);
      if (isImported || isBeside || (runsScripts && other.includes("/scripts/"))) found.add(other);
    }
  }
  return [...found].map(literal);
}
