import { basename, join } from "node:path";
import { environmentOf, type Interpreter } from "../../running/environment/interpreter.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { parseNotebook } from "../../source/notebook/read.ts";
import { UNWATCHED_FOLDER } from "../../running/record/files/scope.ts";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { lastVerifyFolder } from "../../lock/reference/pending.ts";
import { type Reference, setsOf } from "../../lock/reference/reference.ts";
import { entriesOf, isEnvironment, textIfThere } from "../../support/file_system.ts";
import { sha256, sha256IfFile } from "../../support/hash.ts";
import { exists, isInside, statOf } from "../../support/paths.ts";
import { VERSION } from "../../support/version.ts";
import type { Candidate, TrialSetup } from "../../lock/trial/candidate.ts";
import type { Verification } from "../../lock/trial/verification.ts";

/** Code like this may depend on which files there are, beyond those that it reads. */
const LOOKS_AROUND = /glob|(list|scan|iter)dir|walk|exists|is_?(file|dir)|(FileNotFound|OS|IO)Error|\*\.\w/;
/** A native driver reaches its server unseen, and a database has a clock of its own. */
const NATIVE = /psycopg|odbc|MySQLdb|oracledb|grpc|["']\w+:\/\/|current_(date|time)|\bnow\(\)|'now'/i;
const READ_BY_LIBRARIES = /^(PYTHON|LC_|LANG|TZ$|LD_|CUDA_)|_THREADS$/;
const MOST_LISTED = 50_000;

/** One notebook's check, as it is about to start. */
export interface Checking {
  reference: Reference;
  notebook: Notebook;
  setup: TrialSetup;
}

/** Remembers, out of git, all that a notebook depended on when it passed. It lasts for one command. */
export class Passes {
  readonly #known = new Map<string, unknown>();
  readonly #started = Date.now();

  /** Whether all is as when it last passed. */
  holds(checking: Checking): boolean {
    const [state, ...files] = textIfThere(fileOf(checking))?.split("\0") ?? [];
    return !!state && state === this.#stateOf(checking, files);
  }

  /** Takes note of a check and its runs. What may give another result from the same files is not remembered. */
  async note(checking: Checking, { verdict }: Verification, runs: Candidate[]): Promise<void> {
    // A failure with nothing changed shows that the last pass cannot be relied on.
    if (verdict !== "equivalent") return this.holds(checking) ? write(fileOf(checking), "") : undefined;
    const files = runs.flatMap(({ recording: { inputs, modules }, parts, cwd }) => {
      // A file that the run tried in vain to read counts too, since it may appear.
      const missed = parts.flatMap(({ reads }) => reads).filter((name) => !exists(pathOf(name, cwd)));
      return [...[...inputs, ...modules].map(({ name }) => name), ...missed].map((name) => pathOf(name, cwd));
    });
    const isEditedSince = (path: string) => Number(statOf(path)?.mtime) >= this.#started;
    const reachedOut = runs.some(({ spawned, recording }) => spawned || recording.connected);
    const isUnsure = reachedOut || files.some(isEditedSince) || await mayReachOut(checking.notebook, files);
    write(fileOf(checking), isUnsure ? "" : [this.#stateOf(checking, files), ...files].join("\0"));
  }

  #stateOf({ reference, notebook, setup: { interpreter, rules } }: Checking, files: string[]): string {
    const code = runnableCells(notebook).map(({ source, tags }) => [source, tags]);
    const text = [...code, ...modulesAmong(files).map(textIfThere)].join("\n");
    const variables = Object.entries({ ...Deno.env.toObject(), ...environmentOf(interpreter) })
      .filter(([name]) =>
        READ_BY_LIBRARIES.test(name) || ["'", '"'].some((by) => text.includes(by + name + by))
      );
    const isFound = (path: string) => !path.endsWith(".py") && !text.includes(basename(path).split(".")[0]);
    const root = projectRoot(reference.conditions.cwd);
    const present = files.filter(exists);
    const outside = present.filter((path) => !isInside(root, path)).map((path) => join(path, ".."));
    return sha256(JSON.stringify([
      [VERSION, code, variables.sort(), rules.byValue, reference.recording.footprint],
      [reference, ...setsOf(reference).values()].map(({ checksum }) => checksum),
      this.#once(`python ${interpreter.path}`, () => installedIn(interpreter)),
      [...rules.config.files, ...files].map((path) =>
        this.#once(`file ${path} ${statOf(path)?.mtime?.getTime()}`, () => sha256IfFile(path))
      ),
      (LOOKS_AROUND.test(text) || present.some(isFound)) &&
      [root, ...outside].map((top) => this.#once(`folder ${top}`, () => namesBelow(top))),
    ]));
  }

  #once(key: string, find: () => unknown): unknown {
    if (!this.#known.has(key)) this.#known.set(key, find());
    return this.#known.get(key);
  }
}

function fileOf({ reference }: Checking): string {
  return join(lastVerifyFolder(reference.folder), "passed");
}

function write(path: string, text: string): void {
  try {
    Deno.writeTextFileSync(path, text);
  } catch {
    // Beside a read-only reference nothing is remembered.
  }
}

function modulesAmong(files: string[]): string[] {
  return files.filter((path) => path.endsWith(".py"));
}

/** Whether the notebook's code, or that of its modules, reads the clock or the network. */
async function mayReachOut(notebook: Notebook, files: string[]): Promise<boolean> {
  const [{ buildGraph }, { clockRead, tellsTheTime }, { networkAccess }] = await Promise.all([
    import("../../source/program/build_graph.ts"),
    import("../../lock/findings/rules/clock_read.ts"),
    import("../../lock/findings/rules/network_access.ts"),
  ]);
  const modules = modulesAmong(files).map((path) => ({
    ...notebook,
    ...parseNotebook(path, `# %%\n${textIfThere(path)}`),
  }));
  for (const code of [notebook, ...modules]) {
    if (runnableCells(code).some(({ source }) => NATIVE.test(source))) return true;
    const graph = await buildGraph(code, {});
    if (tellsTheTime(graph) || [...clockRead(graph), ...networkAccess(graph)].length) return true;
  }
  return false;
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

/** A hash of the paths below a folder. With too many to list, it never comes out the same. */
function namesBelow(top: string): string {
  const paths = [top];
  for (const folder of paths) {
    if (paths.length > MOST_LISTED) return crypto.randomUUID();
    const entries = statOf(folder)?.isDirectory && !isEnvironment(folder) ? entriesOf(folder) : [];
    for (const { name } of entries) if (!UNWATCHED_FOLDER.test(name)) paths.push(join(folder, name));
  }
  return sha256(paths.sort().join("\n"));
}
