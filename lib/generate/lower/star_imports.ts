import { join } from "node:path";
import { unique } from "../../support/collections.ts";
import { literalOf } from "../../source/program/literals.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import { exists } from "../../support/paths.ts";
import type { Draft } from "../code/draft.ts";
import { importStatements } from "../code/imports.ts";
import { replace } from "../code/insert.ts";
import type { Piece } from "../code/piece.ts";
import { globalUses } from "../../source/program/uses.ts";
import STAR_NAMES from "./star_names.py" with { type: "text" };

const LOOKUP_MS = 60_000;

/** Spells out each star import from a `chosen` module, which a function cannot hold, where its names can be found. */
export async function withStarsSpelledOut(
  pieces: Piece[],
  draft: Draft,
  python: string | undefined,
  chosen: RegExp,
): Promise<Piece[]> {
  const starsIn = (piece: Piece) =>
    starImports(piece.tree).filter((statement) => chosen.test(moduleOf(statement)));
  const modules = unique(pieces.flatMap(starsIn).map(moduleOf));
  const installed = await installedNames(modules.flatMap((module) => reach(module, draft).installed), python);
  const inStrings = new Set(
    pieces.flatMap((piece) => piece.nodes("string"))
      .flatMap(({ text }) => /[~@]/.test(text) ? text.match(/\w+/g) ?? [] : []),
  );
  return pieces.flatMap((piece, at) =>
    piece.edited(
      starsIn(piece).flatMap((statement) => {
        const module = moduleOf(statement);
        const { names, installed: others } = reach(module, draft);
        if (!others.every((other) => installed.has(other))) return [];
        const all = unique([...names, ...others.flatMap((other) => installed.get(other)!)]);
        const needed = all.filter((name) => inStrings.has(name) || matters(name, pieces, at));
        const [text] = importStatements(needed.sort().map((member) => ({ module, member })));
        return [replace(statement, text ?? `from ${module} import ${all[0]}`)];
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

/** The project's own modules are read, not run. What is left is for the interpreter to tell. */
function reach(module: string, draft: Draft, seen: string[] = []): { names: string[]; installed: string[] } {
  const files = [".py", "/__init__.py"].map((ending) => module.replaceAll(".", "/") + ending);
  const elsewhere = draft.facts?.inputs.filter((input) => files.some((file) => input.endsWith(`/${file}`)));
  const path = [...files, ...elsewhere ?? []].map((file) => join(draft.cwd, file))
    .find((file) => exists(file) && file !== draft.graph.notebook.path);
  if (!path || seen.includes(module)) return { names: [], installed: [module] };
  const tree = draft.parse(Deno.readTextFileSync(path).replaceAll("\r\n", "\n"));
  const { uses, binds } = globalUses(tree);
  const listed = uses.findLast((use) => use.name === "__all__")?.node.parent?.child("right");
  const all = listed && literalOf(listed)?.json;
  if (Array.isArray(all)) return { names: all, installed: [] };
  const inner = starImports(tree).map((statement) => reach(moduleOf(statement), draft, [...seen, module]));
  return {
    names: [...binds, ...inner.flatMap((one) => one.names)].filter((name) => !name.startsWith("_")),
    installed: inner.flatMap((one) => one.installed),
  };
}

async function installedNames(modules: string[], python: string | undefined): Promise<Map<string, string[]>> {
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
  return new Map(success && lastLine ? Object.entries(JSON.parse(lastLine)) : []);
}
