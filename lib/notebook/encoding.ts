import { Buffer } from "node:buffer";
import { UserError } from "../support/errors.ts";

/** A file's text, and what it takes to write the same bytes back. */
export interface Decoded {
  text: string;
  /** A label that `TextDecoder` knows. */
  encoding: string;
  hasByteOrderMark: boolean;
}

export function decode(bytes: Uint8Array): Decoded {
  const encoding = utf16Order(bytes) ?? declaredEncoding(bytes) ?? "utf-8";
  // Where the encoding is beyond doubt, half a character at the end means only that the file was cut off.
  const stream = encoding.startsWith("utf-16") || (bytes[0] === 0xef && bytes[1] === 0xbb);
  try {
    const text = new TextDecoder(encoding, { fatal: true, ignoreBOM: true }).decode(bytes, { stream });
    const hasByteOrderMark = text.startsWith("\ufeff");
    return { text: hasByteOrderMark ? text.slice(1) : text, encoding, hasByteOrderMark };
  } catch {
    // What older Windows editors save. Every byte has a meaning there, so the file survives an edit.
    const text = new TextDecoder("windows-1252").decode(bytes);
    return { text, encoding: "windows-1252", hasByteOrderMark: false };
  }
}

export function encode({ text, encoding, hasByteOrderMark }: Decoded): Uint8Array {
  const whole = hasByteOrderMark ? `\ufeff${text}` : text;
  if (encoding === "utf-8") return new TextEncoder().encode(whole);
  if (encoding === "utf-16le") return Buffer.from(whole, "utf16le");
  if (encoding === "utf-16be") return Buffer.from(whole, "utf16le").swap16();
  const decoder = new TextDecoder(encoding);
  const byteOf = new Map(
    Array.from({ length: 256 }, (_, byte) => [decoder.decode(Uint8Array.of(byte)), byte]),
  );
  return Uint8Array.from(whole, (character) => {
    const byte = byteOf.get(character);
    if (byte !== undefined) return byte;
    throw new UserError(
      `The file is saved as ${encoding}, in which nbproof cannot write "${character}".`,
      "Save the file as UTF-8 and try again.",
    );
  });
}

/** By the byte-order mark or, without one, by the zero half of a first ASCII character. */
function utf16Order([first, second]: Uint8Array): string | undefined {
  if ((first === 0xff && second === 0xfe) || (first > 0 && second === 0)) return "utf-16le";
  if ((first === 0xfe && second === 0xff) || (first === 0 && second > 0)) return "utf-16be";
}

/** A Python file's `# coding: latin-1`, which counts on its first two lines. */
function declaredEncoding(bytes: Uint8Array): string | undefined {
  const head = String.fromCharCode(...bytes.subarray(0, 300));
  const name = /^(?:#.*\r?\n)?#.*?coding[:=][ \t]*([-\w.]+)/.exec(head)?.[1];
  try {
    return name && new TextDecoder(name.replace(/^latin[-_]/i, "latin")).encoding;
  } catch {
    return undefined;
  }
}
