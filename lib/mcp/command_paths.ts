import * as prove from "../lock/options/prove_flags.ts";
import type { FlagTable } from "../lock/options/flag.ts";
import type { Fields } from "../support/json_values.ts";
import { statOf } from "../support/paths.ts";
import type { Workspace } from "./workspace.ts";

/** A command's one argument, if it is `named`, and its options, with absolute paths that stay inside the root. */
export async function placedInWorkspace(
  named: string | undefined,
  given: Fields,
  flags: FlagTable,
  workspace: Workspace,
): Promise<{ target: string; options: Fields }> {
  const { target, path } = named === undefined ? { target: "", path: "" } : await located(named, workspace);
  // A function runs in the server's folder, which may lie outside the root.
  const start = target !== path && !workspace.holds(Deno.cwd()) && { cwd: workspace.path(".") };
  return { target, options: await confined({ ...start, ...given }, flags, path, workspace) };
}

/** What a command is to be given for a path, `file.py:func` or `module:func`, and the file that this names. */
async function located(given: string, workspace: Workspace): Promise<{ target: string; path: string }> {
  const { namesFunction, splitTarget } = await import("../lock/project/locked_function.ts");
  const path = workspace.path(given);
  if (!namesFunction(given) || statOf(path)) return { target: path, path };
  const { where, name, isModule } = splitTarget(given);
  const file = workspace.path(isModule ? `${where}.py` : where);
  return { target: isModule ? given : `${file}:${name}`, path: file };
}

/** The options with absolute paths. Those that nbproof.toml would add must lie inside the root too. */
async function confined(
  given: Fields,
  flags: FlagTable,
  notebook: string,
  workspace: Workspace,
): Promise<Fields> {
  const options = { ...given };
  const paths = Object.keys(flags).filter((name) => flags[name].kind === "path");
  for (const name of paths.filter((name) => options[name])) {
    options[name] = workspace.path(options[name] as string);
  }
  if (options.pipeline) {
    options.pipeline = (options.pipeline as string).replace(
      /^.+\.(py|ipynb)(?=$|:[^\\/]*$)/i,
      (file) => workspace.path(file),
    );
  }
  if (!workspace.isConfined) return options;
  if (!notebook && !options.verify) options.reference ??= workspace.path(".");
  const { withDefaults } = await import("../lock/options/config.ts");
  const all = withDefaults(options, flags, notebook || (options.reference ?? ".") as string);
  for (const name of paths.filter((name) => all[name])) workspace.path(all[name] as string);
  const folder = notebook && statOf(notebook)?.isDirectory ? notebook : undefined;
  const { findNotebooks } = await import("../source/notebook/find_notebooks.ts");
  const { writtenByReruns, writtenPaths } = await import("./written_paths.ts");
  const isInRoot = (path: string) => workspace.holds(path);
  const rerunsLocks = ([prove.CHECK_FLAGS, prove.SYNC_FLAGS] as FlagTable[]).includes(flags);
  const touched = rerunsLocks ? writtenByReruns(isInRoot, notebook) : [
    ...folder && flags !== prove.UPGRADE_FLAGS ? findNotebooks([folder]) : [],
    ...writtenPaths(isInRoot, { cwd: folder, reference: folder, ...all, notebook }),
  ];
  for (const path of touched) workspace.path(path);
  return options;
}
