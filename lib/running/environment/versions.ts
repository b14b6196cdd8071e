// Version specifiers, by their numbers alone: `2.0rc1` counts as 2.0.

function numbersOf(version: string): number[] {
  return /\d+(\.\d+)*/.exec(version)?.[0].split(".").map(Number) ?? [];
}

export function compareVersions(left: string, right: string): number {
  const [ours, theirs] = [numbersOf(left), numbersOf(right)];
  const longer = ours.length > theirs.length ? ours : theirs;
  return longer.map((_, at) => (ours[at] ?? 0) - (theirs[at] ?? 0)).find(Boolean) ?? 0;
}

/** Whether `version` meets a specifier such as `>=1.2,!=1.4.*`. */
export function allows(specifier: string, version: string): boolean {
  const startsWith = (start: number[]) =>
    start.every((number, at) => (numbersOf(version)[at] ?? 0) === number);
  return [...specifier.matchAll(/([<>]=?|[=!~]=)\s*([\w.*]+)/g)].every(([, sign, bound]) => {
    const order = compareVersions(version, bound);
    const isSame = bound.endsWith("*") ? startsWith(numbersOf(bound)) : order === 0;
    if (sign === "~=") return order >= 0 && startsWith(numbersOf(bound).slice(0, -1));
    return {
      "<": order < 0,
      "<=": order <= 0,
      ">": order > 0,
      ">=": order >= 0,
      "==": isSame,
      "!=": !isSame,
    }[sign];
  });
}
