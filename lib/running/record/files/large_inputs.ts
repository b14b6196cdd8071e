import { fingerprintOf, knownHashes } from "../../../support/hash.ts";
import { statOf } from "../../../support/paths.ts";
import { environmentOf, type Interpreter } from "../../environment/interpreter.ts";

/** Below this, to start a Python costs more than it saves. */
const LEAST_BYTES = 64 << 20;
const HASH_FILES = `
import hashlib, json, sys
from concurrent.futures import ThreadPoolExecutor
def digest(path):
    hashed, piece = hashlib.sha256(), memoryview(bytearray(1 << 20))
    with open(path, "rb", buffering=0) as file:
        for size in iter(lambda: file.readinto(piece), 0):
            hashed.update(piece[:size])
    return hashed.hexdigest()
print(*ThreadPoolExecutor(4).map(digest, json.loads(sys.stdin.buffer.read())))`;

/**
 * Makes the hashes of much data known. Python hashes several files at once, and each with the processor's own
 * instructions, which not every Deno uses. If it fails, they are hashed when they are needed.
 */
export async function hashAhead(
  paths: string[],
  interpreter: Interpreter,
  signal?: AbortSignal,
): Promise<void> {
  const files = paths.flatMap((path) => {
    const fingerprint = fingerprintOf(path);
    return fingerprint && !knownHashes.has(fingerprint) ? { path, fingerprint } : [];
  });
  if (files.reduce((sum, { path }) => sum + (statOf(path)?.size ?? 0), 0) < LEAST_BYTES) return;
  const options = {
    env: environmentOf(interpreter),
    signal,
    stdin: "piped",
    stdout: "piped",
    stderr: "null",
  } as const;
  const python = new Deno.Command(interpreter.path, { args: ["-I", "-c", HASH_FILES], ...options }).spawn();
  const request = new Blob([JSON.stringify(files.map(({ path }) => path))]).stream().pipeTo(python.stdin);
  const [{ success, stdout }] = await Promise.all([python.output(), request.catch(() => {})]);
  signal?.throwIfAborted();
  const hashes = new TextDecoder().decode(stdout).trim().split(" ");
  if (!success || hashes.length !== files.length) return;
  files.forEach(({ path, fingerprint }, at) => {
    if (fingerprintOf(path) === fingerprint) knownHashes.set(fingerprint, hashes[at]);
  });
}
