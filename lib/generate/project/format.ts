import type { Diagnostic, Workspace } from "@astral-sh/ruff-wasm-web";
import { loadRuff } from "../../../wasm/ruff.ts";
import { applyEdits } from "../code/text.ts";
import { ruffSettings } from "./ruff_settings.ts";
import { minorVersion, type PackageSpec } from "./spec.ts";

/** Code that can tell how its functions are laid out. */
const READS_ITSELF = /\.__doc__|\bgetsource|\bhelp\(/;

/** WASM is compiled as it first runs, so a caller that is waiting anyway lets the formatter run once. */
export async function prepareFormatter(isLean = false): Promise<void> {
  const ruff = (await loadRuff())({ lint: { select: ["F401", "I001"] } });
  const text = 'import os\ndef f(a: int = 1):\n    """A."""\n    return {"b": g(a.c[0], d=f"{a}")}  # e\n';
  ruff.format(isLean ? fixed(ruff, text) : text);
  ruff.free();
}

/** The Python files as `ruff format` leaves them, by the repository's settings. A lean package's imports are also sorted and all used. */
export async function formatted(
  files: Map<string, string>,
  project: PackageSpec,
): Promise<Map<string, string>> {
  const { package: name, lean, code } = project;
  const minor = Number(minorVersion(project)?.split(".")[1] ?? 9);
  const ownModules = [name, ...[...code.copies.keys()].map((path) => path.split(/[./]/)[1])];
  const workspace = await loadRuff();
  const withSettings = ({ layout = {}, isort = {} }) =>
    workspace({
      ...layout,
      // The layout must be one that the package's own Python can read.
      "target-version": `py3${Math.min(Math.max(minor, 7), 14)}`,
      lint: {
        select: lean?.level === "tight" ? ["F401", "I001"] : ["I001"],
        isort: { "known-first-party": ownModules, ...isort },
      },
    });
  let ruff: Workspace;
  try {
    ruff = withSettings(ruffSettings(project.out));
  } catch {
    // They are for another version of ruff.
    ruff = withSettings({});
  }
  const keepsLayout = [...code.files.values()].some((text) => READS_ITSELF.test(text));
  const done = new Map([...files].map(([path, text]) => {
    if (!path.endsWith(".py") || keepsLayout && (code.files.has(path) || code.copies.has(path))) {
      return [path, text];
    }
    try {
      // Scripts import for one another, and the project's own modules may import for their users.
      const fixes = lean && !path.startsWith(`src/${name}/scripts/`) && !code.copies.has(path);
      return [path, ruff.format(fixes ? fixed(ruff, text) : text)];
    } catch {
      // Ruff cannot parse it. The trial tells whether Python can.
      return [path, text];
    }
  }));
  ruff.free();
  return done;
}

/** One fix at a time, since two may overlap. */
function fixed(ruff: Workspace, text: string): string {
  for (let round = 0; round < 100; round++) {
    const found: Diagnostic[] = ruff.check(text);
    const fix = (found.find(({ code, fix }) => fix && code === "F401") ?? found.find(({ fix }) => fix))?.fix;
    if (!fix) break;
    const starts = [0, ...[...text.matchAll(/\n/g)].map(({ index }) => index + 1)];
    const at = ({ row, column }: Diagnostic["end_location"]) => starts[row - 1] + column - 1;
    text = applyEdits(
      text,
      fix.edits.map((edit) => ({
        start: at(edit.location),
        end: at(edit.end_location),
        text: edit.content ?? "",
      })),
    );
  }
  return text;
}
