import { isDeepStrictEqual } from "node:util";
import { parse, stringify, TomlError } from "smol-toml";
import { fieldsOf } from "../../support/json_values.ts";
import { entryIn, type Server, SERVER_NAME, updatesFor } from "./server_entry.ts";

const SERVERS = "mcp_servers";
const HEADER = new RegExp(
  `^[ \\t]*\\[\\s*["']?${SERVERS}["']?\\s*\\.\\s*["']?${SERVER_NAME}["']?\\s*\\]`,
  "m",
);
/** Codex gives a tool 60 s by default, and `pipeline` runs a notebook three times. */
const TOOL_SECONDS = 1800;

/** The text of Codex's config with our server in it. Other tables and comments stay. */
export function withTomlServer(text: string, server: Server): string {
  const config = read(text);
  if (config instanceof TomlError) throw new Error(`it does not parse as TOML (line ${config.line})`);
  const entry = entryIn(config, SERVERS);
  const values = entry === undefined
    ? { ...server, tool_timeout_sec: TOOL_SECONDS }
    : updatesFor(entry, server);
  const edited = entry === undefined
    ? withTable(text, values)
    : Object.entries(values).reduce(withValue, text);
  // The edit is made on text, so it counts only if it reads back as exactly what was meant.
  const servers = { ...fieldsOf(config[SERVERS]), [SERVER_NAME]: { ...fieldsOf(entry), ...values } };
  if (!isDeepStrictEqual(structuredClone(read(edited)), structuredClone({ ...config, [SERVERS]: servers }))) {
    throw new Error(`its ${SERVERS} are not written as [${SERVERS}.<name>] tables`);
  }
  return edited;
}

function read(text: string) {
  try {
    return parse(text, { integersAsBigInt: "asNeeded" });
  } catch (error) {
    if (error instanceof TomlError) return error;
    throw error;
  }
}

function withTable(text: string, values: object): string {
  const gap = !text ? "" : text.endsWith("\n") ? "\n" : "\n\n";
  const table = `${gap}[${SERVERS}.${SERVER_NAME}]\n${stringify(values).trimEnd()}\n`;
  return text + table.replaceAll("\n", text.includes("\r\n") ? "\r\n" : "\n");
}

function withValue(text: string, [key, value]: [string, unknown]): string {
  const assignment = new RegExp(`^[ \\t]*["']?${key}["']?[ \\t]*=[ \\t]*`, "gm");
  assignment.lastIndex = HEADER.exec(text)?.index ?? text.length;
  if (!assignment.exec(text)) return text;
  const start = assignment.lastIndex;
  // A value may span lines: it ends at the first closing sign up to which it parses.
  for (const sign of text.slice(start).matchAll(/["'\]](?!["'])/g)) {
    const end = start + sign.index + 1;
    if (read(`x = ${text.slice(start, end)}`) instanceof TomlError) continue;
    return text.slice(0, start) + stringify({ x: value }).slice("x = ".length).trimEnd() + text.slice(end);
  }
  return text;
}
