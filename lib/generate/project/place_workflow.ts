import { dirname, join } from "node:path";
import { hashesOf, readRecord, writeRecord } from "../../lock/project/package_record.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { entriesOf, isTaken, removeIfEmpty, textIfThere } from "../../support/file_system.ts";
import { sha256 } from "../../support/hash.ts";
import { gitRoot, portableRelative, realPath, typedPath } from "../../support/paths.ts";
import type { WrittenPackage } from "../request.ts";
import { workflowPath } from "./automation.ts";

/**
 * Moves a package's workflow to the root of its repository, the only place where GitHub reads it. Call it after the
 * last run, which would take the new file for an output.
 */
export function withWorkflowAtRoot<Written extends WrittenPackage>(
  written: Written,
  out: string,
  mayWrite = (_path: string) => true,
): Written {
  const [root, name, record] = [gitRoot(out), workflowPath(written), readRecord(out)];
  const from = join(out, name);
  const text = textIfThere(from);
  if (!root || root === out || !record || text === undefined || hashesOf(text) !== record.files[name]) {
    return written;
  }
  const folder = dirname(join(root, name));
  const withStep = (step: string) => ({ ...written, next_steps: [...written.next_steps, step] });
  const byHand = withStep(`Move ${typedPath(from)} to ${typedPath(folder)}, where GitHub reads it.`);
  if (!mayWrite(realPath(folder))) return byHand;

  const to = earlierCopy(text, folder) ?? freePath(folder, written.package);
  const [moved, old] = [portableRelative(out, to), textIfThere(to)];
  const isEdited = old !== undefined && !isAsGenerated(old, Object.values(record.files));
  try {
    if (!isEdited) writeAtomically(to, text);
  } catch {
    return byHand;
  }
  const { [name]: hashes, ...files } = record.files;
  writeRecord(out, { ...record, files: isEdited ? files : { ...files, [moved]: hashes } });
  Deno.removeSync(from);
  for (const emptied of [dirname(from), dirname(dirname(from))]) removeIfEmpty(emptied);
  return {
    ...withStep(
      isEdited ? `Kept your ${typedPath(to)}.` : `Commit ${typedPath(to)} too: it runs the lock test.`,
    ),
    written: [...written.written.filter((path) => path !== name), ...isEdited ? [] : [moved]],
  };
}

/** The workflow that already tests this package, whatever it is called now. */
function earlierCopy(text: string, folder: string): string | undefined {
  const marks = ["nbproof", ...text.match(/working-directory: .*/) ?? []];
  return entriesOf(folder).filter(({ isFile }) => isFile).map(({ name }) => join(folder, name))
    .find((path) => marks.every((mark) => textIfThere(path)?.includes(mark)));
}

function freePath(folder: string, name: string): string {
  for (let number = 1;; number++) {
    const path = join(folder, `${name}${number > 1 ? `-${number}` : ""}.yml`);
    if (!isTaken(path)) return path;
  }
}

/** An earlier release had no record of it, and ended its first line with a hash of the rest. */
function isAsGenerated(text: string, recorded: string[]): boolean {
  const [first, ...rest] = text.split(/\r?\n/);
  return recorded.includes(hashesOf(text)) ||
    first.endsWith(`(${sha256(`\n${rest.join("\n")}`).slice(0, 12)})`);
}
