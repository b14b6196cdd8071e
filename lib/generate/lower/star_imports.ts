import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { literalOf } from "../../source/program/literals.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { exists } from "../../support/paths.ts";
import type { Context } from "../code/context.ts";
import { boundName, type Import, importsIn, importStatements, rootOf } from "../code/imports.ts";
import { replace } from "../code/insert.ts";
import type { Piece } from "../code/piece.ts";
import { globalUses } from "../../source/program/uses.ts";
import STAR_NAMES from "./star_names.py" with { type: "text" };

const LOOKUP_MS = 60_000;

/** Spells out each star import from a `chosen` module, which a function cannot hold, where its names can be found. */
export async function withStarsSpelledOut(
  pieces: Piece[],
  context: Context,
  python: string | undefined,
  chosen: RegExp,
): Promise<Piece[]> {
  const starsIn = (piece: Piece) =>
    starImports(piece.tree).filter((statement) => chosen.test(moduleOf(statement)));
  const modules = unique(pieces.flatMap(starsIn).map(moduleOf));
  const installed = await installedNames(
    modules.flatMap((module) => reach(module, context).installed),
    python,
  );
  const inStrings = new Set(
    pieces.flatMap((piece) => piece.nodes("string"))
      .flatMap(({ text }) => /[~@]/.test(text) ? text.match(/\w+/g) ?? [] : []),
  );
  return pieces.flatMap((piece, at) =>
    piece.edited(
      starsIn(piece).flatMap((statement) => {
        const module = moduleOf(statement);
        const { names, installed: others } = reach(module, context);
        if (!others.every((other) => installed.has(other))) return [];
        const all = new Map([...others.flatMap((other) => [...installed.get(other)!]), ...names]);
        const needed = [...all.keys()].filter((name) => inStrings.has(name) || matters(name, pieces, at))
          .sort();
        // What the module itself imported comes from its own source, as it does where the notebook imports it too.
        const imports = needed.map((member) => all.get(member) ?? { module, member });
        const isLoaded = imports.some((one) => one.module === module);
        const [first] = [...all].flatMap(([member, source]) => source ? [] : [{ module, member }]);
        const texts = importStatements([
          ...isLoaded ? [] : [!first || !context.names.taken.has(rootOf({ module })) ? { module } : first],
          ...imports,
        ]);
        return [replace(statement, texts.join(statement.outer.type === "module" ? "\n" : "; "))];
      }),
    )
  );
}

/** Whether any code could tell that the import in piece `at` bound `name`. */
function matters(name: string, pieces: Piece[], at: number): boolean {
  const mentions = (piece: Piece) => piece.uses.some((use) => use.name === name);
  if (pieces.slice(0, at + 1).some(mentions)) return true;
  for (const piece of pieces.slice(at + 1)) {
    if (piece.uses.some((use) => use.name === name && use.action === "read" && use.exposed)) return true;
    if (piece.binds.has(name)) return false;
  }
  return false;
}

function starImports(tree: SyntaxNode): SyntaxNode[] {
  return tree.descendants().filter((node) => node.type === "wildcard_import").map((node) => node.outer);
}

function moduleOf(statement: SyntaxNode): string {
  return statement.part("module_name").text;
}

/** The names that a star import binds. One that stands for another module, or comes from one, has that import. */
type Exported = Map<string, Import | undefined>;

/** The project's own modules are read, not run. What is left is for the interpreter to tell. */
function reach(
  module: string,
  context: Context,
  seen: string[] = [],
): { names: Exported; installed: string[] } {
  const files = [".py", "/__init__.py"].map((ending) => module.replaceAll(".", "/") + ending);
  const elsewhere = context.facts?.inputs.filter((input) => files.some((file) => input.endsWith(`/${file}`)));
  const path = [...files, ...elsewhere ?? []].map((file) => join(context.cwd, file))
    .find((file) => exists(file) && file !== context.graph.notebook.path);
  if (!path || seen.includes(module)) return { names: new Map(), installed: [module] };
  const tree = context.parse(Deno.readTextFileSync(path).replaceAll("\r\n", "\n"));
  const { uses, binds } = globalUses(tree);
  const listed = uses.findLast((use) => use.name === "__all__")?.node.parent?.child("right");
  const all = listed && literalOf(listed)?.json;
  const imports = tree.children.flatMap(importsIn).filter(({ module }) => !/^(\.|__future__)/.test(module));
  const exported = (name: string) => {
    const isOnlyImported = uses.filter((use) => use.name === name && use.action !== "read").length === 1;
    return [name, imports.find((one) => isOnlyImported && boundName(one) === name)] as const;
  };
  if (Array.isArray(all)) return { names: new Map(all.map(exported)), installed: [] };
  const inner = starImports(tree).map((statement) => reach(moduleOf(statement), context, [...seen, module]));
  const own = [...binds].filter((name) => !name.startsWith("_")).map(exported);
  return {
    names: new Map([...inner.flatMap(({ names }) => [...names]), ...own]),
    installed: inner.flatMap((one) => one.installed),
  };
}

async function installedNames(modules: string[], python: string | undefined): Promise<Map<string, Exported>> {
  if (!modules.length || !python) return new Map();
  const args = ["-B", "-c", STAR_NAMES, ...unique(modules)];
  const options = {
    args,
    stdin: "null",
    env: { MPLBACKEND: "agg" },
    signal: AbortSignal.timeout(LOOKUP_MS),
  } as const;
  const { success, stdout } = await new Deno.Command(python, options).output();
  const lastLine = new TextDecoder().decode(stdout).match(/^\{.*\}(?=\r?$)/gm)?.at(-1);
  const found: Record<string, Record<string, string | null>> = success && lastLine
    ? JSON.parse(lastLine)
    : {};
  const exported = (names: Record<string, string | null>): Exported =>
    new Map(Object.entries(names).map(([alias, module]) => [alias, module ? { module, alias } : undefined]));
  return new Map(Object.entries(found).map(([module, names]) => [module, exported(names)]));
}
