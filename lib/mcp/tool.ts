import * as z from "zod";
import type { Context } from "../lock/options/context.ts";
import type { ArgumentsOf, Shape } from "./arguments.ts";
import type { Workspace } from "./workspace.ts";

/** MCP's annotations, for each thing that a tool may do. A hint that has its default value is left out. */
export const EFFECTS = {
  reads: { readOnlyHint: true, openWorldHint: false },
  adds: { destructiveHint: false, openWorldHint: false },
  changes: { openWorldHint: false },
  runs: {},
} as const;

export interface Image {
  mimeType: string;
  /** Base64. */
  data: string;
}

export interface Reply {
  /** Joined by line breaks. When the reply is too long, each long part keeps its start and its end. */
  parts: string[];
  images?: Image[];
  isError?: boolean;
  /** The words before `offset=…` that name the call for the rest of a cut reply, where that is another call. */
  restFrom?: string;
}

export interface ToolContext extends Context {
  workspace: Workspace;
}

export interface Tool<Table extends Shape = Shape> {
  name: string;
  description: string;
  annotations: (typeof EFFECTS)[keyof typeof EFFECTS];
  parameters: Table;
  /** Arguments that are taken, but left out of the tool list. */
  unlisted?: Shape;
  /** An older name, which answers always and is listed only with `--tools all`. */
  isOlder?: boolean;
  /** Throws a UserError for a failure. Whatever it does before its first `await` is done in the order of the calls. */
  run(args: ArgumentsOf<Table>, call: ToolContext): string | Reply | Promise<string | Reply>;
}

export function tool<Table extends Shape>(definition: Tool<Table>): Tool {
  return definition as Tool;
}

export const NOTEBOOK = { notebook_path: z.string() };

/** For a tool whose reply may be long. The server does the paging. */
export const PAGED = { offset: z.int().min(0).optional() };
