import { holdsTree } from "../../running/record/recording.ts";
import { LARGEST_COMMITTED, type Reference } from "../../lock/reference/reference.ts";
import { statOf } from "../../support/paths.ts";
import { byteSize, listed, shorten } from "../../support/text.ts";

/** What a reference weighs, and whose data is in it. */
export interface Storage {
  bytes: number;
  /** Of those, in blobs that git ignores. */
  ignored_bytes: number;
  /** The input files whose data the stored values may repeat. */
  holds_data_from: string[];
  /** The private data that the run read. If there is any, git gets hashes in place of the values. */
  private_sources: string[];
}

export function storageOf({ recording, blobs, folder, privacy }: Reference): Storage {
  const sizes = [
    ...new Map(recording.outputs.flatMap(({ blobs }) => blobs).map(({ sha256, size }) => [sha256, size]))
      .values(),
  ];
  const sum = (values: number[]) => values.reduce((all, size) => all + size, 0);
  const holdsData = recording.outputs.filter(({ hashed }) => !hashed).some((output) =>
    output.role === "file" ? output.blobs.length : holdsTree(output) &&
      (output.blobs.some(({ size }) => size > LARGEST_COMMITTED) ||
        /"storage"|"items"|"entries"/.test(blobs.text(output.data!)))
  );
  return {
    bytes: sum(sizes) + (statOf(`${folder}/manifest.json`)?.size ?? 0),
    ignored_bytes: sum(sizes.filter((size) => privacy || size > LARGEST_COMMITTED)),
    private_sources: privacy?.sources ?? [],
    holds_data_from: holdsData
      ? [...recording.inputs, ...recording.footprint.overwritten].map(({ name }) => name)
      : [],
  };
}

export function storageText({ bytes, ignored_bytes, holds_data_from, private_sources }: Storage): string {
  if (private_sources?.length) {
    return `${byteSize(bytes)}; git gets only hashes, since the run read ${listed(private_sources, 3)}`;
  }
  const ignored = ignored_bytes ? `, of which git ignores ${byteSize(ignored_bytes)}` : "";
  const data = holds_data_from.length
    ? `; holds input data from ${
      shorten(holds_data_from.join(", "), 80)
    } (\`digest = true\` stores only hashes)`
    : "";
  return byteSize(bytes) + ignored + data;
}
