import { join } from "node:path";
import { copyFile, entriesOf } from "../../../support/file_system.ts";
import { statOf } from "../../../support/paths.ts";

const LARGEST_DUPLICATED = 256 << 20;

/** Makes a hard link a file of its own, if it has more than `names` names. A write to one would change the others. */
export function detach(path: string, names = 1): void {
  const { isFile, nlink } = Deno.lstatSync(path);
  if (!isFile || (nlink ?? 1) <= names) return;
  copyFile(path, `${path}.part`);
  Deno.renameSync(`${path}.part`, path);
}

/** Tells which links in a run's folder of `copies` lead to a large file that the user has under another name. */
export function largeAndRenamed(copies: string): (copy: string) => boolean {
  let inodes: (number | null | undefined)[] | undefined;
  return (copy) => {
    const { size = 0, nlink, ino } = statOf(copy) ?? {};
    if (size <= LARGEST_DUPLICATED || !nlink || !ino || nlink === 1) return false;
    inodes ??= entriesOf(copies).map(({ name }) => statOf(join(copies, name))?.ino);
    return nlink > inodes.filter((one) => one === ino).length;
  };
}
