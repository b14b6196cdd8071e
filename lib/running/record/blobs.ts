import { Buffer } from "node:buffer";
import { join } from "node:path";
import { EXIT, UserError } from "../../support/errors.ts";
import { sha256 } from "../../support/hash.ts";
import { exists, typedPath } from "../../support/paths.ts";
import type { Blob, Data, Node } from "./node.ts";

const INLINE_BYTES = 512;

/** A blob that git ignores, or a digest, has only its hash here. */
export class AbsentBlob extends Error {}

export function damaged(path: string, how: string): UserError {
  return new UserError(
    `The reference is damaged: ${typedPath(path)} ${how}.`,
    "Restore it from version control, or capture the notebook again.",
    EXIT.noReference,
  );
}

/** Folders of files that are named by their hash. New blobs go to the first. */
export class Blobs {
  constructor(readonly folders: string[]) {}

  pathOf(blob: Blob): string | undefined {
    return this.folders.map((folder) => join(folder, blob.sha256)).find(exists);
  }

  read(data: Data): Uint8Array {
    if ("bytes" in data) return data.bytes;
    if ("text" in data) return new TextEncoder().encode(data.text);
    if ("base64" in data) return new Uint8Array(Buffer.from(data.base64, "base64"));
    const path = this.pathOf(data);
    if (!path) throw new AbsentBlob();
    const bytes = Deno.readFileSync(path);
    if (sha256(bytes) !== data.sha256) throw damaged(path, "does not match its hash");
    return bytes;
  }

  text(data: Data): string {
    return "text" in data ? data.text : new TextDecoder().decode(this.read(data));
  }

  json<Value = Node>(data: Data): Value {
    return JSON.parse(this.text(data));
  }

  put(bytes: Uint8Array): Blob {
    const blob = { sha256: sha256(bytes), size: bytes.length };
    if (this.pathOf(blob)) return blob;
    Deno.mkdirSync(this.folders[0], { recursive: true });
    Deno.writeFileSync(join(this.folders[0], blob.sha256), bytes);
    return blob;
  }

  putJson(value: unknown): Data {
    const text = JSON.stringify(value);
    return text.length > INLINE_BYTES ? this.put(new TextEncoder().encode(text)) : { text };
  }

  /** The blobs that a tree of nodes is stored in and points to. */
  usedBy(tree: Data): Blob[] {
    const pointers = this.text(tree).matchAll(/\{"sha256":"([0-9a-f]{64})","size":(\d+)\}/g);
    const sizes = new Map([...pointers].map(([, hash, size]) => [hash, Number(size)]));
    return [..."sha256" in tree ? [tree] : [], ...[...sizes].map(([sha256, size]) => ({ sha256, size }))];
  }
}

/** Equal for equal bytes. */
export function keyOf(data: Data): string {
  if ("sha256" in data) return data.sha256;
  return "text" in data ? data.text : "base64" in data ? data.base64 : sha256(data.bytes);
}
