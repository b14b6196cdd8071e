// Jupyter's messaging protocol 5.3, as frames: routing, a delimiter, a signature, then four parts of JSON.
import { createHmac, timingSafeEqual } from "node:crypto";
import { type Fields, fieldsOf } from "../../support/json_values.ts";
import type { KernelMessage } from "./kernel.ts";

const DELIMITER = "<IDS|MSG>";

export class JupyterWire {
  readonly #session = crypto.randomUUID();

  /** With an empty key, messages are not signed. */
  constructor(readonly key: string) {}

  pack(type: string, content: Fields): { id: string; frames: string[] } {
    const id = crypto.randomUUID();
    const header = {
      msg_id: id,
      msg_type: type,
      session: this.#session,
      username: "nbproof",
      date: new Date().toISOString(),
      version: "5.3",
    };
    const parts = [header, {}, {}, content].map((part) => JSON.stringify(part));
    return { id, frames: [DELIMITER, this.#sign(parts), ...parts] };
  }

  /** Nothing for a message that is malformed, that was not signed with our key, or that answers another client. */
  unpack(frames: Uint8Array[]): KernelMessage & { parentId?: unknown } | undefined {
    const decoder = new TextDecoder();
    const start = frames.findIndex((frame) => decoder.decode(frame) === DELIMITER);
    const [signature, ...parts] = frames.slice(start + 1, start + 6);
    if (start === -1 || parts.length < 4) return undefined;
    const expected = new TextEncoder().encode(this.#sign(parts));
    if (signature.length !== expected.length || !timingSafeEqual(signature, expected)) return undefined;
    try {
      const [header, parent, , content] = parts.map((part) => fieldsOf(JSON.parse(decoder.decode(part))));
      if (parent.session && parent.session !== this.#session) return undefined;
      return { type: String(header.msg_type), content, parentId: parent.msg_id };
    } catch {
      return undefined;
    }
  }

  #sign(parts: (string | Uint8Array)[]): string {
    if (!this.key) return "";
    return parts.reduce((hmac, part) => hmac.update(part), createHmac("sha256", this.key)).digest("hex");
  }
}
