import { pathOf } from "../../running/record/names.ts";
import type { Environment, Input, Recording } from "../../running/record/recording.ts";
import { sha256OfFile } from "../../support/hash.ts";
import { statOf } from "../../support/paths.ts";

const PARTS_OF_A_MACHINE: Record<string, string> = {
  system: "The system",
  cpu: "The CPU",
  blas: "BLAS",
  threads: "The number of BLAS threads",
  fonts: "The font library",
};

/** Those of the files that are not as they were at the capture. */
export function changedFiles(files: Input[], cwd: string): { name: string; isGone: boolean }[] {
  return files.flatMap(({ name, size, sha256 }) => {
    const path = pathOf(name, cwd);
    const stat = statOf(path);
    return stat?.isFile && stat.size === size && sha256OfFile(path) === sha256
      ? []
      : [{ name, isGone: !stat?.isFile }];
  });
}

/** What differs between the capture and this run, beside the code. `inputs` are those that have changed. */
export function changesSince(
  reference: Recording,
  candidate: Recording,
  inputs: ReturnType<typeof changedFiles>,
  cwd: string,
): string[] {
  const files = [
    ...inputs.map(({ name, isGone }) =>
      `The input file ${name} ${isGone ? "is gone" : "has changed since the capture"}.`
    ),
    ...changedFiles(reference.modules, cwd).filter(({ isGone }) => !isGone).map(({ name }) =>
      `The module ${name} has changed since the capture.`
    ),
  ];
  const versionsOf = ({ python, packages }: Environment) => ({
    Python: python,
    ...packages.direct,
    ...packages.indirect,
  });
  return [
    ...files,
    ...changed(versionsOf(reference.environment), versionsOf(candidate.environment)),
    ...machineChanges(reference, candidate),
  ];
}

export function machineChanges(reference: Recording, candidate: Recording): string[] {
  return changed(reference.environment.machine, candidate.environment.machine, PARTS_OF_A_MACHINE);
}

function changed(
  before: Record<string, string>,
  now: Record<string, string>,
  labels: Record<string, string> = {},
): string[] {
  return Object.entries(before).filter(([name, value]) => now[name] && now[name] !== value)
    .map(([name, value]) => `${labels[name] ?? name} was ${value} at the capture, and is ${now[name]} now.`);
}
