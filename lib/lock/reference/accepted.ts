// A fix that was accepted in the package stays locked when the notebook is locked again.
import { Blobs, keyOf } from "../../running/record/blobs.ts";
import type { Output, PrintedLine } from "../../running/record/recording.ts";
import { sha256 } from "../../support/hash.ts";
import type { Lock, Reference } from "./reference.ts";

/** Equal for equal values, wherever in the notebook they come from. */
export function hashOfOutput({ role, data, content, plotted }: Output, blobs: Blobs): string {
  const isHere = data && (!("sha256" in data) || blobs.pathOf(data));
  const lines = role === "printed" && isHere && blobs.json<PrintedLine[]>(data).map(([text]) => text);
  // A picture's or a file's bytes may differ where its data does not.
  const value = plotted ?? content ?? data;
  return sha256(JSON.stringify(lines || value && keyOf(value))).slice(0, 32);
}

/**
 * The `lock` of a new run of the notebook, with the accepted values of the `earlier` one wherever the notebook still
 * gives what it gave then. Where no hash can tell that, `isUntouched` is asked whether any edit reaches the output.
 */
export function keepingAccepted(
  lock: Lock,
  blobs: Blobs,
  earlier: Reference | undefined,
  isUntouched: (output: Output) => boolean,
): { lock: Lock; blobs: Blobs } {
  const digests = new Map(Object.entries(earlier?.capture.accepted ?? {}));
  if (!earlier || !digests.size) return { lock, blobs };
  const acceptedFor = ({ name }: Output) => earlier.recording.outputs.find((output) => output.name === name);
  const kept = lock.recording.outputs.filter((output) => {
    const { unstable, hashed } = acceptedFor(output) ?? {};
    const digest = digests.get(output.name);
    return digest && (digest === hashOfOutput(output, blobs) || (unstable || hashed) && isUntouched(output));
  });
  const gone = kept.filter((output) => !acceptedFor(output)).map(({ name }) => name);
  const outputs = lock.recording.outputs.flatMap((output) => {
    const accepted = acceptedFor(output);
    return !kept.includes(output) ? [output] : accepted ? [{ ...accepted, cell: output.cell }] : [];
  });
  const accepted = Object.fromEntries(
    [...digests].filter(([name]) => kept.some((output) => output.name === name)),
  );
  return {
    lock: {
      ...lock,
      capture: { ...lock.capture, accepted: kept.length ? accepted : undefined },
      // The package may have read private data for an accepted value, where the notebook reads none.
      privacy: lock.privacy ?? (kept.length ? earlier.privacy : undefined),
      lean: lock.lean &&
        { ...lock.lean, results: lock.lean.results.filter(({ name }) => !gone.includes(name)) },
      recording: { ...lock.recording, outputs },
    },
    blobs: new Blobs([...blobs.folders, ...earlier.blobs.folders]),
  };
}
