// Takes out what a notebook asks of Google Colab itself.
import { logicalLines } from "../syntax/logical_lines.ts";

/** The parts of `google.colab` that have a meaning elsewhere, or need none. */
const PARTS = ["drive", "files", "userdata", "output", "data_table"];
/** One that is indented is in a `try` or an `if`, so the notebook has its own way without Colab. */
const IMPORT =
  /^(?:from google\.colab import \(?([\w ,]+)\)?|import google\.colab|%load_ext google\.colab\S*) *(?=$|[#;\r])/gm;
const DOES_NOTHING_HERE =
  /^(drive)\.(?:mount|flush_and_unmount)\(|^(files)\.download\(|^(output)\.(?:clear|(?:en|dis)able_\w+|no_\w+)\(|^(data_table)\.(?:en|dis)able_\w+\(/;

function isMendable(names = ""): boolean {
  return names.split(",").every((name) => !name.trim() || PARTS.includes(name.trim()));
}

export function needsColab(source: string): boolean {
  return [...source.matchAll(IMPORT)].some(([, names]) => isMendable(names));
}

/** `code` is that of the whole notebook, whose imports say which names are Colab's. */
export function withoutColab(source: string, uploads: string[], code: string): string {
  const imported = [...code.matchAll(IMPORT)].filter(([, names]) => isMendable(names))
    .flatMap(([, names = ""]) => names.match(/\w+/g) ?? []);
  const files = uploads.map((name) => JSON.stringify(name)).map((name) =>
    `${name}: pathlib.Path(${name}).read_bytes()`
  );
  const importing = (names = "") => [
    ...uploads.length && /\bfiles\b/.test(names) ? ["import pathlib"] : [],
    .../\buserdata\b/.test(names) ? ["import os"] : [],
  ];
  const statement = (text: string, isTopLevel: boolean): string => {
    const [whole, names] = isTopLevel && new RegExp(IMPORT.source).exec(text) || [];
    if (whole && isMendable(names)) {
      const rest = text.slice(whole.length).replace(/^; */, "");
      return [...importing(names), rest && statement(rest, true)].filter(Boolean).join("; ");
    }
    const part = DOES_NOTHING_HERE.exec(text)?.slice(1).find(Boolean);
    if (part && imported.includes(part) && !text.includes(";")) return isTopLevel ? "" : "pass";
    return text
      .replace(
        /(?<![\w.])files\.upload\(\)/g,
        (call) => imported.includes("files") ? `{${files.join(", ")}}` : call,
      )
      .replace(
        /(?<![\w.])userdata\.get\(([^()]*)\)/g,
        (call, name) => imported.includes("userdata") ? `os.environ[${name}]` : call,
      );
  };
  return [...logicalLines(source)].reduceRight(
    (result, { start, codeEnd, indent }) =>
      result.slice(0, start) + statement(source.slice(start, codeEnd), !indent) + result.slice(codeEnd),
    source,
  );
}
