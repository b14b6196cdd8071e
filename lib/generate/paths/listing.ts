// Tells which keyword moves each file of the notebook's run.
import { groupBy, unique } from "../../support/collections.ts";
import { escapeGlob } from "../../support/text.ts";
import { type Site, wholePath } from "./sites.ts";
import { gives, holds, isHole, spelled } from "./template.ts";
import type { PathOfPackage } from "./types.ts";

export type SeenFile = Omit<PathOfPackage, "parameter">;

/** A path in the code, replaced or not, with the keyword that moves it. */
export interface Use extends Site {
  keyword: string;
}

function opensFiles({ access, isProbe }: Use): boolean {
  return access !== "make folder" && !isProbe;
}

/** The use that gives this file, or a folder that holds it. */
export function useOf(file: string, uses: Use[]): Use | undefined {
  const opening = uses.filter(opensFiles);
  const giving = opening.filter((use) => gives(wholePath(use), file));
  return giving.find(({ rest }) => !rest.length) ?? giving[0] ??
    opening.find((use) => holds(wholePath(use), file));
}

/** What the code says of its files, without the names that only a run can tell. */
export function spelledPaths(uses: Use[]): PathOfPackage[] {
  const all = uses.filter((use) => opensFiles(use) && use.access !== "alter").map((use): PathOfPackage => ({
    path: spelled(wholePath(use)),
    role: use.access === "write" ? "write" : "read",
    parameter: use.keyword,
  }));
  // A file that is written and read again is no input.
  return [...groupBy(all, ({ path }) => path).values()].map((same) =>
    same.find(({ role }) => role === "write") ?? same[0]
  );
}

/** Patterns that match the inputs, whatever the parameters are. `inputs` is absent when there was no run. */
export function inputPatterns(uses: Use[], inputs: string[] | undefined): string[] {
  const spelledInputs = spelledPaths(uses).filter(({ role }) => role === "read").map(({ path }) => path);
  const reading = (inputs ?? spelledInputs).flatMap((file) => useOf(file, uses) ?? []);
  const patterns = unique(reading).map((use) => {
    const general = wholePath(use).map((part, at) => isHole(part) && !(use.parameter && !at) ? "*" : part);
    return spelled(general, (text) => text.split("*").map(escapeGlob).join("*"));
  });
  // These would match in any folder, or lie outside the root.
  return unique(patterns.filter((pattern) => !/^([.*]$|[/~]|\w:|\.\.)/.test(pattern)));
}
