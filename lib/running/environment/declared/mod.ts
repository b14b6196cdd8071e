// What a notebook and its project say that they need.
import { dirname, join } from "node:path";
import { parse as parseToml } from "smol-toml";
import { parse as parseYaml } from "yaml";
import { type Notebook, runnableCells } from "../../../source/notebook/notebook.ts";
import { readText } from "../../../support/encoding.ts";
import { messageOf, UserError } from "../../../support/errors.ts";
import { entriesOf, textIfThere } from "../../../support/file_system.ts";
import { type Fields, fieldsOf, listOf, stringsOf } from "../../../support/json_values.ts";
import { exists, isInside, typedPath, upwards } from "../../../support/paths.ts";
import { shellSplit } from "../../../support/text.ts";
import { combinedIndexes } from "../indexes.ts";
import { type Declared, merged, together } from "../requirements.ts";
import { fromChannels, fromCondaArguments, fromCondaLines, sameMinor } from "./conda.ts";
import { withMachineIndexes } from "./machine.ts";
import { apart, fromArguments, fromFile, fromLines } from "./pip.ts";
import { fromPipfile, fromPipfileLock } from "./pipenv.ts";
import { fromPoetry, fromPoetryLock } from "./poetry.ts";
import { fromProject, fromStandardLock, fromUvLock, fromUvSettings } from "./uv.ts";

const SCRIPT_BLOCK = /^# \/\/\/ script\n((?:#.*\n)+?)# \/\/\/$/m;
/** A command at the start of a line or after another, as in `!cd x && python -m pip -q install y`. */
const INSTALLS =
  /(?<=^[ \t]*|^[ \t]*[%!].*(?:&&|;))[%! ]*(?:[A-Z_]+=\S+ +)*(?:\S+ -m |uv )?(pip[\d.]*|uv|conda|mamba)(?: +-\S+)* +(?:install|add) +(?=(.*))/gm;
/** A cell sets pip's index with `%env`, `os.environ`, a variable before the command, or `pip config set`. */
const INDEX_SETTING =
  /(?:\bPIP_|pip3? config (?:--\w+ )?set \w+\.)(extra[-_])?index[-_]url["'\]]*[ =]+f?["']?([^\s"']*[:{$][^\s"']*)/gi;
/** How nbconvert exports `!command` and `%pip arguments`. */
const EXPORTED = /get_ipython\(\)\.(?:system\(u?'|run_line_magic\('(pip|conda)', ')(.*)'\)/g;
/** A project with one of these is not installed by pip, so pip's settings do not hold for it. */
const OTHER_INSTALLERS = ["uv.lock", "poetry.lock"];

type Reader = (path: string) => Declared;

const inToml = (read: (file: Fields, folder: string) => Declared): Reader => (path) =>
  read(parseToml(readText(path)), dirname(path));

/** In the order in which they count within one folder. */
const FILES: [name: RegExp, read: Reader][] = [
  [/^uv\.lock$/, inToml(fromUvLock)],
  [/^poetry\.lock$/, inToml(fromPoetryLock)],
  [/^pylock\.toml$/, inToml(fromStandardLock)],
  [/^Pipfile\.lock$/, (path) => fromPipfileLock(JSON.parse(readText(path)), dirname(path))],
  [/^(\.python-version|runtime\.txt)$/, (path) => together([{ pythons: sameMinor(readText(path)) }])],
  [/^uv\.toml$/, inToml(fromUvSettings)],
  [/^pyproject\.toml$/, inToml(fromPyproject)],
  [/^Pipfile$/, inToml(fromPipfile)],
  [/^requirements\.txt$/, fromFile],
  [/^(requirements.+|.+[-_]requirements)\.txt$/, (path) => apart(fromFile(path))],
  [/^environment\.ya?ml$/, fromCondaFile],
  [/^setup\.(py|cfg)$/, fromSetup],
];

/** From the notebook itself, then from each folder between it and `root`. */
export function declaredFor(notebook: Notebook, cwd: string, root: string): Declared {
  const folder = dirname(notebook.path);
  const block = notebook.cells.map(({ source }) => SCRIPT_BLOCK.exec(source)?.[1]).find(Boolean) ?? "";
  const script = reading(notebook.path, () => {
    const table = parseToml(block.replace(/^# ?/gm, ""));
    return fromProject({ ...table, project: table }, folder);
  });
  const commands = runnableCells(notebook).flatMap(({ source }) => fromCommands(source, cwd));
  return merged([script, ...commands, ...fromFolders(folder, root)]);
}

/** For when there may be no notebook. */
export function declaredIn(folder: string, root: string): Declared {
  return merged(fromFolders(folder, root));
}

/** With the indexes that the project's installer would also use on this machine. */
export function onThisMachine(declared: Declared, folder: string, root: string, python?: string): Declared {
  const usesPip = !foldersUpTo(folder, root).some((above) =>
    OTHER_INSTALLERS.some((name) => exists(join(above, name)))
  );
  const indexes = withMachineIndexes(declared.indexes, { usesPip, python });
  return { ...declared, ...combinedIndexes([{ ...declared, indexes }]) };
}

function foldersUpTo(folder: string, root: string): string[] {
  return [...upwards(folder)].filter((above) => isInside(root, above));
}

function fromFolders(folder: string, root: string): Declared[] {
  const folders = foldersUpTo(folder, root).flatMap((
    above,
  ) => [above, join(above, "binder"), join(above, ".binder")]);
  return folders.flatMap((above) => {
    const names = entriesOf(above).filter(({ isDirectory }) => !isDirectory).map(({ name }) => name).sort();
    return FILES.flatMap(([pattern, read]) =>
      names.filter((name) => pattern.test(name)).map((name) => reading(join(above, name), read))
    );
  });
}

function reading(path: string, read: Reader): Declared {
  try {
    return read(path);
  } catch (error) {
    throw new UserError(
      `The dependencies in ${typedPath(path)} cannot be read: ${messageOf(error).split("\n")[0]}`,
      "Mend that file, or pass --python with an environment that is ready.",
    );
  }
}

function fromCommands(source: string, cwd: string): Declared[] {
  const text = source.replaceAll("\\\n", " ").replace(EXPORTED, (_, magic = "", rest) => `!${magic} ${rest}`);
  const settings = [...text.replace(/^\s*#.*/gm, "").matchAll(INDEX_SETTING)].map(([, extra, url]) =>
    fromArguments([extra ? "--extra-index-url" : "--index-url", url], cwd)
  );
  const commands = [...text.matchAll(INSTALLS)].map(([, program, line]) =>
    /conda|mamba/.test(program)
      ? fromCondaArguments(argumentsIn(line))
      : apart(fromArguments(argumentsIn(line), cwd))
  );
  return [...settings, ...commands];
}

/** Up to the end of the command. The shell fills in `$NAME` as pip does `${NAME}`. */
function argumentsIn(line: string): string[] {
  const words = shellSplit(line.replace(/\s(#|&|\||[12]?>).*/, "").replace(/\$([A-Z\d_]+)\b/g, "$${$1}")) ??
    [];
  const last = words.findIndex((word) => word.endsWith(";"));
  return words.slice(0, last + 1 || undefined).map((word) => word.replace(/;$/, ""));
}

function fromPyproject(file: Fields, folder: string): Declared {
  return together([fromProject(file, folder), fromPoetry(fieldsOf(fieldsOf(file.tool).poetry), folder)]);
}

function fromCondaFile(path: string): Declared {
  const file = fieldsOf(parseYaml(readText(path)));
  const dependencies = listOf(file.dependencies);
  const ofPip = dependencies.flatMap((entry) => stringsOf(fieldsOf(entry).pip));
  return merged([
    fromLines(ofPip, dirname(path)),
    fromCondaLines(stringsOf(dependencies)),
    fromChannels(stringsOf(file.channels)),
  ]);
}

/** Only a build can tell what these files require, so they give just the versions that they spell out. */
function fromSetup(path: string): Declared {
  const versioned = /(?<=^[ \t]+|["'])[a-z][\w.-]*[<>=~!]=?\d[\d.]*(?:,[<>!]=?\d[\d.]*)*(?=\r?$|["'])/gim;
  const lines = textIfThere(path)?.match(versioned)?.filter((line) => !/^python|^[\w.-]+=\d/.test(line));
  return together([{ constraints: lines }]);
}
