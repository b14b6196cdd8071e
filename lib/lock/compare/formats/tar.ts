import { Buffer } from "node:buffer";
import { parseTar } from "nanotar";

const BLOCK = 512;

/** The members of a tar file, without owners and times. The name of anything but a file says what it is. */
export function tarMembers(bytes: Uint8Array): [string, Uint8Array][] {
  const members = parseTar(new Uint8Array(bytes)).map((
    { name, type, data },
  ): [string, Uint8Array] => [type === "file" ? name : `${name} (${type})`, data ?? new Uint8Array()]);
  // nanotar drops a link's target and the folder of a long name. They lie at fixed places in a header.
  const headers = Buffer.from(bytes).toString("latin1").match(new RegExp(`[^]{${BLOCK}}`, "g")) ?? [];
  const dropped = headers.filter((block) => /^[^]{157}(?=[^]{100}ustar)([^\0]|[^]{188}[^\0])/.test(block))
    .map((block) => `${block.slice(345, 500)}/${block.slice(0, 100)} -> ${block.slice(157, 257)}`);
  return [...members, ["(links and folders)", Buffer.from(dropped.sort().join("\n").replaceAll("\0", ""))]];
}
