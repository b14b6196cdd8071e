import { Buffer } from "node:buffer";
import { dirname } from "node:path";
import { homeDir, isInside, realPath, upwards } from "../../support/paths.ts";
import { escapeRegExp } from "../../support/text.ts";
import { Needles } from "./needles.ts";

const PASSWORD_IN_URL = /(?<=:\/\/)([^/\s:@]*:)(?!<secret)[^/\s@]+(?=@)/g;
const LARGEST_UNPACKED = 256 << 20;

/** Keeps secrets and this machine's folders out of text. The worker does the same for values, and finds the secrets. */
export class Scrubber {
  /** What stands for each folder. */
  readonly places: Record<string, string>;
  readonly #place: RegExp;
  readonly #placeholders = new Map<string, string>();
  readonly #secrets = new Needles();
  /** The same in UTF-8 and UTF-16, with one letter for each byte. */
  readonly #encodedSecrets = new Needles();

  /** The folders from `cwd` up to `root` move with the project. */
  constructor(cwd: string, root = cwd) {
    const home = homeDir();
    const above = [...upwards(cwd)].filter((folder) =>
      isInside(root, folder) && (folder === cwd || folder !== home)
    );
    const places = [
      ...home ? [[home, "~"], [realPath(home), "~"]] : [],
      ...above.map((folder, levels) => [folder, `<project>${"/..".repeat(levels)}`]),
    ];
    this.places = Object.fromEntries(places.filter(([path]) => dirname(path) !== path));
    const paths = Object.keys(this.places).sort((a, b) => b.length - a.length).map(escapeRegExp);
    this.#place = new RegExp(`(?<![\\w.-])(?:${paths.join("|") || "(?!)"})(?![\\w-]|\\.\\w)`, "g");
  }

  add(secret: string, placeholder = "<secret>"): void {
    this.#placeholders.set(secret, placeholder);
    this.#secrets.add(secret);
    this.#encodedSecrets.add(Buffer.from(secret).toString("latin1"));
    // Without its last byte, it is found in either byte order.
    this.#encodedSecrets.add(Buffer.from(secret, "utf16le").toString("latin1").slice(0, -1));
  }

  clean(text: string): string {
    return this.hideSecrets(text).replace(this.#place, (found) => this.places[found]);
  }

  /** For what is shown and never compared, where a path should stay one that the user can follow. */
  hideSecrets(text: string): string {
    let [hidden, end] = ["", 0];
    for (const [at, secret] of this.#secrets.findIn(text)) {
      hidden += text.slice(end, at) + this.#placeholders.get(secret);
      end = at + secret.length;
    }
    hidden += text.slice(end);
    return hidden.includes("://") ? hidden.replace(PASSWORD_IN_URL, "$1<secret>") : hidden;
  }

  /** Changes only what is UTF-8 text. */
  cleanBytes(bytes: Uint8Array): Uint8Array {
    const holds = (text: string) => bufferOf(bytes).includes(text);
    if (holds("\0") || !([...Object.keys(this.places), "://"].some(holds) || this.#holdsSecret(bytes))) {
      return bytes;
    }
    try {
      return new TextEncoder().encode(
        this.clean(new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(bytes)),
      );
    } catch {
      return bytes;
    }
  }

  /** Looks inside gzip, zip and joblib's zlib too. */
  async findsSecretIn(bytes: Uint8Array): Promise<boolean> {
    if (!this.#placeholders.size) return false;
    const parts = [bytes];
    try {
      if (bytes[0] === 0x1f && bytes[1] === 0x8b) {
        parts.push((await import("node:zlib")).gunzipSync(bytes, { maxOutputLength: LARGEST_UNPACKED }));
      } else if (bytes[0] === 0x78) {
        parts.push((await import("node:zlib")).inflateSync(bytes, { maxOutputLength: LARGEST_UNPACKED }));
      } else if (bytes[0] === 0x50 && bytes[1] === 0x4b) {
        let size = 0;
        const filter = ({ originalSize }: { originalSize: number }) =>
          (size += originalSize) <= LARGEST_UNPACKED;
        parts.push(...Object.values((await import("fflate")).unzipSync(bytes, { filter })));
      }
    } catch {
      // It only looked like an archive.
    }
    return parts.some((part) => this.#holdsSecret(part));
  }

  #holdsSecret(bytes: Uint8Array): boolean {
    return this.#placeholders.size > 0 &&
      !this.#encodedSecrets.findIn(bufferOf(bytes).toString("latin1")).next().done;
  }
}

function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}
