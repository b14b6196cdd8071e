import { titleOfNotebook } from "../../source/program/parts.ts";
import { portableRelative } from "../../support/paths.ts";
import { docstring, quote } from "../code/text.ts";
import { mainModule, subcommandsOf } from "./command_line.ts";
import type { PackageSpec } from "./spec.ts";
import { filled, TEMPLATES } from "./templates.ts";

/** How a module of the package, or of `support/`, names a helper that it imports. */
const HELPER = /(?:\.support\.|\.support import |from \.(?!support\b)(?: import )?|__\}\.)(\w+)/g;

/** The Python files that are not the notebook's own code, by path. Of the helpers, only those that are used. */
export function pythonFiles(project: PackageSpec): Map<string, string> {
  const { package: name, code, analysis, additions } = project;
  const added = additions.flatMap(({ files }) => [...files?.values() ?? []]);
  const texts = [...code.files.values(), ...code.copies.values(), ...added];
  const main = mainModule(project, texts);
  const files = new Map([
    [
      "__init__.py",
      `${docstring(`${titleOfNotebook(analysis.notebook)} as a package. Start at pipeline.py.`)}\n`,
    ],
    ["__main__.py", main],
    ["command.py", TEMPLATES["command.py"]],
    ...helpersOf([...texts, main], project),
  ]);
  if (subcommandsOf(project).length) files.set("commands/__init__.py", `${docstring("The subcommands.")}\n`);
  const test = [
    filled("lock_test.py", { PIPELINE: quote(`src/${name}/pipeline.py:run`) }),
    ...additions.flatMap(({ tests }) => tests ?? []),
  ];
  return new Map([
    ...[...files].map(([path, text]) => [`src/${name}/${path}`, text] as const),
    ["tests/test_equivalence.py", test.join("\n\n")],
  ]);
}

function helpersOf(users: string[], { out, cwd, root = cwd, code }: PackageSpec): Map<string, string> {
  const [helpers, texts] = [new Map<string, string>(), [...users]];
  for (const text of texts) {
    for (const [, helper] of text.matchAll(HELPER)) {
      const path = `support/${helper}.py`;
      if (helpers.has(path) || !TEMPLATES[path]) continue;
      helpers.set(path, TEMPLATES[path]).set("support/__init__.py", TEMPLATES["support/__init__.py"]);
      texts.push(TEMPLATES[path]);
    }
  }
  if (!helpers.has("support/project.py")) return helpers;
  const constants = {
    INPUTS: `[${(code.paths?.inputs ?? []).map(quote).join(", ")}]`,
    FROM_PACKAGE: quote(portableRelative(out, root)),
  };
  return helpers.set("support/project.py", filled("support/project.py", constants));
}
