import { basename, extname, resolve } from "node:path";
import { UserError } from "../../support/errors.ts";
import { sha256 } from "../../support/hash.ts";
import { statOf, typedPath } from "../../support/paths.ts";
import { byteSize } from "../../support/text.ts";
import { decode, type Decoded, isLossless } from "../../support/encoding.ts";
import { parseIpynb } from "./ipynb.ts";
import { parseMarkdown } from "./markdown.ts";
import type { Contents, Notebook } from "./notebook.ts";
import { parsePercent } from "./percent.ts";
import { LIMITS, refuseLookalikes, SAVE_AS_UTF8, unreadable } from "./unreadable.ts";

/** Reads an `.ipynb`, `.py` or Markdown file however it was saved, or throws a UserError that names the cause. */
export function readNotebook(path: string): Notebook {
  const bytes = readBytes(path);
  return { ...identityOf(path), sha256: sha256(bytes), ...parseBytes(path, bytes).contents };
}

/** Refuses a file whose bytes an edit could not keep. */
export function parseBytes(path: string, bytes: Uint8Array): { file: Decoded; contents: Contents } {
  const file = decode(bytes);
  const contents = parseNotebook(path, file.text);
  if (isLossless(file, bytes)) return { file, contents };
  const line = file.text.slice(0, file.text.indexOf("\ufffd")).split("\n").length;
  throw unreadable(typedPath(resolve(path)), `is not UTF-8 text at line ${line}`, SAVE_AS_UTF8);
}

export function identityOf(path: string): Pick<Notebook, "path" | "name"> {
  return { path: resolve(path), name: basename(path, extname(path)) };
}

export function isPythonFile(path: string): boolean {
  return extname(path).toLowerCase() === ".py";
}

export function isMarkdownFile(path: string): boolean {
  return /\.(md|markdown|myst|qmd)$/i.test(path);
}

export function parseNotebook(path: string, text: string): Contents {
  const shown = typedPath(resolve(path));
  refuseLookalikes(shown, text);
  if (isMarkdownFile(path)) return parseMarkdown(shown, text);
  return isPythonFile(path) ? parsePercent(shown, text) : parseIpynb(shown, text);
}

export function readBytes(path: string): Uint8Array {
  const stat = statOf(path);
  const refusal = (cause: string, nextStep: string) => unreadable(typedPath(resolve(path)), cause, nextStep);
  if (!stat) throw refusal("does not exist", "Check the path.");
  if (!stat.isFile) {
    throw refusal(
      stat.isDirectory ? "is a folder" : "is not a regular file",
      "Give an .ipynb, .py, .md or .qmd file.",
    );
  }
  // The longest string that V8 holds is 24 characters short of the limit.
  if (stat.size > LIMITS.bytes - 24) {
    throw refusal(
      `is ${byteSize(stat.size)}, past the limit of 512 MiB`,
      "Clear its outputs with `jupyter nbconvert --clear-output --inplace`.",
    );
  }
  return Deno.readFileSync(path);
}

export function readPythonNotebook(path: string): Notebook {
  const notebook = readNotebook(path);
  if (notebook.language === "python") return notebook;
  throw new UserError(
    `${typedPath(notebook.path)} is written in ${
      notebook.language === "r" ? "R" : notebook.language
    }, and this command takes only Python.`,
    "`nbproof mcp` can read, edit and run it.",
  );
}
