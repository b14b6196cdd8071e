import { join } from "node:path";
import { unique } from "../../../support/collections.ts";
import { sha256, sha256OfFile } from "../../../support/hash.ts";
import { exists, isInside, realPath, statOf } from "../../../support/paths.ts";
import type { Blobs } from "../blobs.ts";
import type { Blob } from "../node.ts";
import type { Footprint, Input, Output, Recording } from "../recording.ts";
import type { DescribedFile } from "../recording_worker.ts";
import type { Scrubber } from "../scrub.ts";
import type { RunSettings } from "../subject.ts";
import { type Change, isAsBefore, isByTheRun, timeOfChange } from "./changes.ts";
import { copyOf, isChange, linkOf } from "./journal.ts";
import { hashAhead } from "./large_inputs.ts";
import type { Observed } from "./undo.ts";

const LARGEST_SCRUBBED = 256 << 20;

export interface Collector {
  /** The project's folder. */
  root: string;
  settings: Pick<RunSettings, "interpreter" | "signal">;
  blobs: Blobs;
  scrubber: Scrubber;
  nameOf(path: string): string;
  /** Whether a later run must start from this file's original, however large that is. */
  needsOriginal(path: string): boolean;
  /** What the worker read in the files that the run wrote, by stamp and path. */
  described: Map<string, DescribedFile>;
}

/** What a repeat must settle, since another program may have written it. */
export interface Doubts {
  /** The names of files that are among the outputs. */
  locked: string[];
  /** Files that are not, for nothing points to the run. */
  left: { output: Output; isNew: boolean }[];
}

export type CollectedFiles = Pick<Recording, "outputs" | "inputs" | "modules" | "footprint"> & {
  /** Files that the run overwrote, of which no copy was kept. */
  lost: string[];
  /** Files that it read, or may have, and then changed. */
  overwrittenInputs: string[];
  /** The paths of the existing files that it opened for reading. */
  read: string[];
  doubts: Doubts;
  parts: { reads: string[]; writes: string[]; lists: string[] }[];
};

/** The part of a recording that is about files. It stores what the run wrote, and the originals that it overwrote. */
export async function collectFiles(observed: Observed, collector: Collector): Promise<CollectedFiles> {
  const { journal } = observed;
  const nameOf = ({ path }: { path: string }) => collector.nameOf(path);
  const changes = observed.changes.filter(isByTheRun);
  const isFile = ({ path }: Change) => !!statOf(path)?.isFile;
  const outputs: Output[] = [];
  for (const change of changes.filter(isFile)) outputs.push(await outputOf(change, collector));
  const left: Doubts["left"] = [];
  for (
    const change of observed.changes.filter((change) => !change.isAnnounced && change.author === "other")
  ) {
    // Its writer may remove it at any moment.
    const output = isFile(change) && await outputOf(change, collector).catch(() => undefined);
    if (output) left.push({ output, isNew: change.before.stamp === null });
  }

  const changed = new Set(changes.map(({ path }) => path));
  const used = [...journal.files].filter(([path, { before, steps }]) =>
    before.stamp !== null && !changed.has(path) && [...steps].some((step) => !isChange(step))
  ).map(([path]) => path).sort();
  await hashAhead(used, collector.settings.interpreter, collector.settings.signal);
  const inputs = used.flatMap((path): Input[] => {
    try {
      return [{ name: nameOf({ path }), ...blobOf(path) }];
    } catch {
      // It is gone, or was only named and cannot be read.
      return [];
    }
  });
  const isModule = ({ name }: Input) => name.endsWith(".py");
  const replaced = changes.filter(({ before }) => before.stamp !== null && linkOf(before) === undefined);
  const footprint = footprintOf(changes, observed, collector);
  const created = new Set(footprint.created);
  return {
    outputs,
    inputs: inputs.filter((input) => !isModule(input)),
    modules: inputs.filter(isModule),
    footprint,
    overwrittenInputs: replaced.filter((change) =>
      ["read", "named"].includes(firstStep(change) ?? "") && !isAsBefore(change)
    ).map(nameOf),
    lost: replaced.filter((change) => !copyOf(change.before) && !created.has(nameOf(change))).map(nameOf),
    read: [...journal.files].filter(([, { before, steps }]) => before.stamp !== null && steps.has("read"))
      .map(([path]) => path),
    parts: journal.parts.map((part) => ({
      reads: [...part.reads].map(collector.nameOf).sort(),
      lists: unique([...part.lists].map(realPath))
        .filter((path) => isInside(collector.root, path) && !part.writes.has(path) && !part.made.has(path))
        .map(collector.nameOf).sort(),
      writes: observed.changes.filter(({ path, isAnnounced }) =>
        isAnnounced
          ? part.writes.has(path)
          : part === journal.parts.findLast(({ from }) => from <= timeOfChange(path)[1])
      ).map(nameOf),
    })),
    doubts: {
      locked: changes.filter(({ author, isAnnounced }) => author === "maybe" && !isAnnounced).map(nameOf),
      left,
    },
  };
}

function footprintOf(changes: Change[], { journal, scanned }: Observed, collector: Collector): Footprint {
  const { blobs, nameOf, needsOriginal } = collector;
  const names = (some: Change[]) => some.map(({ path }) => nameOf(path));
  const made = [...journal.folders].flatMap(([path, first]) => first === "mkdir" && exists(path) ? path : []);
  const filled = scanned.newFolders.filter((folder) => changes.some(({ path }) => isInside(folder, path)));
  const [created, replaced, inPlace]: Change[][] = [[], [], []];
  for (const change of changes) {
    const { before, now, steps, author, isAnnounced } = change;
    const mayBeAnothers = author === "maybe" && !isAnnounced && !steps.has("named") && !steps.has("held");
    // What the last run left is no input, unless a program may have read it unseen.
    const isFromScratch = now !== null && ["write", "remove"].includes(firstStep(change) ?? "") &&
      linkOf(before) === undefined && (!journal.spawned || isAsBefore(change));
    const isTooLarge = (statOf(before.copy ?? "")?.size ?? 0) > LARGEST_SCRUBBED &&
      !needsOriginal(change.path);
    if (before.stamp === null || isFromScratch) created.push(change);
    else (isTooLarge || (mayBeAnothers && isAsBefore(change)) ? inPlace : replaced).push(change);
  }
  const overwritten = replaced.flatMap(({ path, before }): Footprint["overwritten"] => {
    const [name, link, copy] = [nameOf(path), linkOf(before), copyOf(before)];
    if (link !== undefined) return [{ name, sha256: sha256(link), size: 0, link }];
    return copy ? [{ name, ...storeFile(copy, blobs) }] : [];
  });
  const deleted = replaced.filter(({ now }) => now === null);
  return {
    created: names(created),
    grown: names(created.filter(({ steps }) => steps.has("update"))),
    overwritten,
    ...deleted.length ? { deleted: names(deleted) } : {},
    ...inPlace.length ? { inPlace: names(inPlace) } : {},
    folders: [...new Set([...made, ...filled])].sort().map(nameOf),
  };
}

function firstStep({ steps }: Change): string | undefined {
  return [...steps].find((step) => step !== "held");
}

/** Text loses its secrets and this machine's folders. Of any other file with a secret, only the hash is kept. */
async function outputOf(
  { path, now }: Change,
  { blobs, scrubber, nameOf, described }: Collector,
): Promise<Output> {
  const bytes = (statOf(path)?.size ?? 0) > LARGEST_SCRUBBED
    ? undefined
    : scrubber.cleanBytes(Deno.readFileSync(path));
  const { content, plotted, holdsSecret } = described.get(now + path) ?? {};
  const hasSecret = holdsSecret || (bytes && await scrubber.findsSecretIn(bytes));
  const data = hasSecret ? blobOf(path) : bytes ? blobs.put(bytes) : storeFile(path, blobs);
  const trees = [content?.tree, plotted].flatMap((tree) => tree ? blobs.usedBy(tree) : []);
  return {
    name: nameOf(path),
    role: "file",
    data,
    content: content?.tree,
    plotted: plotted ?? undefined,
    blobs: [...hasSecret ? [] : [data], ...trees],
    unread: content?.unread.length ? content.unread : undefined,
  };
}

function blobOf(path: string): Blob {
  return { sha256: sha256OfFile(path), size: Deno.statSync(path).size };
}

function storeFile(path: string, blobs: Blobs): Blob {
  const blob = blobOf(path);
  if (!blobs.pathOf(blob)) Deno.copyFileSync(path, join(blobs.folders[0], blob.sha256));
  return blob;
}
