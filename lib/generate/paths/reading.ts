// Finds the sites of every notebook, and settles which parameters can start at the root.
import { resolve } from "node:path";
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { literalOf } from "../../source/program/literals.ts";
import { fileUses } from "../../source/program/mod.ts";
import { portableRelative } from "../../support/paths.ts";
import { Leftovers } from "./leftovers.ts";
import type { SeenFile } from "./listing.ts";
import { isCautious, type PathOptions } from "./options.ts";
import { type Site, Sites } from "./sites.ts";
import { isHole } from "./template.ts";
import type { NotebookCode } from "./types.ts";

/** One notebook, with what was found in it. Its code has no sites if it changes folder in a way that cannot be followed. */
export interface Read {
  code: NotebookCode;
  sites?: Sites;
  leftovers?: Leftovers;
}

/** Those that lie in no other. */
export function sitesOf({ sites }: Read): Site[] {
  const all = [...sites?.found.values() ?? []];
  const holds = ({ node: outer }: Site, { node }: Site) =>
    outer !== node && outer.descendants().includes(node);
  return all.filter((site) => !all.some((other) => holds(other, site)));
}

/** The parameters that its sites start with, each with its default from the root. */
export function rebasedIn(read: Read): [string, string][] {
  return sitesOf(read).flatMap(({ parameter, start: [head] }) =>
    parameter && isHole(head) ? [[parameter, head.usual ?? ""] as [string, string]] : []
  );
}

/**
 * A parameter that names a path gets a default from the root, if nothing but the sites reads it. Otherwise it keeps its
 * meaning, as one that the lock has values for does.
 */
export function readNotebooks(
  notebooks: NotebookCode[],
  options: PathOptions,
  seen: SeenFile[] | undefined,
  fixed = new Set(options.lean?.parameters),
): Read[] {
  const read = notebooks.map((code): Read => {
    const folder = folderOfPaths(code);
    if (!folder) return { code };
    const base = portableRelative(options.root, folder);
    const own = { root: options.root, seen: seen?.map(({ path }) => path), isCautious: isCautious(options) };
    const sites = new Sites(code, base, { ...own, fixed: base === "." ? new Set() : fixed });
    return { code, sites, leftovers: new Leftovers(code, sites) };
  });
  const rebased = read.flatMap(rebasedIn);
  const unstable = rebased.filter(([name, usual]) =>
    rebased.some(([other, value]) => other === name && value !== usual) ||
    read.some(({ code, leftovers }) =>
      code.parameters.some((one) => one.name === name && one.default !== usual) &&
      (leftovers?.reads(name) ?? true)
    )
  ).map(([name]) => name).filter((name) => !fixed.has(name));
  return unstable.length ? readNotebooks(notebooks, options, seen, new Set([...fixed, ...unstable])) : read;
}

/** Where the code's relative paths start: its folder, or one that it changes to before it uses any. */
function folderOfPaths({ graph, cwd }: NotebookCode): string | undefined {
  const changes = graph.calls.filter(({ name }) =>
    /\.(chdir|change_folder|push_folder|pop_folder)$/.test(name)
  );
  const firstUse = Math.min(
    ...fileUses(graph).map(({ call }) => call.order),
    ...graph.calls.filter(({ name }) => /cwd$|\.(abspath|realpath|resolve|absolute)$/.test(name)).map((
      { order },
    ) => order),
  );
  let folder = cwd;
  for (const { node, certain, order, loop } of changes) {
    const [given] = positionalArguments(node);
    const target = given && literalOf(given)?.json;
    const isSureChdir = dottedName(graph.resolved, node.children[0]) === "os.chdir" && certain && !loop;
    if (!isSureChdir || typeof target !== "string" || order > firstUse) return undefined;
    folder = resolve(folder, target);
  }
  return folder;
}
