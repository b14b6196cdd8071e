// Encoded data is noise to a reader, so a short placeholder stands in for it.
import { UserError } from "../../support/errors.ts";
import { sha256 } from "../../support/hash.ts";
import { byteSize } from "../../support/text.ts";

/** In a data URL, on one long line, or wrapped as mail wraps it. */
const RUN = new RegExp(
  [
    /(?<=;base64,)[A-Za-z0-9+/]+/,
    /(?<![A-Za-z0-9+/])(?=[A-Za-z0-9+/]{400})[A-Za-z0-9+/]+/,
    /(?<![A-Za-z0-9+/])(?:[A-Za-z0-9+/]{60,80}(?:\r?\n|\\n)){5,2000}[A-Za-z0-9+/]*/,
  ].map(({ source }) => `${source}={0,2}`).join("|"),
  "g",
);
const PLACEHOLDER = /<base64 [\d.]+ [kMG]?B [0-9a-f]{8}>/g;

/** What the placeholders that were shown in sources stand for. */
const hidden = new Map<string, string>();

export function withoutBase64(text: string): string {
  return text.replace(RUN, placeholderOf);
}

/** A source without its base64, which `typedSource` puts back: a cell can be read, changed and written anywhere. */
export function shownSource(source: string): string {
  return source.replace(RUN, (run, at) => {
    const placeholder = placeholderOf(run, at, source);
    if (placeholder !== run) hidden.set(placeholder, run);
    return placeholder;
  });
}

/** The source that was meant by `typed`, which may replace `old`. */
export function typedSource(typed: string, old = ""): string {
  if (typed.includes("<base64 ")) shownSource(old);
  return typed.replace(/\r\n?/g, "\n").replace(PLACEHOLDER, (placeholder) => {
    const run = old.includes(placeholder) ? placeholder : hidden.get(placeholder);
    if (run) return run;
    throw new UserError(
      `${placeholder} stands for data that this server has not seen, so nothing was written.`,
      "Read the cell that holds the data with nb_read_cell, then repeat the edit.",
    );
  });
}

function placeholderOf(run: string, at: number, text: string): string {
  const looksEncoded = text.endsWith(";base64,", at) ||
    [/[a-z]/, /[A-Z]/, /\d/].every((kind) => kind.test(run));
  return run.length >= 40 && looksEncoded
    ? `<base64 ${byteSize(run.length)} ${sha256(run).slice(0, 8)}>`
    : run;
}
