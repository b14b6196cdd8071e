// What the notebook's run shows of its files, beyond what the sites tell.
import { posix } from "node:path";
import { asReached } from "../../lock/project/package_root.ts";
import { pathOf } from "../../running/record/names.ts";
import { unique } from "../../support/collections.ts";
import { textIfThere } from "../../support/file_system.ts";
import { isInside, portableRelative } from "../../support/paths.ts";
import { type SeenFile, type Use, useOf } from "./listing.ts";
import type { PathOptions } from "./options.ts";
import { ABSOLUTE } from "./sites.ts";
import type { NotebookCode } from "./types.ts";

/** A module that asks for the working directory, or holds what looks like a relative path. */
const MODULE_USES_FOLDER = /\b(getcwd|cwd)\(|['"](\.{1,2}\/[^'"\s]*|[\w/-]+\.(?!py\b)[a-z][a-z\d]{1,6})['"]/;

/** Settings and notebooks, which a copy of the data need not have. */
const NO_DATA = /(^|\/)\.[^/]*$|\.ipynb$/;

/** From the root. One that lies at a fixed place elsewhere has the name that the recording gives it. */
export function filesOfRun({ facts, cwd, root, analysis }: PathOptions): SeenFile[] | undefined {
  const code = analysis.notebook.cells.map(({ source }) => source).join("\n");
  const seen = (names: string[], role: SeenFile["role"]) =>
    asReached(names, cwd, code).map((name) => {
      const staysBehind = ABSOLUTE.test(name) && !isInside(root, pathOf(name, cwd));
      return { path: staysBehind ? name : portableRelative(root, pathOf(name, cwd)), role };
    });
  return facts &&
    [...seen(facts.inputs.filter((name) => !name.endsWith(".py")), "read"), ...seen(facts.outputs, "write")];
}

export interface KeptFiles {
  /** Those that the kept code may use. Absent when there was no run. */
  files?: SeenFile[];
  /** Some file is reached in a way that no site shows. */
  mayUseFolder: boolean;
  /** Of those files, the inputs that the code names, and the folders of outputs that nothing makes. */
  otherInputs: string[];
  outputFolders: string[];
}

export function keptFiles(
  seen: SeenFile[] | undefined,
  uses: Use[],
  notebooks: NotebookCode[],
  options: PathOptions,
): KeptFiles {
  const modules = ownModules(options);
  const sources = notebooks.flatMap(({ graph }) => graph.cells.map(({ cell }) => cell.source));
  const kept = [...sources, ...modules].join("\n");
  const whole = options.analysis.notebook.cells.map(({ source }) => source).join("\n");
  const isNamedIn = (code: string, path: string) => code.includes(posix.basename(path));
  // A file that only dropped code names is none of the package's.
  const files = seen?.filter(({ path }) =>
    useOf(path, uses) || isNamedIn(kept, path) || !isNamedIn(whole, path)
  );
  const others = files?.filter(({ path }) => !useOf(path, uses) && !ABSOLUTE.test(path)) ?? [];
  const pathsWith = (wanted: SeenFile["role"]) =>
    others.flatMap(({ path, role }) => role === wanted ? path : []);
  const makesFolders = /\b(mkdir|makedirs|rmtree)\b/.test(kept);
  return {
    files,
    mayUseFolder: others.length > 0 || modules.some((text) => MODULE_USES_FOLDER.test(text)),
    otherInputs: pathsWith("read").filter((path) =>
      isNamedIn(kept, path) && !NO_DATA.test(path) && !path.startsWith("..")
    ),
    outputFolders: unique(pathsWith("write").map(posix.dirname))
      .filter((folder) => !makesFolders && folder !== "." && isNamedIn(kept, folder)),
  };
}

function ownModules({ facts, cwd }: PathOptions): string[] {
  return facts?.inputs.filter((name) => name.endsWith(".py")).map((name) =>
    textIfThere(pathOf(name, cwd)) ?? ""
  ) ?? [];
}
