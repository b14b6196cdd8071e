// Poetry's tables and lock, which neither uv nor pip reads.
import { type Fields, fieldsOf, listOf, stringsOf, textOf } from "../../../support/json_values.ts";
import { canonicalName } from "../packages.ts";
import { type Declared, together } from "../requirements.ts";
import { addressOf, directUrl, lineOf, tiedTo } from "./places.ts";

/** `[tool.poetry]`. Groups and optional dependencies give only versions. */
export function fromPoetry(poetry: Fields, folder: string): Declared {
  const indexes = listOf(poetry.source).map(fieldsOf);
  const { python, ...main } = fieldsOf(poetry.dependencies);
  const groups = Object.values(fieldsOf(poetry.group)).map((group) => fieldsOf(group).dependencies);
  const optional = Object.assign({}, ...[poetry["dev-dependencies"], ...groups].map(fieldsOf), main);
  const parts = Object.entries(optional).flatMap(([name, value]) =>
    [value].flat().flatMap((one) => {
      const fields = typeof one === "string" ? { version: one } : fieldsOf(one);
      const line = requirementOf(name, fields, folder);
      const isNeeded = Object.hasOwn(main, name) && !fields.optional;
      return [
        isNeeded ? { requirements: [line] } : { constraints: [line] },
        tiedTo(name, fields.source, indexes, folder),
      ];
    })
  );
  return together([...parts, { indexes: placesOf(indexes, folder), pythons: rangeOf(textOf(python)) }]);
}

/** A primary source takes the public index's place, unless that is listed too. */
function placesOf(indexes: Fields[], folder: string): string[] {
  const general = indexes.filter(({ url, priority }) => url && priority !== "explicit");
  const isPrimary = ({ priority, secondary }: Fields) =>
    !secondary && !/supplemental|secondary/.test(textOf(priority));
  const main = indexes.every(({ url }) => url) ? general.findLast(isPrimary) : undefined;
  return general.map((index) => `--${index === main ? "" : "extra-"}index-url ${addressOf(index, folder)}`);
}

function requirementOf(name: string, fields: Fields, folder: string): string {
  const url = directUrl(fields, folder);
  const pythons = rangeOf(textOf(fields.python)).split(",").map((bound) =>
    bound.replace(/^(\W+)(.+)/, "python_full_version $1 '$2'")
  );
  const platform = fields.platform ? `sys_platform == '${fields.platform}'` : "";
  const version = url ? ` @ ${url}` : rangeOf(textOf(fields.version));
  return lineOf(name, stringsOf(fields.extras), version, [textOf(fields.markers), platform, ...pythons]);
}

/** pip has no `||`, so alternatives become the one range that spans them. */
function rangeOf(range: string): string {
  const alternatives = range.split(/\|\|?/).map((one) =>
    [...one.matchAll(/([<>=!~^]*)\s*(\d[\w.*+]*)/g)].flatMap(([, sign, version]) => boundsOf(sign, version))
  );
  if (alternatives.length === 1) return alternatives[0].join(",");
  const lower = alternatives[0].filter((bound) => /^(>|==)/.test(bound));
  const upper = alternatives[alternatives.length - 1].filter((bound) => bound.startsWith("<"));
  return [...lower.map((bound) => bound.replace(/^==(.*?)(\.\*)?$/, ">=$1")), ...upper].join(",");
}

function boundsOf(sign: string, version: string): string[] {
  if (sign !== "^" && sign !== "~") return [(sign.length > 1 || /[<>]/.test(sign) ? sign : "==") + version];
  const numbers = version.split(".").map((part) => parseInt(part));
  const firstAboveZero = numbers.findIndex(Boolean);
  const at = sign === "~"
    ? Math.min(1, numbers.length - 1)
    : firstAboveZero === -1
    ? numbers.length - 1
    : firstAboveZero;
  return [`>=${version}`, `<${[...numbers.slice(0, at), numbers[at] + 1].join(".")}`];
}

export function fromPoetryLock(lock: Fields, folder: string): Declared {
  const packages = listOf(lock.package).map(fieldsOf);
  return together(packages.flatMap((locked): Partial<Declared> | [] => {
    const [name, source] = [textOf(locked.name), fieldsOf(locked.source)];
    const marker = typeof locked.markers === "string" && !/\bextra\b/.test(locked.markers)
      ? locked.markers
      : "";
    const isIndex = !source.type || source.type === "legacy";
    const { url, subdirectory, resolved_reference, reference } = source;
    const direct = source.type === "git"
      ? { git: url, rev: resolved_reference ?? reference, subdirectory }
      : { url };
    const version = isIndex ? `==${locked.version}` : ` @ ${directUrl(direct, folder)}`;
    // An older lock does not say which of a name's versions is for which Python.
    const isAmbiguous = !marker && packages.filter((other) => other.name === name).length > 1;
    return {
      constraints: isAmbiguous ? [] : [lineOf(name, [], version, [marker])],
      sources: source.type === "legacy"
        ? { [canonicalName(name)]: `--index-url ${addressOf({ name: reference, url }, folder)}` }
        : {},
    };
  }));
}
