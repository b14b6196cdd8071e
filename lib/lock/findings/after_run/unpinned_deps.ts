import { dirname, join } from "node:path";
import type { Finding } from "../mod.ts";
import { canonicalName } from "../../../running/environment/packages.ts";
import type { Ran } from "../../../running/record/run.ts";
import type { Notebook } from "../../../source/notebook/notebook.ts";
import { distributionOf } from "../../../running/environment/distributions.ts";
import { entriesOf, textIfThere } from "../../../support/file_system.ts";
import { gitRoot, isInside, upwards } from "../../../support/paths.ts";
import { quoted } from "../../../support/text.ts";

const LOCK_FILE = /^((uv|poetry|pdm|pixi|Pipfile)\.lock|conda-lock\.ya?ml|pylock.*\.toml)$/;
const REQUIREMENTS = /^((requirements|constraints).*\.txt|pyproject\.toml|environment\.ya?ml)$/;

/** Nothing in the project says which versions the notebook's results come from. */
export function* unpinnedDeps({ recording }: Ran, notebook: Notebook): Iterable<Finding> {
  const folder = dirname(notebook.path);
  const root = gitRoot(folder) ?? dirname(folder);
  const files = [...upwards(folder)].filter((above) => isInside(root, above))
    .flatMap((above) => entriesOf(above).map(({ name }) => ({ name, path: join(above, name) })));
  if (files.some(({ name }) => LOCK_FILE.test(name))) return;
  const texts = [
    ...files.filter(({ name }) => REQUIREMENTS.test(name)).map(({ path }) => textIfThere(path)),
    ...notebook.cells.map(({ source }) => source),
  ];
  const pinned = new Set(
    [...texts.join("\n").matchAll(/(?<![\w.-])([\w.-]{1,60})(?:\[[\w, -]*\])? *={1,3} *\d+\.\d/g)].map((
      [, name],
    ) => canonicalName(name)),
  );
  const code = notebook.cells.map(({ source }) => source).join("\n");
  const imported = [...code.matchAll(/(?:\bfrom|\bimport|,) (\w+)/g)].map(([, module]) =>
    canonicalName(distributionOf(module))
  );
  const names = Object.keys(recording.environment.packages.direct).filter((name) =>
    imported.includes(name) && !pinned.has(name)
  );
  if (!names.length) return;
  const message = `No lock or requirements file pins ${
    quoted(names)
  }, so an upgrade can change the results. The generated package pins them.`;
  yield { kind: "unpinned_deps", severity: "info", cells: [], names, message };
}
