import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { fileURLToPath } from "node:url";
import { selfCommand } from "../../lib/support/self.ts";
import { shellJoin } from "../../lib/support/text.ts";

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));
export const PYTHON = join(ROOT, ".venv", Deno.build.os === "windows" ? "Scripts/python.exe" : "bin/python");
/** nbproof from source, with the permissions of the compiled binary. */
export const COMMAND = selfCommand();

const DENO_DIR = Deno.env.get("DENO_DIR") ??
  JSON.parse(
    new TextDecoder().decode(
      new Deno.Command(Deno.execPath(), { args: ["info", "--json"] }).outputSync().stdout,
    ),
  )
    .denoDir;

/** A cell's source (`md:` first for Markdown), or the keys of a code cell. */
export type CellSpec = string | { source: string; tags?: string[]; count?: number; outputs?: unknown[] };

export function notebookJson(cells: CellSpec[]) {
  return {
    cells: cells.map((spec, index) => {
      const { source, tags, count, outputs } = typeof spec === "string"
        ? { source: spec } as Exclude<CellSpec, string>
        : spec;
      const lines = source.replace(/^md:/, "").split(/(?<=\n)/).filter(Boolean);
      const [id, metadata] = [`c${index}`, tags ? { tags } : {}];
      return source.startsWith("md:") ? { cell_type: "markdown", id, metadata, source: lines } : {
        cell_type: "code",
        execution_count: count ?? null,
        id,
        metadata,
        outputs: outputs ?? [],
        source: lines,
      };
    }),
    metadata: { kernelspec: { display_name: "Python 3", language: "python", name: "python3" } },
    nbformat: 4,
    nbformat_minor: 5,
  };
}

/** A scratch folder with a home of its own, removed by `using`. */
export class Project {
  readonly #base = Deno.realPathSync(Deno.makeTempDirSync({ prefix: "nbproof-test-" }));
  readonly dir = join(this.#base, "project");
  readonly home = join(this.#base, "home");
  readonly env: Record<string, string> = {
    HOME: this.home,
    USERPROFILE: this.home,
    DENO_DIR,
    NO_COLOR: "1",
    NBPROOF_PYTHON: PYTHON,
    NBPROOF_COMMAND: shellJoin(COMMAND),
    NBPROOF_STATE_DIR: join(this.home, "state"),
    // Shared, or every test would list the fonts and compile the worker again.
    MPLCONFIGDIR: join(ROOT, ".venv", "matplotlib"),
    NBPROOF_CACHE_DIR: join(ROOT, ".venv", "nbproof"),
  };

  constructor(files: Record<string, string | Uint8Array> = {}) {
    for (const folder of [this.dir, this.home]) Deno.mkdirSync(folder);
    for (const [name, content] of Object.entries(files)) this.write(name, content);
  }

  path(...names: string[]) {
    return join(this.dir, ...names);
  }

  write(name: string, content: string | Uint8Array) {
    Deno.mkdirSync(dirname(this.path(name)), { recursive: true });
    Deno.writeFileSync(
      this.path(name),
      typeof content === "string" ? new TextEncoder().encode(content) : content,
    );
    return this.path(name);
  }

  read(name: string) {
    return Deno.readTextFileSync(this.path(name));
  }

  notebook(cells: CellSpec[], name = "nb.ipynb") {
    return this.write(name, `${JSON.stringify(notebookJson(cells), null, 1)}\n`);
  }

  async run([program, ...args]: string[], options: { cwd?: string; env?: Record<string, string> } = {}) {
    const env = { ...this.env, ...options.env };
    const done = await new Deno.Command(program, {
      args,
      env,
      cwd: this.path(options.cwd ?? "."),
      stdin: "null",
    }).output();
    const [out, err] = [done.stdout, done.stderr].map((bytes) => new TextDecoder().decode(bytes));
    return {
      code: done.code,
      out,
      err,
      text: out + err,
      get json() {
        return JSON.parse(out);
      },
    };
  }

  /** Runs the command line, which must end with `exitCode`. */
  async nbproof(args: string[], exitCode = 0, options: { cwd?: string; env?: Record<string, string> } = {}) {
    const done = await this.run([...COMMAND, ...args], options);
    assert.equal(done.code, exitCode, `nbproof ${args.join(" ")} ended with ${done.code}:\n${done.text}`);
    assert.doesNotMatch(done.text, /bug of its own| {4}at file:/);
    return done;
  }

  [Symbol.dispose]() {
    Deno.removeSync(this.#base, { recursive: true });
  }
}
