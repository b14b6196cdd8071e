import { escapeRegExp } from "../../support/text.ts";

/** Whether two texts may be the same. In both, `{}` stands for any text. */
export function mayBePath(one: string, other: string): boolean {
  if (!one.includes("{}")) return other.includes("{}") ? mayBePath(other, one) : one === other;
  const [fixed, others] = [one.split("{}"), other.split("{}")];
  if (others.length === 1) return new RegExp(`^${fixed.map(escapeRegExp).join(".*")}$`, "s").test(other);
  const [start, otherStart, end, otherEnd] = [fixed[0], others[0], fixed.at(-1)!, others.at(-1)!];
  return (start.startsWith(otherStart) || otherStart.startsWith(start)) &&
    (end.endsWith(otherEnd) || otherEnd.endsWith(end));
}

/**
 * Whether reading one path may meet what was written to another. Folders do not count, since one file has many paths.
 * The path that is read may be a folder above the file, or have an ending that the writer added, as `np.save` does.
 */
export function mayBeSameFile(written: string, read: string): boolean {
  const [folders, name] = [segmentsOf(written), segmentsOf(read).pop() ?? "{}"];
  const file = folders.pop() ?? "{}";
  const pattern = name.replace(/[*?]|\[.*\]/g, "{}");
  return mayBePath(file, pattern) || mayBePath(file, pattern.replace(/\.\w+$/, "")) ||
    folders.includes(name) ||
    segmentsOf(read).slice(0, -1).includes(file);
}

function segmentsOf(path: string): string[] {
  return path.split(/[/\\]+/).filter(Boolean);
}
