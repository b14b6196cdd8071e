/** A multiple of four, and small enough to stay in the processor's cache. */
const PIECE = new Uint8Array(1 << 17);

/** Whether a file has just these bytes. It is read in pieces, since a new buffer for all of it costs more than the read. */
export function fileHolds(path: string, bytes: Uint8Array): boolean {
  const file = Deno.openSync(path);
  try {
    for (let at = 0;;) {
      const size = file.readSync(PIECE);
      if (size === null) return at === bytes.length;
      if (!areEqual(PIECE.subarray(0, size), bytes.subarray(at, at += size))) return false;
    }
  } finally {
    file.close();
  }
}

/** Four bytes at a time, since not every runtime's `Buffer.compare` is native. */
function areEqual(a: Uint8Array, b: Uint8Array): boolean {
  if (a.length !== b.length) return false;
  const words = (a.byteOffset | b.byteOffset) % 4 ? 0 : a.length >> 2;
  const wordsOf = ({ buffer, byteOffset }: Uint8Array) => new Int32Array(buffer, words && byteOffset, words);
  return haveSameItems(wordsOf(a), wordsOf(b)) &&
    a.subarray(4 * words).every((byte, at) => byte === b[4 * words + at]);
}

function haveSameItems(a: Int32Array, b: Int32Array): boolean {
  for (let at = 0; at < a.length; at++) if (a[at] !== b[at]) return false;
  return true;
}
