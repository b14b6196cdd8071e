// Tells the package's installer where its private dependencies come from.
import { declaredIndexes } from "../../lock/project/declared_indexes.ts";
import { type Indexes, isFlatIndex, isMainIndex, urlOf } from "../../running/environment/indexes.ts";
import { nameOf } from "../../running/environment/requirements.ts";
import { type IndexTable, mendedMetadata, sourceTables } from "../../running/environment/uv_tables.ts";
import type { RunFacts } from "../facts.ts";
import type { PackageRequest } from "../request.ts";

export interface IndexLines {
  /** The requirements that have an index of their own. uv ties only a direct dependency to one. */
  tied: string[];
  /** Tables for the end of `pyproject.toml`. */
  pyproject: string[];
  /** For the start of `requirements.txt`. */
  requirements: string[];
}

/** Without the sources of packages that the code does not use. Without a run, any may be used. */
export async function indexesOf(
  { analysis, cwd }: PackageRequest,
  facts?: RunFacts,
): Promise<Indexes | undefined> {
  if (!facts) return await declaredIndexes(analysis.notebook, cwd);
  if (!facts.indexes) return undefined;
  const { indexes, sources = {} } = facts.indexes;
  const used = { ...facts.packages.direct, ...facts.packages.indirect };
  return { indexes, sources: Object.fromEntries(Object.entries(sources).filter(([name]) => name in used)) };
}

/** `pinned` are all of the package's requirements, direct or not. */
export function indexLines(
  { indexes, sources = {} }: Indexes = { indexes: [] },
  pinned: string[],
): IndexLines {
  const tied = pinned.filter((line) => Object.hasOwn(sources, nameOf(line) ?? ""));
  const used = Object.fromEntries(
    Object.entries(sources).filter(([name]) => tied.map(nameOf).includes(name)),
  );
  const own = sourceTables(used);
  const general = indexes.filter(urlOf).map((place, at): IndexTable => ({
    name: `index-${at + 1}`,
    url: urlOf(place),
    ...isMainIndex(place) && { default: true },
    ...(isFlatIndex(place) || place.startsWith("--find-links")) && { format: "flat" },
  }));
  const metadata = mendedMetadata().filter(({ name, version }) => pinned.includes(`${name}==${version}`));
  const ties = Object.entries(own.sources).map(([name, { index }]) => `${name} = { index = "${index}" }`);
  return {
    tied,
    pyproject: [
      ...ties.length ? ["", "[tool.uv.sources]", ...ties] : [],
      ...[...own.index, ...general].flatMap((index) => ["", "[[tool.uv.index]]", ...entries(index)]),
      ...metadata.flatMap((one) => [
        "",
        "# uv cannot read the metadata of this release.",
        "[[tool.uv.dependency-metadata]]",
        ...entries(one),
      ]),
    ],
    requirements: indexes,
  };
}

function entries(table: object): string[] {
  return Object.entries(table).map(([key, value]) =>
    `${key} = ${JSON.stringify(value).replaceAll('","', '", "')}`
  );
}
