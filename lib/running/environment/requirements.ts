// pip's language for requirements, as a file or a command line has it.
import { dirname, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import { readText } from "../../support/encoding.ts";
import { realPath, statOf } from "../../support/paths.ts";
import { shellSplit } from "../../support/text.ts";
import { canonicalName } from "./packages.ts";

/** Lines of a requirements file, with absolute paths. */
export interface Declared {
  requirements: string[];
  /** Versions for what is installed for another reason. */
  constraints: string[];
  /** Lines such as `--index-url URL`. */
  indexes: string[];
}

export const NOTHING: Declared = { requirements: [], constraints: [], indexes: [] };

const INDEX_OPTION = /^(-i|--index-url|--extra-index-url|-f|--find-links|--no-index)$/;
const TAKES_A_VALUE =
  /^(-[rceift]|--(requirement|constraint|editable|(extra-)?index-url|find-links|target|prefix|python|trusted-host|(only|no)-binary|upgrade-strategy|progress-bar|root-user-action|proxy|timeout|retries|cache-dir))$/;

/** Undefined for a path or URL that does not say which distribution it holds. */
export function nameOf(requirement: string): string | undefined {
  const name = /^([a-z\d][\w.-]*)\s*(?:$|[[(<>=!~;@])|#egg=([\w.-]+)/i.exec(requirement);
  return name ? canonicalName(name[1] ?? name[2]) : undefined;
}

export function isFromIndex(requirement: string): boolean {
  return !requirement.includes("://");
}

/** For each name, the first source that gives it a version wins. */
export function merged(sources: Declared[]): Declared {
  const versioned = new Map<string | undefined, string>();
  for (const line of sources.flatMap(({ requirements, constraints }) => [...requirements, ...constraints])) {
    if (/^[^;]*[=<>@]/.test(line) && !versioned.has(nameOf(line))) versioned.set(nameOf(line), line);
  }
  // Lines with markers are alternatives for different systems, so all of them stay.
  const wins = (line: string) => !nameOf(line) || line.includes(";") || versioned.get(nameOf(line)) === line;
  const requirements = sources.flatMap(({ requirements }) => requirements).map((line) => {
    const winner = versioned.get(nameOf(line));
    if (wins(line) || !winner) return line;
    return isFromIndex(winner) ? withoutVersion(line) : winner;
  });
  const constraints = [...versioned.values()].filter((line) => nameOf(line) && isFromIndex(line));
  return {
    requirements: [...new Set(requirements)],
    constraints: constraints.map((line) => line.replace(/\[.*?\]/, "")),
    indexes: [...new Set(sources.flatMap(({ indexes }) => indexes))],
  };
}

export function withoutVersion(requirement: string): string {
  return isFromIndex(requirement) ? requirement.replace(/^([\w.-]+\s*(?:\[.*?\])?)[^;]*/, "$1") : requirement;
}

/** The arguments of `pip install`, whose paths start from `folder`. `above` are the files that led here. */
export function fromArguments(given: string[], folder: string, above: string[] = []): Declared[] {
  const words = given.flatMap((word) => /^(--[\w-]+)=(.*)/.exec(word)?.slice(1) ?? word);
  const located = (place: string) =>
    /^[\w+]{2,}:/.test(place) ? place : pathToFileURL(resolve(folder, place)).href;
  const found: Declared[] = [];
  const add = (part: Partial<Declared>) => found.push({ ...NOTHING, ...part });
  for (let at = 0; at < words.length; at++) {
    const [word, value = ""] = [words[at], TAKES_A_VALUE.test(words[at]) ? words[++at] : ""];
    if (/^(-r|--requirement)$/.test(word)) found.push(...fromFile(resolve(folder, value), above));
    else if (/^(-c|--constraint)$/.test(word)) {
      add({
        constraints: fromFile(resolve(folder, value), above).flatMap(({ requirements }) => requirements),
      });
    } else if (/^(-e|--editable)$/.test(word)) add({ requirements: [`-e ${located(value)}`] });
    else if (INDEX_OPTION.test(word)) add({ indexes: [value ? `${word} ${located(value)}` : word] });
    else if (/^[^@;]*[\\/]|^\.|^[^@]*\.(whl|zip|tar\.gz)$/.test(word)) add({ requirements: [located(word)] });
    else if (nameOf(word)) add({ requirements: [word] });
  }
  return found;
}

export function fromLines(lines: string[], folder: string, above: string[] = []): Declared[] {
  return lines.map((line) => line.replace(/(^|\s)#.*|\s--hash[= ]\S+/g, "").trim()).filter(Boolean)
    .flatMap((line) => fromArguments(line.startsWith("-") ? shellSplit(line) ?? [] : [line], folder, above));
}

export function fromFile(path: string, above: string[] = []): Declared[] {
  if (!statOf(path)?.isFile || above.includes(realPath(path))) return [];
  const lines = readText(path).replace(/\\\r?\n/g, " ").split(/\r?\n/);
  return fromLines(lines, dirname(path), [...above, realPath(path)]);
}
