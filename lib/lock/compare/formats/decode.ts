import { gunzipSync, inflateSync } from "node:zlib";
import { unzipSync } from "fflate";
import type { Node } from "../../../running/record/node.ts";
import { decodePng } from "../pictures.ts";
import { decodeNpy } from "./npy.ts";
import { decodePickle } from "./pickle.ts";
import { bytesNode, membersNode } from "./plain.ts";
import { tarMembers } from "./tar.ts";
import { decodeText } from "./text.ts";

/** A larger file, or member of an archive, is compared by its bytes alone. */
export const LARGEST_DECODED = 256 << 20;
const DEEPEST_ARCHIVE = 4;

interface Decoded {
  /** Two formats can hold the same node, and no reader of the one takes the other. */
  format: string;
  node: Node;
}

interface Context {
  nameInFormat1?: string;
  /** Decodes a part of this file. */
  inner(bytes: Uint8Array, name?: string): Node;
}

/** By the start of the content, read as Latin-1. The first that applies and succeeds is used. */
const FORMATS: Record<string, [RegExp, (bytes: Uint8Array, context: Context) => Node]> = {
  // deno-lint-ignore no-control-regex
  gzip: [/^\x1f\x8b/, (bytes, { inner }) => {
    return membersNode("gzip", [["content", inner(gunzipSync(bytes, { maxOutputLength: LARGEST_DECODED }))]]);
  }],
  zip: [
    /^PK\cC\cD/,
    (bytes, { inner }) =>
      membersNode("zip", zipMembers(bytes).map(([name, part]) => [name, inner(part, name)])),
  ],
  tar: [
    /^[^]{257}ustar/,
    (bytes, { inner }) =>
      membersNode("tar", tarMembers(bytes).map(([name, part]) => [name, inner(part, name)])),
  ],
  zlib: [
    /^x[\cA^\x9c\xda]/,
    (bytes, { inner }) => membersNode("zlib", [["content", inner(inflated(bytes))]]),
  ],
  npy: [/^\x93NUMPY/, decodeNpy],
  PNG: [/^\x89PNG/, pixelsNode],
  // A pickle of protocol 0 or 1 has no header, and starts with any opcode that makes a value.
  pickle: [/^[\x80(c\]}FG]/, (bytes, { nameInFormat1 }) => decodePickle(bytes, nameInFormat1 !== undefined)],
  text: [/(?:)/, (bytes, { nameInFormat1 }) => decodeText(bytes, nameInFormat1)],
};

/**
 * A file's content as a node, without what changes at every writing: times, generated ids, compression.
 * The name is given only for a format 1 reference, whose text files were told apart by their endings.
 */
export function decodeFile(bytes: Uint8Array, nameInFormat1?: string, depth = 0): Decoded {
  const asBytes = { format: "binary", node: bytesNode(bytes) };
  if (bytes.length > LARGEST_DECODED || depth > DEEPEST_ARCHIVE) return asBytes;
  const start = String.fromCharCode(...bytes.subarray(0, 262));
  const inner: Context["inner"] = (part, name) =>
    decodeFile(part, nameInFormat1 && (name ?? nameInFormat1.replace(/\.t?gz$/i, "")), depth + 1).node;
  for (const [format, [pattern, decode]] of Object.entries(FORMATS)) {
    try {
      if (pattern.test(start)) return { format, node: decode(bytes, { nameInFormat1, inner }) };
    } catch {
      // It only looked like that format.
    }
  }
  return asBytes;
}

/** joblib's compression. The stream's checksum must end the file, or what follows it would be overlooked. */
function inflated(bytes: Uint8Array): Uint8Array {
  const content = inflateSync(bytes, { maxOutputLength: LARGEST_DECODED });
  let [low, high] = [1, 0];
  for (const byte of content) high = (high + (low = (low + byte) % 65521)) % 65521;
  const end = new DataView(bytes.buffer, bytes.byteOffset).getUint32(bytes.length - 4);
  if (end !== high * 65536 + low) throw new Error("something follows the stream");
  return content;
}

function zipMembers(bytes: Uint8Array): [string, Uint8Array][] {
  let [size, count] = [0, 0];
  const members = Object.entries(unzipSync(bytes, {
    filter: ({ originalSize }) => ++count > 0 && (size += originalSize) <= LARGEST_DECODED,
  }));
  if (members.length !== count) throw new Error("it is too large, or has a name twice");
  return members;
}

function pixelsNode(bytes: Uint8Array): Node {
  const { width, height, depth, frames } = decodePng(bytes);
  if (depth > 8 || frames.length !== 1) throw new Error("RGBA would not hold all of it");
  return { ...bytesNode(frames[0]), type: "pixels", shape: [height, width, 4] };
}
