/** Several notebooks are proven as one, whose cells are theirs in turn. Each of them is a part of it. */
import { basename, dirname, join } from "node:path";
import type { Notebook, NotebookStart } from "../notebook/notebook.ts";
import { sha256 } from "../../support/hash.ts";
import { isInside, portableRelative, upwards } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { isKeyword, slug } from "./naming.ts";

/** The modules that a package has anyway. */
const RESERVED = ["pipeline", "shared", "support", "command", "sweep", "predictor", "contract"];

export interface Part {
  /** That of its module. Its variables are locked as `<name>.<variable>`. */
  name: string;
  /** Its file, from the folder of the joined notebook's `path`. */
  file: string;
  /** Where it runs, from the working directory of the whole run. */
  folder: string;
  /** The index of its first cell, and one past its last. */
  first: number;
  end: number;
}

export interface Joined extends Notebook {
  parts: Part[];
}

export function partsOf(notebook: Notebook): Part[] | undefined {
  return (notebook as Partial<Joined>).parts;
}

/** The notebooks in this order, as one. Its `path` is that of the first by name, and the run starts in that folder. */
export function joinNotebooks(notebooks: Notebook[], { shareFolder = false } = {}): Joined {
  const byName = notebooks.toSorted((a, b) => a.path < b.path ? -1 : 1);
  const home = dirname(byName[0].path);
  const names = moduleNames(byName);
  let end = 0;
  const parts = notebooks.map((notebook) => ({
    name: names.get(notebook) ?? notebook.name,
    file: portableRelative(home, notebook.path),
    folder: (!shareFolder && portableRelative(home, dirname(notebook.path))) || ".",
    first: end,
    end: end += notebook.cells.length,
  }));
  return {
    ...byName[0],
    name: basename([...upwards(home)].find((folder) => holdsAll(folder, notebooks)) ?? home),
    sha256: sha256(notebooks.map((notebook) => notebook.sha256).join()),
    cells: notebooks.flatMap(({ path, cells }, at) => {
      const home = { path, first_cell: parts[at].first };
      return cells.map((cell) => ({ ...cell, index: home.first_cell + cell.index, home }));
    }),
    parts,
  };
}

/** A folder called `notebooks` says nothing of the project. */
function holdsAll(folder: string, notebooks: Notebook[]): boolean {
  return basename(folder) !== "notebooks" && notebooks.every(({ path }) => isInside(folder, path));
}

function moduleNames(notebooks: Notebook[]): Map<Notebook, string> {
  const names = new Map<Notebook, string>();
  const isFree = (name: string) =>
    name !== "" && !isKeyword(name) && ![...RESERVED, ...names.values()].includes(name);
  for (const notebook of notebooks) {
    const whole = slug(`notebook ${notebook.name}`);
    let name = [slug(notebook.name), whole].find(isFree) ?? whole;
    while (!isFree(name)) name += "_";
    names.set(notebook, name);
  }
  return names;
}

export function pathOfPart(joined: { path: string }, { file }: Part): string {
  return join(dirname(joined.path), file);
}

/** For `cellNumbers`, where only a lock's record of the notebooks is at hand. */
export function startsOf(parts: readonly Part[] = []): NotebookStart[] {
  return parts.map(({ file, first }) => ({ path: file, first_cell: first }));
}

/** How a sentence names a notebook, or several. */
export function titleOfNotebook(notebook: { path: string; parts?: Part[] }): string {
  return listed(notebook.parts?.map(({ file }) => basename(file)) ?? [basename(notebook.path)], 4);
}

export function partAt<One extends Part>(
  parts: One[] | undefined,
  cell: number | null | undefined,
): One | undefined {
  return typeof cell === "number" ? parts?.find(({ first, end }) => first <= cell && cell < end) : undefined;
}

/** One part as a notebook of its own. The other parts' cells are blank, so that every cell keeps its index. */
export function partAlone(joined: Notebook, part: Part): Notebook {
  const { parts: _, ...notebook } = joined as Joined;
  const cells = notebook.cells.map((cell) =>
    partAt([part], cell.index) ? cell : { ...cell, type: "raw" as const, source: "", tags: [], outputs: [] }
  );
  return { ...notebook, path: pathOfPart(notebook, part), name: part.name, cells };
}

/** A variable's name in the whole run. */
export function qualified(part: Part | undefined, name: string): string {
  return part ? `${part.name}.${name}` : name;
}

/** Of names in the whole run, the variables of `part`, as it calls them. */
export function ownNames(part: Part, names: string[]): string[] {
  return names.filter((name) => name.startsWith(qualified(part, ""))).map((name) =>
    name.slice(part.name.length + 1)
  );
}
