import { gunzipSync, inflateSync } from "node:zlib";
import { unzipSync } from "fflate";
import type { Mapping, Node } from "../../../running/record/node.ts";
import { decodePng } from "../pictures.ts";
import { decodeDelimited, looksLikeTable } from "./delimited.ts";
import { decodeJson, decodeJsonLines } from "./json.ts";
import { decodeNpy } from "./npy.ts";
import { decodePickle } from "./pickle.ts";
import { bytesNode, membersNode } from "./plain.ts";
import { tarMembers } from "./tar.ts";
import { type DecodedText, decodeMarkup, decodeProperties, inEncoding, linesNode, textOf } from "./text.ts";

/** A larger file, or member of an archive, is compared by its bytes alone. */
export const LARGEST_DECODED = 256 << 20;
const DEEPEST_ARCHIVE = 4;

export interface Decoded {
  /** Two formats can hold the same node, and no reader of the one takes the other. */
  format: string;
  node: Node;
}

export interface File {
  name: string;
  bytes: Uint8Array;
  /** Its first bytes, read as Latin-1. */
  start: string;
  text(): DecodedText | undefined;
  /** Decodes a part of this file. */
  inner(bytes: Uint8Array, name?: string): Node;
}

/** Gives undefined, or throws, unless the file is of its format. */
export type Reader = [format: string, read: (file: File) => Node | undefined];

/** In an Office file, these name the program that wrote it. */
const ABOUT_THE_WRITER = ["docProps/app.xml"];

/** A row for each format that needs no Python library. The first that succeeds is used. */
export const READERS: Reader[] = [
  // deno-lint-ignore no-control-regex
  binary("gzip", /^\x1f\x8b/, ({ bytes, inner }) => {
    return membersNode("gzip", [["content", inner(gunzipSync(bytes, { maxOutputLength: LARGEST_DECODED }))]]);
  }),
  binary(
    "zip",
    /^PK\cC\cD/,
    (file) => ({ ...archive("zip", zipMembers(file.bytes), file), private: ABOUT_THE_WRITER }),
  ),
  binary("tar", /^[^]{257}ustar/, (file) => archive("tar", tarMembers(file.bytes), file)),
  binary(
    "zlib",
    /^x[\cA^\x9c\xda]/,
    ({ bytes, inner }) => membersNode("zlib", [["content", inner(inflated(bytes))]]),
  ),
  binary("npy", /^\x93NUMPY/, ({ bytes }) => decodeNpy(bytes)),
  binary("PNG", /^\x89PNG/, ({ bytes }) => pixelsNode(bytes)),
  // A pickle of protocol 0 or 1 has no header, and starts with any opcode that makes a value.
  binary("pickle", /^[\x80(c\]}FG]/, ({ bytes }) => decodePickle(bytes)),
  textual(/^\s*[[{]/, decodeJson),
  textual(/^[[{]/, decodeJsonLines),
  textual(/^(<\?xml[^>]*>\s*)?<cp:coreProperties/, decodeProperties),
  textual(/^\s*</, decodeMarkup),
  textual({ test: looksLikeTable }, decodeDelimited),
  textual(/^/, linesNode),
];

/** A file's content as a node, without what changes at every writing: times, generated ids, compression. */
export function decodeFile(bytes: Uint8Array, name = "", readers = READERS, depth = 0): Decoded {
  const asBytes = { format: "binary", node: bytesNode(bytes) };
  if (bytes.length > LARGEST_DECODED || depth > DEEPEST_ARCHIVE) return asBytes;
  let text: DecodedText | undefined | null = null;
  const file: File = {
    name,
    bytes,
    start: String.fromCharCode(...bytes.subarray(0, 262)),
    text: () => text === null ? text = textOf(bytes) : text,
    inner: (part, member = name.replace(/\.t?gz$/i, "")) => decodeFile(part, member, readers, depth + 1).node,
  };
  for (const [format, read] of readers) {
    try {
      const node = read(file);
      if (node !== undefined) return { format, node };
    } catch {
      // It only looked like that format.
    }
  }
  return asBytes;
}

export function binary(format: string, start: RegExp, read: (file: File) => Node): Reader {
  return [format, (file) => start.test(file.start) ? read(file) : undefined];
}

function textual(look: Pick<RegExp, "test">, read: (text: string) => Node): Reader {
  return ["text", (file) => {
    const found = file.text();
    const text = found?.text.replace(/^\ufeff/, "") ?? "";
    if (!found || !look.test(text)) return undefined;
    return inEncoding(found.encoding + (text.length < found.text.length ? " with a mark" : ""), read(text));
  }];
}

function archive(type: string, members: [string, Uint8Array][], { inner }: File): Mapping {
  return membersNode(type, members.map(([name, part]) => [name, inner(part, name)]));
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
