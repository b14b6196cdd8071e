// What a notebook and its project say that they need.
import { dirname, join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { readText } from "../../support/encoding.ts";
import { messageOf, UserError } from "../../support/errors.ts";
import { entriesOf } from "../../support/file_system.ts";
import { type Fields, fieldsOf, listOf, stringsOf, textOf } from "../../support/json_values.ts";
import { isInside, typedPath, upwards } from "../../support/paths.ts";
import { shellSplit } from "../../support/text.ts";
import { canonicalName } from "./packages.ts";
import {
  type Declared,
  fromArguments,
  fromFile,
  fromLines,
  merged,
  nameOf,
  NOTHING,
} from "./requirements.ts";

const SCRIPT_BLOCK = /^# \/\/\/ script\n((?:#.*\n)+?)# \/\/\/$/m;
const PIP_LINE = /^[ \t]*(?:[%!] *)?(?:\S+ -m |uv )?pip3? +install +(.*)/gm;
/** Where conda and the Python Package Index disagree on a name. */
const CONDA_NAMES = new Map([["pytorch", "torch"], ["matplotlib-base", "matplotlib"], [
  "python-graphviz",
  "graphviz",
]]);

/** In the order in which they count within one folder. */
const FILES: [name: RegExp, read: (path: string) => Declared[]][] = [
  [/^uv\.lock$/, fromLock],
  [/^pyproject\.toml$/, (path) => fromProject(parseToml(readText(path)), dirname(path))],
  [/^requirements\.txt$/, fromFile],
  [/^requirements.+\.txt$/, fromFile],
  [/^environment\.ya?ml$/, fromConda],
];

/** From the notebook itself, then from each folder between it and `root`. */
export function declaredFor(notebook: Notebook, cwd: string, root: string): Declared {
  const folder = dirname(notebook.path);
  const block = notebook.cells.map(({ source }) => SCRIPT_BLOCK.exec(source)?.[1]).find(Boolean) ?? "";
  const script = reading(notebook.path, () => parseToml(block.replace(/^# ?/gm, "")));
  const commands = runnableCells(notebook).flatMap((
    { source },
  ) => [...source.replaceAll("\\\n", " ").matchAll(PIP_LINE)]);
  const files = [...upwards(folder)].filter((above) => isInside(root, above)).flatMap((above) => {
    const names = entriesOf(above).map(({ name }) => name).sort();
    return FILES.flatMap(([pattern, read]) =>
      names.filter((name) => pattern.test(name)).map((name) => join(above, name))
        .flatMap((path) => reading(path, () => read(path)))
    );
  });
  return merged([
    ...fromProject({ ...script, project: script }, folder),
    ...commands.flatMap(([, line]) => fromArguments(argumentsIn(line), cwd)),
    ...files,
  ]);
}

/** Up to the end of the command, and without the words that IPython would fill in. */
function argumentsIn(line: string): string[] {
  const words = shellSplit(line.replace(/\s(#|&|\||[12]?>).*/, "")) ?? [];
  const last = words.findIndex((word) => word.endsWith(";"));
  return words.slice(0, last + 1 || undefined).map((word) => word.replace(/;$/, "")).filter((word) =>
    !/[{$]/.test(word)
  );
}

function reading<Content>(path: string, read: () => Content): Content {
  try {
    return read();
  } catch (error) {
    throw new UserError(
      `The dependencies in ${typedPath(path)} cannot be read: ${messageOf(error).split("\n")[0]}`,
      "Mend that file, or pass --python with an environment that is ready.",
    );
  }
}

function fromProject({ project, tool }: Fields, folder: string): Declared[] {
  const { uv, poetry } = fieldsOf(tool);
  const sources = Object.entries(fieldsOf(fieldsOf(uv).sources));
  const own = stringsOf(fieldsOf(project).dependencies).map((line) => {
    const source = sources.find(([name]) => canonicalName(name) === nameOf(line));
    return source && fromSource(source[0], fieldsOf([source[1]].flat()[0]), folder) || line;
  });
  const ofPoetry = Object.entries(fieldsOf(fieldsOf(poetry).dependencies)).filter(([name]) =>
    name !== "python"
  )
    .map(([name, value]) =>
      fromSource(name, fieldsOf(value), folder) ??
        name + poetryRange(textOf(fieldsOf(value).version ?? value))
    );
  const indexes = listOf(fieldsOf(uv).index).map(fieldsOf)
    .map(({ url, default: isDefault }) => `--${isDefault ? "" : "extra-"}index-url ${url}`);
  return fromLines([...own, ...ofPoetry, ...indexes], folder);
}

/** A dependency that does not come from an index must never be looked up on one by its name. */
function fromSource(name: string, { git, rev, tag, branch, url, path, workspace }: Fields, folder: string) {
  if (git) return `${name} @ git+${[git, rev ?? tag ?? branch].filter(Boolean).join("@")}`;
  if (url) return `${name} @ ${url}`;
  if (path) return `${name} @ ${pathToFileURL(resolve(folder, textOf(path)))}`;
  return workspace ? `# ${name} is a part of the project` : undefined;
}

function poetryRange(range: string): string {
  const [, sign, version] = /^([~^]?)(\d[\w.*]*)$/.exec(range) ?? [];
  if (!version) return range === "*" ? "" : range;
  const fixed = version.split(".").slice(0, sign === "~" || version.startsWith("0.") ? 2 : 1).join(".");
  return sign ? `>=${version},==${fixed}.*` : `==${version}`;
}

function fromLock(path: string): Declared[] {
  const locked = listOf(parseToml(readText(path)).package).map(fieldsOf).filter(({ source }) =>
    fieldsOf(source).registry
  );
  // A name with several versions has one for each Python, and the installer picks.
  const single = locked.filter(({ name }) => locked.filter((other) => other.name === name).length === 1);
  return [{ ...NOTHING, constraints: single.map(({ name, version }) => `${name}==${version}`) }];
}

/** A conda name can belong to a stranger on pip's index, so it gives only a version for what is needed anyway. */
function fromConda(path: string): Declared[] {
  const dependencies = listOf(fieldsOf(parseYaml(readText(path))).dependencies);
  const constraints = stringsOf(dependencies).flatMap((line) => {
    // As in `conda-forge::numpy=1.21=py39h6`, whose last part names a build.
    const [, name, sign, version] =
      /^(?:.*::)?([\w.-]+)(?: +|(?=[<>!=]))([<>!=]*) *(\d(?:[\w.*]|,[<>!=]+)*)/.exec(line) ?? [];
    if (!version) return [];
    const range = ["", "="].includes(sign) ? `==${version.replace(/\.?\*$/, "")}.*` : sign + version;
    return (CONDA_NAMES.get(name) ?? name) + range;
  });
  const ofPip = dependencies.flatMap((entry) => stringsOf(fieldsOf(entry).pip));
  return [...fromLines(ofPip, dirname(path)), { ...NOTHING, constraints }];
}
