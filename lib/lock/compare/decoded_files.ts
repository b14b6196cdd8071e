import { type Blobs, keyOf } from "../../running/record/blobs.ts";
import type { FormatVersion } from "../../running/record/format.ts";
import { type Blob, isScalar } from "../../running/record/node.ts";
import type { Output } from "../../running/record/recording.ts";
import type { Decoded } from "./formats/decode.ts";

/** Each private run would pay for decoding a larger file. It is known by its bytes alone. */
const LARGEST = { packed: 16 << 20, text: 1 << 20 };

/** Loads the decoders, which takes a moment. A reference's masks name the parts of a file as its own format read them. */
export async function decoderOf(
  format?: FormatVersion,
): Promise<(bytes: Uint8Array, name: string) => Decoded> {
  const { decodeFile } = await import("./formats/decode.ts");
  const readers = format === 1 ? (await import("./formats/format_1.ts")).READERS : undefined;
  return (bytes, name) => decodeFile(bytes, name, readers);
}

/**
 * The outputs, with the `content` of each file that nbproof itself decodes. A private reference has only hashes in
 * git, and that of a zip's bytes changes at every writing, while that of its content does not.
 */
export async function withDecodedFiles(
  outputs: Output[],
  blobs: Blobs,
  format: FormatVersion,
): Promise<Output[]> {
  const storedOf = ({ role, data, content, blobs: stored }: Output): Blob | undefined =>
    role === "file" && data && !content
      ? stored.find((blob) =>
        blob.sha256 === keyOf(data) && blob.size <= LARGEST.packed && blobs.pathOf(blob)
      )
      : undefined;
  if (!outputs.some(storedOf)) return outputs;
  const decode = await decoderOf(format);
  return outputs.map((output) => {
    const stored = storedOf(output);
    const bytes = stored && blobs.read(stored);
    if (!bytes || isLongPlainText(bytes)) return output;
    const { format, node } = decode(bytes, output.name);
    if (isScalar(node) || format === "binary" || format === "PNG") return output;
    const storing = (_: string, part: { bytes?: unknown } | null) =>
      part?.bytes instanceof Uint8Array ? blobs.put(part.bytes) : part;
    const content = blobs.putJson(JSON.parse(JSON.stringify({ ...node, format }, storing)));
    return { ...output, content, blobs: [...output.blobs, ...blobs.usedBy(content)] };
  });
}

/** Such as a CSV, whose bytes are the same at every writing. Markup holds generated ids. */
function isLongPlainText(bytes: Uint8Array): boolean {
  const start = new TextDecoder().decode(bytes.subarray(0, 500));
  return bytes.length > LARGEST.text && !/^\s*<|\0/.test(start);
}
