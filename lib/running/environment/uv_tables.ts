// Parts of `[tool.uv]`, for our own installs and for the generated package.
import { unique } from "../../support/collections.ts";
import { isMainIndex, urlOf } from "./indexes.ts";

/** These ask for `pytz>=2011k`, which pip takes and uv rejects. */
const OLD_PANDAS = ["0.23.2", "0.23.3", "0.23.4", "0.24.0", "0.24.1", "0.24.2"];

/** `dependency-metadata` for the releases whose own uv cannot read. */
export function mendedMetadata(): { name: string; version: string; "requires-dist": string[] }[] {
  const needs = ["numpy>=1.12", "python-dateutil>=2.5", "pytz"];
  return OLD_PANDAS.map((version) => ({ name: "pandas", version, "requires-dist": needs }));
}

export type IndexTable = { name: string; url: string; explicit?: true; default?: true; format?: "flat" };

/** `sources` and `index`, which tie each package to its place and leave that to no other package. */
export function sourceTables(
  sources: Record<string, string>,
): { sources: Record<string, { index: string }>; index: IndexTable[] } {
  const places = unique(Object.values(sources));
  const nameOf = (place: string) => `private${places.indexOf(place) ? `-${places.indexOf(place) + 1}` : ""}`;
  return {
    sources: Object.fromEntries(
      Object.entries(sources).map(([name, place]) => [name, { index: nameOf(place) }]),
    ),
    index: places.map((place) => (
      { name: nameOf(place), url: urlOf(place), explicit: true, ...!isMainIndex(place) && { format: "flat" } }
    )),
  };
}
