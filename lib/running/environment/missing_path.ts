import type { Raised } from "./errors.ts";
import { withSlashes } from "../../source/program/mends/paths.ts";

export interface MissingPath {
  /** As the code gave it, with forward slashes. */
  path: string;
  /** `folder` is one that an output should go to. With `unknown`, the error does not say whether it was to be read. */
  use: "read" | "folder" | "unknown";
}

/** As Python and the libraries that open files in their own way word it. */
const MESSAGES = [
  /(?:No such file or directory|No such file|cannot find the (?:path|file) specified|Permission denied): b?(["'])(?<path>.*?)\1/,
  /\bname = '(?<path>.*?)', errno = 2\b/,
  /Failed to open local file '(?<path>.*?)'/,
  /No such file or directory \(os error 2\): (?<path>.*)/,
  /\bFile b?(["']?)(?<path>.*?)\1 does not exist/,
  /^(?<path>.*): No such file or directory/,
  /^(?!.*style)(?<path>.*) not found\.$/,
];
const READERS =
  /\bin (read_\w+|load\w*|genfromtxt|imread|open_\w*dataset)\b|^-+> ?\d+ .*\b(listdir|chdir|scandir)\(/m;

/** The path that an error says is not there. */
export function missingPath({ ename, evalue, traceback = [] }: Raised): MissingPath | undefined {
  const folder = /non-existent directory: '(.*)'/.exec(evalue)?.[1];
  if (folder) return { path: withSlashes(folder), use: "folder" };
  const isBare = ename === "FileNotFoundError" && !/^\[|: /.test(evalue);
  const path = MESSAGES.map((message) => message.exec(evalue)?.groups?.path).find(Boolean) ??
    (isBare ? evalue : undefined);
  return path
    ? { path: withSlashes(path), use: READERS.test(traceback.join("\n")) ? "read" : "unknown" }
    : undefined;
}
