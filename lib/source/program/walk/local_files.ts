import { basename, resolve } from "node:path";
import { runnableCells } from "../../notebook/notebook.ts";
import { readNotebook } from "../../notebook/read.ts";
import { UserError } from "../../../support/errors.ts";
import { exists, statOf } from "../../../support/paths.ts";
import type { Binding, CellSyntax, Graph } from "../graph.ts";
import { isKnownLibrary, libraryOf } from "../library/lookup.ts";
import type { ParseCell } from "../syntax/parse_cell.ts";
import { type SyntaxNode, syntheticName } from "../syntax_node.ts";
import type { Listener } from "./listener.ts";
import type { Trace } from "./trace.ts";
import { newScope, type Scope } from "./scope.ts";

/** Bigger scripts are generated data, not worth following. */
const MAX_SCRIPT_BYTES = 500_000;

/** The project's own code that a notebook pulls in, by `%run` or by import. */
export class LocalFiles {
  /** What `%%writefile` has written so far. */
  readonly #written = new Map<string, string>();

  readonly #importFolders: string[] = [];

  constructor(
    readonly trace: Trace,
    readonly listener: Listener,
    private folder: string,
    readonly parse: ParseCell,
    readonly walk: (cell: CellSyntax, scope: Scope | undefined) => void,
  ) {}

  /** After `sys.path.append(path)`. */
  addToPath(path: string): void {
    if (!path.includes("{}")) this.#importFolders.push(resolve(this.folder, path));
  }

  changeFolder(path: string): void {
    this.folder = resolve(this.folder, path);
  }

  written(words: string[], text: string): void {
    const path = resolve(this.folder, words.at(-1) ?? "");
    const appends = words.includes("-a") || words.includes("--append");
    this.#written.set(path, appends ? `${this.#sources(path)?.[0] ?? ""}\n${text}` : text);
  }

  /** Runs a script or notebook in the notebook's namespace, and says whether that is sure to be all it does. */
  runScript(name: string, node: SyntaxNode): boolean {
    const isDoubtful = mayDifferInRun(this.trace.graph, basename(name));
    return [name, `${name}.py`, `${name}.ipynb`].some((path) =>
      this.#run(resolve(this.folder, path), name, node, undefined)
    ) && !isDoubtful;
  }

  /** Gives an imported name what the project's module holds under it, and returns the module's own binding. */
  imported(binding: Binding): Binding | undefined {
    const { node, origin = "" } = binding;
    const from = node.statement.child("module_name")?.text;
    if (from) this.#module(from, node);
    const member = from ? this.trace.member(origin) : undefined;
    if (!member) return void this.#module(origin, node);
    Object.assign(binding, {
      value: member.value,
      origin: member.kind === "import" ? member.origin : origin,
    });
    return member;
  }

  /** Binds the public names of a module of the project, and says whether those are sure to be all. */
  importAll(module: string, node: SyntaxNode, scope: Scope | undefined): boolean {
    const found = this.#module(module, node);
    if (!found) return false;
    const bind = () => {
      for (const [name, { value, origin }] of found.values) {
        const bound = { kind: scope ? "other" : "import", value, origin } as const;
        if (isExported(found, name)) this.listener.bind(syntheticName(name), scope, bound);
      }
    };
    this.trace.enter(node, bind, { certain: true, via: module });
    return !found.isOpen;
  }

  #module(name: string, node: SyntaxNode): Scope | undefined {
    if (!this.trace.modules.has(name) && !name.startsWith(".")) {
      const [scope, base] = [newScope("module", undefined), this.#baseOf(name)];
      this.trace.modules.set(name, scope);
      const found = [resolve(base, "__init__.py"), `${base}.py`].some((path) =>
        this.#run(path, name, node, scope)
      );
      if (!found) this.trace.modules.set(name, undefined);
      // A package also holds those of its modules that have been imported.
      else scope.isOpen ||= exists(base) || mayDifferInRun(this.trace.graph, `${basename(base)}.py`);
    }
    return this.trace.modules.get(name);
  }

  /** A module's path without its ending. An installed library comes before a namesake in a folder that was added. */
  #baseOf(module: string): string {
    const folders = [this.folder, ...isKnownLibrary(libraryOf(module)) ? [] : this.#importFolders];
    const bases = folders.map((folder) => resolve(folder, ...module.split(".")));
    const found = bases.filter((base) => exists(`${base}.py`) || exists(resolve(base, "__init__.py")));
    return found.length === 1 ? found[0] : bases[0];
  }

  #run(path: string, via: string, node: SyntaxNode, scope: Scope | undefined): boolean {
    const isItself = path === this.trace.graph.notebook.path || this.trace.openFiles.has(path);
    const cells = isItself || this.trace.openFiles.size > 8 ? undefined : this.#parsed(path);
    if (!cells || cells.some((cell) => cell.error)) return false;
    if (scope) this.trace.graph.modules.set(via, cells);
    else this.trace.graph.scripts.set(node, cells);
    this.trace.openFiles.add(path);
    // The file's own mistakes are not the notebook's findings.
    this.trace.enter(node, () => cells.forEach((cell) => this.walk(cell, scope)), {
      certain: true,
      guarded: true,
      via,
    });
    this.trace.openFiles.delete(path);
    return true;
  }

  #parsed(path: string): CellSyntax[] | undefined {
    try {
      return this.#sources(path)?.map((source) => this.parse(source));
    } catch (error) {
      if (error instanceof UserError) return undefined;
      throw error;
    }
  }

  #sources(path: string): string[] | undefined {
    const written = this.#written.get(path);
    if (written !== undefined) return [written];
    const stat = statOf(path);
    const isScript = /\.py$/i.test(path) && (stat?.size ?? 0) <= MAX_SCRIPT_BYTES;
    if (!stat?.isFile || !(isScript || /\.ipynb$/i.test(path))) return undefined;
    return stat.size ? runnableCells(readNotebook(path)).map((cell) => cell.source) : [];
  }
}

function isExported(module: Scope, name: string): boolean {
  const all = module.values.get("__all__");
  if (!all) return !name.startsWith("_");
  const items = /^(?:list|tuple)$/.test(all.value?.type ?? "") ? all.value?.children : undefined;
  const isWhole = all.node.code.split("__all__").length === 2 &&
    items?.every(({ type }) => type === "string");
  return !items || !isWhole || items.some((item) => item.text.slice(1, -1) === name);
}

/** Whether the file on disk now may differ from the one that the run reads, because the notebook changes it or the folder. */
function mayDifferInRun({ calls, commands }: Graph, file: string): boolean {
  return commands.some(({ command }) =>
    command.includes(file) && !/^(?:cat|head|ls|pygmentize) [^>]*$/.test(command)
  ) ||
    calls.some(({ name, node }) => name === "os.chdir" || node.children[1].text.includes(file));
}
