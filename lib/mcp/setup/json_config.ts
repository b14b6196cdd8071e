import { findNodeAtLocation, parse, type ParseError, parseTree, printParseErrorCode } from "jsonc-parser";
import { entryIn, type Server, SERVER_NAME, updatesFor } from "./server_entry.ts";

const SERVERS = "mcpServers";
const LENIENT = { allowTrailingComma: true, allowEmptyContent: true };

export function jsonEntryIn(text: string): unknown {
  const errors: ParseError[] = [];
  const config = parse(text, errors, LENIENT);
  if (errors.length) {
    const line = text.slice(0, errors[0].offset).split("\n").length;
    throw new Error(`it does not parse as JSON (${printParseErrorCode(errors[0].error)} on line ${line})`);
  }
  return entryIn(config === undefined ? {} : config, SERVERS);
}

/** The text of Claude Code's or Cursor's config with our server in it. Other entries and comments stay. */
export function withJsonServer(text: string, server: Server): string {
  const entry = jsonEntryIn(text);
  const path = [SERVERS, SERVER_NAME];
  const edited = entry === undefined
    ? withValue(parseTree(text, [], LENIENT) ? text : `${text}${text && "\n"}{}\n`, path, {
      type: "stdio",
      ...server,
    })
    : Object.entries(updatesFor(entry, server)).reduce(
      (so, [key, value]) => withValue(so, [...path, key], value),
      text,
    );
  // With a key given twice, the edit goes to the first and a reader takes the last.
  const written = jsonEntryIn(edited);
  if (!written || Object.keys(updatesFor(written, server)).length) throw new Error("it gives a key twice");
  return edited;
}

/** jsonc-parser's own `modify` would reformat the neighbouring entry, so this splices. */
function withValue(text: string, path: string[], value: unknown): string {
  const root = parseTree(text, [], LENIENT);
  if (!root) throw new Error("it holds no JSON");
  const splice = (at: number, length: number, piece: string) =>
    text.slice(0, at) + piece + text.slice(at + length);
  const old = findNodeAtLocation(root, path);
  if (old) return splice(old.offset, old.length, JSON.stringify(value));
  const [above, key] = [path.slice(0, -1), path[path.length - 1]];
  const parent = findNodeAtLocation(root, above);
  if (!parent) return withValue(text, above, { [key]: value });
  const indent = /^[ \t]+(?=")/m.exec(text)?.[0] ?? "  ";
  // One member on lines of its own, then the line of a closing brace.
  const lines = JSON.stringify({ [key]: value }, null, indent).slice(1, -1)
    .replaceAll("\n", (text.includes("\r\n") ? "\r\n" : "\n") + indent.repeat(above.length));
  const isEmpty = !parent.children?.length;
  return splice(parent.offset + 1, 0, isEmpty ? lines : `${lines.trimEnd()},`);
}
