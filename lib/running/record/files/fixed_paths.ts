import { isAbsolute } from "node:path";
import { stringLiterals } from "../../../source/program/string_literals.ts";
import { isInside, realPath } from "../../../support/paths.ts";
import { pathOf } from "../names.ts";

/**
 * Whether code spells out the absolute path of a file, or of a folder above it. Such a file stays where it is when
 * the project is moved or copied, which no single run can show.
 */
export function isFixedBy(sources: string[]): (path: string) => boolean {
  // SQL and shell commands name their files inside a longer literal.
  const starts = sources.flatMap(stringLiterals)
    .flatMap((text) => [text, ...text.match(/(?<![\w./:~-])~?\/[\w./-]+/g) ?? []])
    .filter((text) => /^.{2,400}$/.test(text) && !text.includes("\0"))
    .filter((text) => isAbsolute(text) || text.startsWith("~/"))
    .map((text) => realPath(pathOf(text, "/")))
    .filter((path) => path !== realPath("/"));
  return (path) => starts.some((start) => isInside(start, path));
}
