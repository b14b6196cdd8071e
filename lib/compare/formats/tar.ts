const BLOCK = 512;

/** The members of a tar file by name, without owners and times. A link's content is its target. */
export function tarMembers(bytes: Uint8Array): [string, Uint8Array][] {
  const members: [string, Uint8Array][] = [];
  const decoder = new TextDecoder();
  let longName: string | undefined;
  for (let at = 0; at + BLOCK <= bytes.length && bytes[at] !== 0;) {
    const text = (from: number, length: number) =>
      decoder.decode(bytes.subarray(at + from, at + from + length)).split("\0")[0];
    const [size, type] = [parseInt(text(124, 12), 8), text(156, 1)];
    if (!(size >= 0)) throw new Error("a member has no size");
    const content = bytes.subarray(at + BLOCK, at + BLOCK + size);
    if (type === "x") longName = /^\d+ path=(.*)$/m.exec(decoder.decode(content))?.[1];
    else if (type === "L") longName = decoder.decode(content).split("\0")[0];
    else {
      const name = longName ?? [text(345, 155), text(0, 100)].filter(Boolean).join("/");
      members.push([name, size ? content : new TextEncoder().encode(text(157, 100))]);
      longName = undefined;
    }
    at += BLOCK + Math.ceil(size / BLOCK) * BLOCK;
  }
  return members;
}
