// pip's files and command lines. A requirement is passed on as it is written, and only paths are made absolute.
import { basename, dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readText } from "../../../support/encoding.ts";
import { realPath, statOf } from "../../../support/paths.ts";
import { shellSplit, words } from "../../../support/text.ts";
import { isMainIndex, withVariables } from "../indexes.ts";
import { type Declared, isFromIndex, nameOf, together } from "../requirements.ts";
import { fromCondaLines } from "./conda.ts";

/** Any other long option takes the next word as its value, which is then never read as a package. */
const SWITCHES = words(
  `--quiet --verbose --upgrade --user --system --pre --force --force-reinstall --reinstall
  --ignore-installed --ignore-requires-python --prefer-binary --require-hashes --break-system-packages --compile
  --disable-pip-version-check --isolated --use-pep517 --native-tls --offline --refresh --strict --yes --dev`,
);
const SHORT_WITH_VALUE: Record<string, string> = {
  r: "--requirement",
  c: "--constraint",
  e: "--editable",
  i: "--index-url",
  f: "--find-links",
  t: "--target",
  p: "--python",
  P: "--upgrade-package",
  C: "--config-settings",
  b: "--build-constraints",
};
/** uv's spellings, and pip's. */
const SYNONYMS: Record<string, string> = {
  "--requirements": "--requirement",
  "--constraints": "--constraint",
  "--default-index": "--index-url",
  "--index": "--extra-index-url",
};
/** As `conda list -e` writes it. */
const CONDA_LINE = /^\w[\w.-]*=[^=\s]+(=\S+)?$/;
/** `pip freeze` in a conda environment names the folders in which conda's packages were built. */
const CONDA_BUILD = / @ file:.*(_\d{10,}\/work\b|conda-bld|feedstock_root)/;

/** A URL, or a path from `folder` as one. */
export function located(place: string, folder: string): string {
  if (/^[\w+]{2,}:|^[${]/.test(place)) return place;
  const [, path, extras = ""] = /^(.*?)(\[.*\])?$/.exec(withVariables(place)) ?? [];
  return pathToFileURL(resolve(folder, path)).href + extras;
}

/** Each option with its value, and each other word with the option `""`. */
function* optionsIn(given: string[]): Iterable<[option: string, value: string]> {
  const rest = [...given];
  const next = () => rest[0]?.startsWith("-") ? "" : rest.shift() ?? "";
  for (let word = rest.shift(); word !== undefined; word = rest.shift()) {
    const [, long, attached] = /^(--[\w-]+)(?:=(.*))?$/.exec(word) ?? [];
    // As in `-qr file` and `-rfile`.
    const [, short, joined] = /^-[a-zA-Z]*?([rceiftpPCb])(.*)/.exec(word) ?? [];
    if (long) {
      yield [
        SYNONYMS[long] ?? long,
        attached ?? (SWITCHES.has(long) || /^--no-(?!binary)/.test(long) ? "" : next()),
      ];
    } else if (short) yield [SHORT_WITH_VALUE[short], joined || next()];
    else if (!word.startsWith("-")) yield ["", word];
  }
}

/** The arguments of `pip install`, whose paths start from `folder`. `above` are the files that led here. */
export function fromArguments(given: string[], folder: string, above: string[] = []): Declared {
  const file = (path: string) => fromFile(resolve(folder, withVariables(path)), above);
  return together([...optionsIn(given)].map(([option, value]): Partial<Declared> => {
    switch (option) {
      case "":
        return requirementIn(value, folder);
      case "--requirement":
        return file(value);
      case "--constraint": {
        const { requirements, constraints, indexes } = file(value);
        return { constraints: [...requirements, ...constraints], indexes };
      }
      case "--editable":
        return { requirements: [`-e ${located(value, folder)}`] };
      case "--index-url":
      case "--extra-index-url":
      case "--find-links":
        return { indexes: [`${option} ${located(value.replace(/^[\w-]+=/, ""), folder)}`] };
      case "--no-index":
        return { indexes: [option] };
      case "--exclude-newer":
        return { asOf: dayIn(value) };
      default:
        return {};
    }
  }));
}

export function dayIn(value: unknown): string | undefined {
  return /^\d{4}-\d\d-\d\d/.exec(value instanceof Date ? value.toISOString() : String(value))?.[0];
}

function requirementIn(word: string, folder: string): Partial<Declared> {
  // IPython fills these in when the cell runs.
  if (/[{$]/.test(word.replace(/\$\{[A-Z\d_]+\}/g, ""))) return { unread: [word] };
  if (CONDA_BUILD.test(word)) return {};
  const isPath = /^[^@;]*[\\/]|^\.|^[^@]*\.(whl|zip|tar\.gz)$/.test(word);
  return { requirements: isPath ? [located(word, folder)] : nameOf(word) ? [word] : [] };
}

export function fromLines(lines: string[], folder: string, above: string[] = []): Declared {
  const bare = lines.map((line) => line.replace(/(^|\s)#.*|\s--hash[= ]\S+/g, "").trim()).filter(Boolean);
  return together(bare.map((line) => {
    if (CONDA_LINE.test(line)) return fromCondaLines([line]);
    return fromArguments(line.startsWith("-") ? shellSplit(line) ?? [] : [line], folder, above);
  }));
}

export function fromFile(path: string, above: string[] = []): Declared {
  if (!statOf(path)?.isFile) return together([{ unread: [basename(path)] }]);
  if (above.includes(realPath(path))) return together([]);
  const lines = readText(path).replace(/\\\r?\n/g, " ").split(/\r?\n/);
  // `conda list --explicit` names archives that pip cannot install.
  if (lines.includes("@EXPLICIT")) return fromCondaLines(lines);
  return fromLines(lines, dirname(path), [...above, realPath(path)]);
}

/** A command or file that installs only some of the packages. Its main index is meant for those alone. */
export function apart(declared: Declared): Declared {
  const [main, ...others] = declared.indexes.filter((place) => place !== "--no-index");
  if (!main || others.length || !(isMainIndex(main) || declared.indexes.includes("--no-index"))) {
    return declared;
  }
  const names = declared.requirements.filter(isFromIndex).flatMap((line) => nameOf(line) ?? []);
  const sources = Object.fromEntries(names.map((name) => [name, main]));
  return { ...declared, indexes: [], sources, withDependencies: isMainIndex(main) ? names : [] };
}
