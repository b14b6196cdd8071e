import { byteSize, count, withoutColour } from "../../support/text.ts";
import { withoutBase64 } from "./base64.ts";
import type { CellOutput } from "./notebook.ts";

/** The first of these that an output has is what it says. */
const READABLE = ["text/markdown", "text/latex", "application/json", "text/plain", "text/html"];
const LIBRARY_FRAME =
  /^(?: *File .*|\S*)(?:(?:site|dist)-packages|[/\\]lib[/\\]python\d|\.px[id]\b|\.pyx\b|<frozen )/;

/** An output as plain text, in which a picture is only named. */
export function outputText(output: CellOutput): string {
  if (output.output_type === "stream") return withoutBase64(withoutColour(output.text));
  if (output.output_type === "error") {
    const traceback = withoutLibraryFrames(output.traceback.map(withoutColour)).join("\n").replace(
      /^-{20,}\n/,
      "",
    );
    const summary = traceback.includes(output.ename) ? "" : `${output.ename}: ${output.evalue}`;
    return withoutBase64(`${[traceback.trimEnd(), summary].filter(Boolean).join("\n")}\n`);
  }
  const { data } = output;
  // IPython's stand-in for an object that has a richer form says nothing.
  const isStandIn = /^<[\w.]+ (object|at 0x\w+)>$/.test(asText(data["text/plain"] ?? ""));
  const mime = "text/plain" in data && !isStandIn
    ? "text/plain"
    : READABLE.find((mime) => mime in data && (mime !== "text/plain" || !("text/html" in data)));
  const others = Object.keys(data).filter((other) => !other.startsWith("text/") && other !== mime);
  const parts = others.map((other) => `[${other}, ${byteSize(asText(data[other]).length)}]`);
  return `${
    [mime && withoutBase64(withoutColour(asText(data[mime]))), ...parts].filter(Boolean).join(" ")
  }\n`;
}

/** IPython gives an item for each frame, and Python an item for each line, with the code indented. */
function withoutLibraryFrames(traceback: string[]): string[] {
  const kept: string[] = [];
  let frames = 0;
  for (const item of traceback) {
    if (LIBRARY_FRAME.test(item)) {
      kept.splice(kept.length - Math.min(frames, 1), 1, `[${count(++frames, "library frame")}]`);
    } else if (!frames || !item.startsWith("    ")) {
      kept.push(item);
      frames = 0;
    }
  }
  return kept;
}

export function outputsText(outputs: CellOutput[]): string {
  return outputs.map((output) => {
    const isStderr = output.output_type === "stream" && output.name === "stderr";
    return (isStderr ? "[stderr] " : "") + outputText(output).replace(/\r?\n$/, "");
  }).join("\n");
}

/** About the characters that an output takes in the file. */
export function outputSize(output: CellOutput): number {
  if (output.output_type === "stream") return output.text.length;
  const parts = output.output_type === "error" ? output.traceback : Object.values(output.data);
  return parts.reduce((sum: number, part) => sum + asText(part).length, 0);
}

function asText(value: unknown): string {
  return typeof value === "string" ? value : JSON.stringify(value);
}
