import { createHash } from "node:crypto";
import { statOf } from "./paths.ts";

export function sha256(data: Uint8Array | string): string {
  return createHash("sha256").update(data).digest("hex");
}

/** A smaller file is hashed about as quickly as it is looked up. */
const SMALLEST_REMEMBERED = 1 << 20;
/** Deno gives `ctime` in seconds, so a file that changed this lately could change again and look the same. */
const SETTLED_MS = 1100;

/** By `fingerprintOf`. A process that serves many commands clears it between them. */
export const knownHashes = new Map<string, string>();

/** What changes whenever a large file does. Undefined for a small one, and for one that has only just changed. */
export function fingerprintOf(path: string): string | undefined {
  const { isFile, size = 0, dev, ino, mtime, ctime }: Partial<Deno.FileInfo> = statOf(path) ?? {};
  const times = [mtime, ctime].map((time) => time?.getTime() ?? 0);
  const isSettled = Date.now() - Math.max(...times) > SETTLED_MS;
  if (!isFile || size < SMALLEST_REMEMBERED || !isSettled) return undefined;
  return [ino ? `${dev} ${ino}` : path, size, ...times].join();
}

/** A large file is read once, for as long as nothing touches it. */
export function sha256OfFile(path: string): string {
  const fingerprint = fingerprintOf(path);
  if (!fingerprint) return readAndHash(path);
  const hash = knownHashes.get(fingerprint) ?? readAndHash(path);
  knownHashes.set(fingerprint, hash);
  return hash;
}

/** In pieces, so that a file of any size costs little memory. */
function readAndHash(path: string): string {
  const hash = createHash("sha256");
  const file = Deno.openSync(path);
  try {
    const piece = new Uint8Array(Math.min(file.statSync().size + 1, 1 << 22));
    for (let size = file.readSync(piece); size !== null; size = file.readSync(piece)) {
      hash.update(piece.subarray(0, size));
    }
  } finally {
    file.close();
  }
  return hash.digest("hex");
}

export function haveSameContent(one: string, other: string): boolean {
  const [first, second] = [one, other].map(statOf);
  return !!first?.isFile && first.size === second?.size && sha256IfFile(one) === sha256IfFile(other);
}

export function sha256IfFile(path: string): string | null {
  return statOf(path)?.isFile ? sha256OfFile(path) : null;
}
