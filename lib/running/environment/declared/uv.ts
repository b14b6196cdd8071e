// The standard tables of `pyproject.toml` and of a script block, with uv's settings and its lock.
import { groupBy } from "../../../support/collections.ts";
import { type Fields, fieldsOf, listOf, stringsOf, textOf } from "../../../support/json_values.ts";
import { isMainIndex, isPublicIndex } from "../indexes.ts";
import { canonicalName } from "../packages.ts";
import { type Declared, nameOf, together } from "../requirements.ts";
import { dayIn, located } from "./pip.ts";
import { addressOf, directUrl, lineOf, tiedTo } from "./places.ts";

/** Extras and groups are not installed, but their versions hold for whatever is. */
export function fromProject(file: Fields, folder: string): Declared {
  const [project, uv] = [fieldsOf(file.project), fieldsOf(fieldsOf(file.tool).uv)];
  const indexes = listOf(uv.index).map(fieldsOf);
  const sources = Object.entries(fieldsOf(uv.sources)).map(([name, value]) => (
    { name: canonicalName(name), source: fieldsOf([value].flat().at(-1)) }
  ));
  const placed = (lines: unknown[]) =>
    stringsOf(lines.flat()).flatMap((line) => {
      const { name, source } = sources.find(({ name }) => name === nameOf(line)) ?? {};
      const url = source && directUrl(source, folder);
      return url ? `${name} @ ${url}` : line;
    });
  const optional = [file["dependency-groups"], project["optional-dependencies"]].flatMap((groups) =>
    Object.values(fieldsOf(groups))
  );
  const limits = [uv["dev-dependencies"], uv["constraint-dependencies"], uv["override-dependencies"]];
  return together([
    { requirements: placed([project.dependencies]), pythons: textOf(project["requires-python"]) },
    { constraints: firstOfEachName(placed([...limits, ...optional])) },
    // A workspace's sources hold for its members' dependencies too.
    {
      constraints: placed(sources.filter(({ source }) => directUrl(source, folder)).map(({ name }) => name)),
    },
    { members: sources.filter(({ source }) => source.workspace).map(({ name }) => name) },
    ...sources.map(({ name, source }) => tiedTo(name, source.index, indexes, folder)),
    fromUvSettings(uv, folder),
  ]);
}

/** Two extras may exclude each other. */
function firstOfEachName(lines: string[]): string[] {
  const versioned = lines.filter((line) => /[<>=@]/.test(line.split(";")[0]));
  return versioned.filter((line) => versioned.find((other) => nameOf(other) === nameOf(line)) === line);
}

/** `[tool.uv]`, or a whole `uv.toml`. */
export function fromUvSettings(uv: Fields, folder: string): Declared {
  const named = listOf(uv.index).map(fieldsOf).filter(({ explicit }) => !explicit).map((index) => {
    const option = index.format === "flat"
      ? "--flat-index"
      : index.default
      ? "--index-url"
      : "--extra-index-url";
    return `${option} ${addressOf(index, folder)}`;
  });
  const plain = [uv, fieldsOf(uv.pip)].flatMap((table) =>
    ["index-url", "extra-index-url", "find-links"].flatMap((key) =>
      stringsOf([table[key]].flat()).map((place) => `--${key} ${located(place, folder)}`)
    )
  );
  return together([{ indexes: [...named, ...plain], asOf: dayIn(uv["exclude-newer"]) }]);
}

export function fromUvLock(lock: Fields, folder: string): Declared {
  const packages = listOf(lock.package).map(fieldsOf);
  return together([
    placesOfLock(packages.map(({ name, source }) => [name, fieldsOf(source).registry]), folder),
    ...packages.map((locked): Partial<Declared> => {
      const [name, { registry, git, url, path, directory }] = [textOf(locked.name), fieldsOf(locked.source)];
      // A name with several versions has one for each Python or system.
      const markers = [stringsOf(locked["resolution-markers"]).map((one) => `(${one})`).join(" or ")];
      if (registry) return { constraints: [lineOf(name, [], `==${locked.version}`, markers)] };
      const [, repository, subdirectory, rev] =
        /^([^?#]*)(?:.*subdirectory=([^&#]*))?.*#(.*)/.exec(textOf(git)) ?? [];
      const direct = directUrl({ git: repository, rev, subdirectory, url, path: path ?? directory }, folder);
      return direct
        ? { constraints: [lineOf(name, [], ` @ ${direct}`, markers)] }
        : { members: [canonicalName(name)] };
    }),
  ]);
}

/** `pylock.toml`, of PEP 751. */
export function fromStandardLock(lock: Fields, folder: string): Declared {
  const packages = listOf(lock.packages).map(fieldsOf);
  return together([
    placesOfLock(packages.map(({ name, index }) => [name, index]), folder),
    ...packages.map((locked): Partial<Declared> => {
      const [name, vcs] = [textOf(locked.name), fieldsOf(locked.vcs)];
      const source = vcs.url
        ? { git: vcs.url, rev: vcs["commit-id"] }
        : fieldsOf(locked.archive ?? locked.directory);
      const direct = directUrl(source, folder);
      return {
        constraints: [
          lineOf(name, [], direct ? ` @ ${direct}` : `==${locked.version}`, [textOf(locked.marker)]),
        ],
      };
    }),
  ]);
}

/** Each package is tied to its index. Where none is from the public one, the index of most packages takes its place. */
function placesOfLock(locked: [name: unknown, index: unknown][], folder: string): Partial<Declared> {
  const all = locked.filter(([, index]) => index).map(([name, index]) => {
    const option = /^\w{2,}:/.test(textOf(index)) ? "--index-url" : "--find-links";
    return [canonicalName(textOf(name)), `${option} ${located(textOf(index), folder)}`];
  });
  const places = [...groupBy(all, ([, place]) => place)].sort(([, a], [, b]) => b.length - a.length).map((
    [place],
  ) => place);
  const main = places.some(isPublicIndex) ? undefined : places.find(isMainIndex);
  return {
    indexes: main ? [main] : [],
    sources: Object.fromEntries(all.filter(([, place]) => place !== main)),
  };
}
