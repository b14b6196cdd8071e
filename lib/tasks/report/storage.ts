import { holdsTree } from "../../running/record/recording.ts";
import { LARGEST_COMMITTED, type Reference } from "../../lock/reference/reference.ts";
import { statOf } from "../../support/paths.ts";
import { byteSize, shorten } from "../../support/text.ts";

/** What a reference weighs, and whose data is in it. */
export interface Storage {
  bytes: number;
  /** Of those, in blobs that git ignores. */
  ignored_bytes: number;
  /** The input files whose data the stored values may repeat. */
  holds_data_from: string[];
}

export function storageOf({ recording, blobs, folder }: Reference): Storage {
  const sizes = [
    ...new Map(recording.outputs.flatMap(({ blobs }) => blobs).map(({ sha256, size }) => [sha256, size]))
      .values(),
  ];
  const sum = (values: number[]) => values.reduce((all, size) => all + size, 0);
  const holdsData = recording.outputs.some((output) =>
    output.role === "file" ? output.blobs.length : holdsTree(output) &&
      (output.blobs.some(({ size }) => size > LARGEST_COMMITTED) ||
        /"storage"|"items"|"entries"/.test(blobs.text(output.data!)))
  );
  return {
    bytes: sum(sizes) + (statOf(`${folder}/manifest.json`)?.size ?? 0),
    ignored_bytes: sum(sizes.filter((size) => size > LARGEST_COMMITTED)),
    holds_data_from: holdsData
      ? [...recording.inputs, ...recording.footprint.overwritten].map(({ name }) => name)
      : [],
  };
}

export function storageText({ bytes, ignored_bytes, holds_data_from }: Storage): string {
  const ignored = ignored_bytes ? `, of which git ignores ${byteSize(ignored_bytes)}` : "";
  const data = holds_data_from.length
    ? `; holds input data from ${
      shorten(holds_data_from.join(", "), 80)
    } (\`digest = true\` stores only hashes)`
    : "";
  return byteSize(bytes) + ignored + data;
}
