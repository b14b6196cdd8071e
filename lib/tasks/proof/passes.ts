import { dirname, join } from "node:path";
import { lastVerifyFolder } from "../../lock/reference/pending.ts";
import { type Reference, setsOf } from "../../lock/reference/reference.ts";
import type { Candidate, TrialSetup } from "../../lock/trial/candidate.ts";
import type { Verification } from "../../lock/trial/verification.ts";
import { environmentOf, type Interpreter } from "../../running/environment/interpreter.ts";
import { type Probe, probesOf, stateOf } from "../../running/record/files/states.ts";
import { pathOf } from "../../running/record/names.ts";
import { touchedFiles } from "../../running/record/recording.ts";
import type { Subject } from "../../running/record/subject.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { unique } from "../../support/collections.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { fingerprintOf, knownHashes, sha256, sha256IfFile } from "../../support/hash.ts";
import { exists, IS_WINDOWS, realPath, statOf } from "../../support/paths.ts";
import { VERSION } from "../../support/version.ts";
import { mayDependOnUnseen } from "./unseen.ts";

/** Python itself and native code read these past the observer. */
const READ_NATIVELY =
  /^(PYTHON|LC_|LANG|TZ|LD_|DYLD_|OMP_|OPENBLAS_|MKL_|NPY_|ARROW_|POLARS_|HDF5_|SQLITE_)|_THREADS$/;
/** A shell changes these from one command to the next. */
const SET_BY_THE_SHELL = /^(_|OLDPWD|SHLVL)$/;

/** The check of one notebook or package, as it is about to start. */
export interface Checking {
  reference: Reference;
  subject: Subject;
  setup: TrialSetup;
  isPackage: boolean;
}

/** All that the runs of a check were seen to consult. */
interface Dependencies {
  probes: Probe[];
  /** The folders that Python searched for modules, and the names that it looked for. */
  imports: { folders: string[]; names: string[] };
  variables: string[] | "all";
}

/** Remembers, out of git, all that a check depended on when it passed. It lasts for one command. */
export class Passes {
  readonly #installed = new Map<string, string>();
  readonly #started = Date.now();

  /** Whether all is as when it last passed. */
  holds(checking: Checking): boolean {
    try {
      const { state, dependencies, hashes } = JSON.parse(textIfThere(fileOf(checking)) ?? "");
      for (const [fingerprint, hash] of hashes) knownHashes.set(fingerprint, hash);
      return state === this.#stateOf(checking, dependencies);
    } catch {
      // No pass is remembered, or something that it read can no longer be read.
      return false;
    }
  }

  /** Takes note of a check and its runs. What may give another result from the same files is not remembered. */
  async note(checking: Checking, { verdict }: Verification, runs: Candidate[]): Promise<void> {
    // A failure with nothing changed shows that the last pass cannot be relied on.
    if (verdict !== "equivalent") return this.holds(checking) ? write(fileOf(checking), "") : undefined;
    const dependencies = dependenciesOf(runs);
    let isSure = !this.#changedMeanwhile(dependencies, runs);
    for (const run of runs) isSure &&= !await mayDependOnUnseen(run);
    const pass = isSure &&
      { state: this.#stateOf(checking, dependencies), dependencies, hashes: lastingHashes(dependencies) };
    write(fileOf(checking), pass ? JSON.stringify(pass) : "");
  }

  /** The state is taken after the runs, so it must be the one that they saw. */
  #changedMeanwhile({ probes }: Dependencies, runs: Candidate[]): boolean {
    const byOthers = new Set(
      runs.flatMap((run) => run.changedByOthers).flatMap((path) => [path, dirname(path)]),
    );
    return probes.some(([how, path]) => {
      const found = statOf(path);
      if (how === "exists" && found?.isDirectory) return false;
      return byOthers.has(realPath(path)) || (!!found?.isFile && Number(found.mtime) >= this.#started);
    });
  }

  #stateOf(
    { reference, subject, setup: { interpreter, rules } }: Checking,
    dependencies: Dependencies,
  ): string {
    const { probes, imports, variables } = dependencies;
    const code = subject.kind === "notebook"
      ? runnableCells(subject.notebook).map(({ source, tags }) => [source, tags])
      : subject;
    const isConsulted = (name: string) =>
      READ_NATIVELY.test(name) ||
      (variables === "all" ? !SET_BY_THE_SHELL.test(name) : variables.includes(name));
    const environment = Object.entries({ ...Deno.env.toObject(), ...environmentOf(interpreter) });
    // A run finds these set aside, or as they were at the capture.
    const { footprint } = reference.recording;
    const rewound = new Set(
      touchedFiles(footprint).map((name) => realPath(pathOf(name, reference.conditions.cwd))),
    );
    const installed = this.#installed.get(interpreter.path) ?? installedIn(interpreter);
    this.#installed.set(interpreter.path, installed);
    return sha256(JSON.stringify([
      // In a copy of the project, the probes would still lead to the original.
      [VERSION, reference.conditions.cwd, code, rules.byValue, footprint, installed],
      [reference, ...setsOf(reference).values()].map(({ checksum }) => checksum),
      rules.config.files.map((path) => [path, sha256IfFile(path)]),
      environment.filter(([name]) => isConsulted(name)).sort(),
      probes.map((probe) => stateOf(probe, (path) => rewound.has(path))),
      imports.folders.map((folder) =>
        entriesOf(folder).map(({ name }) => name).filter((name) => imports.names.includes(name.split(".")[0]))
          .filter((name) => /^\w+(\.py|.*\.(so|pyd))?$/.test(name)).sort()
      ),
    ]));
  }
}

function dependenciesOf(runs: Candidate[]): Dependencies {
  const probes = runs.flatMap(({ recording: { inputs, modules }, read, consulted, cwd }) => {
    // A file that vanished after it was read is no input, and counts all the same.
    const files = [
      ...[...inputs, ...modules].map(({ name }) => pathOf(name, cwd)),
      ...read.filter((path) => !exists(path)),
    ];
    return [...files.map((path): Probe => ["content", path]), ...probesOf(consulted)];
  });
  const all = (how: "modules" | "module") => unique(runs.flatMap(({ consulted }) => [...consulted[how]]));
  return {
    probes: [...new Map(probes.map((probe) => [probe.join(), probe])).values()],
    imports: { folders: all("modules"), names: unique(all("module").flatMap((name) => name.split("."))) },
    variables: runs.some(({ consulted }) => consulted.environment.size)
      ? "all"
      : unique(runs.flatMap(({ consulted }) => consulted.variables.map(({ name }) => name))),
  };
}

/** Those that hold in a later command too. Without `ctime`, a file could be changed and given its old time. */
function lastingHashes({ probes }: Dependencies): [fingerprint: string, hash: string][] {
  return probes.flatMap(([how, path]) => {
    const fingerprint = how === "content" && !IS_WINDOWS && statOf(path)?.ctime && fingerprintOf(path);
    const hash = fingerprint && knownHashes.get(fingerprint);
    return fingerprint && hash ? [[fingerprint, hash]] : [];
  });
}

function fileOf({ reference, isPackage }: Checking): string {
  return join(lastVerifyFolder(reference.folder), isPackage ? "package-passed" : "passed");
}

function write(path: string, text: string): void {
  try {
    Deno.writeTextFileSync(path, text);
  } catch {
    // Beside a read-only reference nothing is remembered.
  }
}

/** A hash of the Python's version and of what lies on its path, with the time at which each package came. */
function installedIn(interpreter: Interpreter): string {
  const args = ["-c", "import sys; print('\\n'.join([sys.version] + sys.path))"];
  const { stdout } = new Deno.Command(interpreter.path, { args, env: environmentOf(interpreter) })
    .outputSync();
  const lines = new TextDecoder().decode(stdout).split(/\r?\n/).filter(Boolean);
  const installed = lines.flatMap((folder) =>
    entriesOf(folder).filter(({ name }) => /(-info|\.egg|\.pth)$/.test(name))
      .map(({ name }) => `${name} ${statOf(join(folder, name))?.mtime?.getTime()}`)
  );
  return sha256([...lines, ...installed.sort()].join("\n"));
}
