import { exists } from "../../lib/support/paths.ts";
import { type CellSpec, Project } from "../support/project.ts";

/** A project whose `nb.ipynb` has been captured. */
export async function captured(cells: CellSpec[], flags: string[] = [], files: Record<string, string> = {}) {
  const project = new Project(files);
  project.notebook(cells);
  await project.nbproof(["capture", "nb.ipynb", ...flags]);
  return project;
}

export function verifyScript(project: Project, script: string, exitCode: number, ...flags: string[]) {
  project.write("candidate.py", script);
  return project.nbproof(["verify", "-p", "candidate.py", "-r", "nb.ipynb", ...flags], exitCode);
}

/** Every file's text below a folder, by its path from there. */
export function filesBelow(folder: string, prefix = ""): Record<string, string> {
  return Object.fromEntries(
    [...Deno.readDirSync(folder)].flatMap(({ name, isDirectory }) =>
      isDirectory
        ? Object.entries(filesBelow(`${folder}/${name}`, `${prefix}${name}/`))
        : [[prefix + name, Deno.readTextFileSync(`${folder}/${name}`)]]
    ),
  );
}

/** The user's own files. */
export function userFiles(project: Project) {
  return Object.fromEntries(
    Object.entries(filesBelow(project.dir)).filter(([name]) =>
      !/^(\.nbproof|nb-pipeline|nb\.ipynb|candidate\.py)/.test(name)
    ),
  );
}

export async function appears(path: string) {
  while (!exists(path)) await new Promise((resolve) => setTimeout(resolve, 20));
}
