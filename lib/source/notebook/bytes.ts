/** Four bytes at a time, since not every runtime's `Buffer.compare` is native. */
export function areEqual(a: Uint8Array, b: Uint8Array): boolean {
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
