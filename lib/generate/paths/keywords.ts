// Decides which files and folders get a keyword of `run()`, and names them.
import { posix } from "node:path";
import { slug } from "../../source/program/naming.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { freeName } from "../code/names.ts";
import type { Site } from "./sites.ts";
import { isHole, joinSegments, type Part, segmentsOf, spelled } from "./template.ts";

/** So many files in one folder share its keyword. */
const FEWEST_TO_SHARE = 3;
/** The root moves every file at once, so it stands in for those that lie in it only when they are many. */
const FEWEST_TO_SHARE_ROOT = 9;
const LONGEST_NAME = 32;

/** A file or a folder that `run()` hands to the code. */
export interface Place {
  /** As `spelled` gives it. */
  path: string;
  /** The variable that holds it. */
  name: string;
  /** The keyword that moves it: its own name, a parameter of the notebook, or `root`. */
  keyword: string;
  /** Its default depends on other keywords. */
  isDerived: boolean;
}

/** A site's place, with the site's own way to spell it, and what follows. */
export interface Placed {
  place: Place;
  parts: Part[];
  below: Part[][];
}

/** `root` is the name of that keyword. Sites of several notebooks that mean the same file get the same place. */
export function placeSites(
  sites: Site[],
  root: string,
  isTaken: (name: string) => boolean,
): Map<Site, Placed> {
  const isFolder = (site: Site) =>
    site.rest.length > 0 || sites.some((other) => isBelow(keyOf(site.start), keyOf(other.start)));
  const listed = sites.filter(({ access, isProbe }) => access === "list" && !isProbe);
  const folders = new Set(
    [...listed, ...sites.filter(({ access }) => access === "make folder")].map(({ start }) => keyOf(start)),
  );
  const files = sites.filter((site) => !isFolder(site) && !folders.has(keyOf(site.start)));
  const crowded = [...groupBy(unique(files.map(({ start }) => keyOf(start))), posix.dirname)]
    .flatMap(([folder, { length }]) =>
      length >= (folder === "." ? FEWEST_TO_SHARE_ROOT : FEWEST_TO_SHARE) ? folder : []
    );
  // A listing may find anything below its folder, so all of that moves with it.
  const opened = listed.map(({ start }) => keyOf(start));
  const shared = new Set([
    ...crowded,
    ...opened,
    ...sites.filter(({ rest }) => rest.length).map(({ start }) => keyOf(start)),
  ]);
  const lengthOfPlace = (site: Site): number => {
    const segments = segmentsOf(site.start);
    const keys = segments.map((_, at) => keyOf(joinSegments(segments.slice(0, at + 1))));
    const outermost = keys.findIndex((key) => opened.includes(key));
    if (outermost !== -1) return outermost + 1;
    if (shared.has(keyOf(site.start))) return keys.length;
    if (!files.includes(site)) return site.parameter ? 1 : 0;
    const isInShared = keys.length > 1
      ? shared.has(keys[keys.length - 2])
      : crowded.includes(".") && !site.parameter;
    return keys.length - (isInShared ? 1 : 0);
  };
  const split = sites.map((site) => {
    const [segments, length] = [segmentsOf(site.start), lengthOfPlace(site)];
    // An absolute path starts with an empty segment.
    const end = segments[0].length && segments[0][0] !== "~" || length > 1 ? length : segments.length;
    const parts = end ? joinSegments(segments.slice(0, end)) : ["."];
    const isFile = files.includes(site) && end === segments.length;
    return {
      site,
      parts,
      isFile,
      below: [...segments.slice(end), ...site.rest].filter(([first, more]) => first !== "." || more),
    };
  });
  const names = new Set([root]);
  const fresh = (wanted: string[]) => {
    const isUsed = (name: string) => names.has(name) || isTaken(name);
    const name = wanted.find((one) => !isUsed(one)) ?? freeName(wanted[0], isUsed);
    names.add(name);
    return name;
  };
  return new Map([...groupBy(split, ({ parts }) => keyOf(parts))].flatMap(([path, same]) => {
    const { parts, isFile, site } = same[0];
    const isParameter = same.every((one) => one.parts.length === 1 && one.site.parameter === site.parameter);
    const parameter = isParameter && isHole(parts[0]) ? site.parameter : undefined;
    const name = path === "." && !parameter
      ? root
      : fresh(namesFor(parameter ? [spelled(parts)] : parts, isFile));
    const isDerived = same.some((one) => one.parts.some(isHole));
    const place = { path, name, keyword: parameter ?? name, isDerived };
    return same.map(({ site, parts, below }) => [site, { place, parts, below }] as const);
  }));
}

/** Two sites mean the same place if they give the same path by default. */
function keyOf(parts: Part[]): string {
  return spelled(
    parts.map((part) => isHole(part) && part.usual === undefined ? `{${part.node.text}}` : part),
  );
}

function isBelow(folder: string, path: string): boolean {
  return path.startsWith(`${folder}/`);
}

/** Best first: `orders_csv`, then `raw_orders_csv`. A parameter's value is no part of a name. */
function namesFor(parts: Part[], isFile: boolean): string[] {
  const texts = segmentsOf(parts).map((segment) => segment.map((part) => isHole(part) ? " " : part).join(""));
  const { name: stem, ext } = isFile
    ? posix.parse(texts.at(-1) ?? "")
    : { name: texts.at(-1) ?? "", ext: "" };
  const ending = isFile ? slug(ext) || "file" : "dir";
  const [own = isFile ? "data" : "files", ...folders] = [stem, ...texts.slice(0, -1).reverse()].map(slug)
    .filter(Boolean);
  const short = own.length > LONGEST_NAME ? own.slice(0, LONGEST_NAME).replace(/_[^_]*$/, "") : own;
  const numbered = slug(`${folders[0] ?? "data"} ${stem}`);
  return [
    `${short}_${ending}`,
    ...folders.slice(0, 1).map((folder) => `${folder}_${short}_${ending}`),
    `${numbered}_${ending}`,
    `${short}_${ending}_path`,
  ];
}
