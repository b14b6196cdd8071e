import { posix } from "node:path";
import { titleOfNotebook } from "../../source/program/parts.ts";
import { unique } from "../../support/collections.ts";
import { stringLiterals } from "../../source/program/mod.ts";
import { portableRelative, statOf } from "../../support/paths.ts";
import { bracketed, docstring, quote } from "../code/text.ts";
import type { PackageSpec } from "./spec.ts";
import { TEMPLATES } from "./templates.ts";

/** The Python files that are not the notebook's own code, by path. Of the helpers, only those that are used. */
export function pythonFiles(project: PackageSpec): Map<string, string> {
  const { package: name, code, engine, out, cwd, analysis, lean } = project;
  const isBare = lean && !engine;
  const files = new Map(
    isBare
      ? [["__main__.py", leanMain(project)]]
      : Object.entries(TEMPLATES).filter(([path]) =>
        /^command\/|^__main__|^support\/__init__/.test(path) || engine && path.startsWith("sweep/")
      ),
  );
  const texts = [...code.files.values(), ...files.values()];
  for (const text of texts) {
    for (
      const [, helper] of text.matchAll(/(?:\.support\.|\.support import |from \.(?: import )?|__\}\.)(\w+)/g)
    ) {
      const path = `support/${helper}.py`;
      if (files.has(path) || !TEMPLATES[path]) continue;
      files.set(path, TEMPLATES[path]).set("support/__init__.py", TEMPLATES["support/__init__.py"]);
      texts.push(TEMPLATES[path]);
    }
  }
  const fill = (path: string, blank: string, text: string) =>
    files.set(path, (files.get(path) ?? "").replace(blank, () => text));
  if (!isBare) fill("command/folder.py", '".."', quote(portableRelative(out, cwd)));
  if (engine) {
    for (const [list, items] of Object.entries(filesOfARun(project))) {
      fill(
        "sweep/files.py",
        `${list}: list[str] = []`,
        bracketed(`${list}: list[str] = [`, items.map(quote), "]"),
      );
    }
  }
  files.set(
    "__init__.py",
    `${docstring(`${titleOfNotebook(analysis.notebook)} as a package. Start at pipeline.py.`)}\n`,
  );
  return new Map([
    ...[...files].map(([path, text]) => [`src/${name}/${path}`, text] as const),
    [
      "tests/test_equivalence.py",
      TEMPLATES["lock_test.py"].replace("PACKAGE", name).replace(/ +# type: .*/, ""),
    ],
  ]);
}

function leanMain({ out, cwd, code }: PackageSpec): string {
  const text = TEMPLATES["lean_main.py"].replace('".."', () => quote(portableRelative(out, cwd)));
  const draws = [...code.files.values()].some((code) =>
    /^\s*(?:from|import) (?:matplotlib|pylab|seaborn)\b/m.test(code)
  );
  return draws
    ? text
    : text.replace(/ +save_figures\(out\)\n/, "").replace(/def save_figures[^]*?\n\n\n/, "");
}

/** A parameter often picks one of several files side by side, so an input brings its like along. */
function filesOfARun({ facts, analysis, cwd }: PackageSpec) {
  const named = () =>
    analysis.graph.cells.flatMap((
      { cell, imports },
    ) => [...stringLiterals(cell.source), ...[...imports].map((module) => `${module}.py`)])
      .filter((text) => statOf(`${cwd}/${text}`)?.isFile);
  const isRelative = (path: string) => !/^([/~]|\w:)/.test(path);
  const inputs = (facts?.inputs ?? named()).filter(isRelative);
  const escaped = (text: string) => text.replace(/[*?[]/g, "[$&]");
  const patterns = inputs.map((path) => {
    const { dir, ext } = posix.parse(path);
    return ext ? posix.join(escaped(dir), `*${escaped(ext)}`) : escaped(path);
  });
  return {
    INPUTS: unique(patterns),
    OUTPUTS: facts?.outputs.filter((path) => isRelative(path) && !inputs.includes(path)) ?? [],
  };
}
