// Opened at start-up, so that a server goes on reading its own binary after that was replaced.
const binary = Deno.openSync(Deno.execPath());

/** Stands in for wasm/assets.ts in the offline binary, given where in it each asset lies. */
export const readerOf = (places) => (name) => {
  const [offset, size] = places[name];
  const bytes = new Uint8Array(size);
  binary.seekSync(offset, Deno.SeekMode.Start);
  for (let filled = 0; filled < size;) filled += binary.readSync(bytes.subarray(filled)) ?? size;
  return Promise.resolve(bytes);
};
