import process from "node:process";
import { Server } from "@modelcontextprotocol/server";
import { serveStdio, StdioServerTransport } from "@modelcontextprotocol/server/stdio";
import { messageOf } from "../support/errors.ts";
import { VERSION } from "../support/version.ts";
import { callTool } from "./call_tool.ts";
import { groupsOf } from "./groups.ts";
import { schemaOf } from "./parameters.ts";
import { progressFor } from "./progress.ts";
import { instructions, REGISTRY } from "./registry.ts";
import { Workspace } from "./workspace.ts";

export interface ServerOptions {
  /** Names of groups, or `all`, which lists the older names too. */
  tools?: string[];
  root?: string;
}

/** The SDK hangs up on a longer message, and its own bound of 10 MiB is less than some cells hold. */
const LONGEST_MESSAGE = 2 ** 28;

/** Serves on stdio until the client hangs up or `signal` aborts, then ends all that it started. */
export async function serve({ tools, root }: ServerOptions, signal?: AbortSignal): Promise<void> {
  const groups = groupsOf(tools);
  const workspace = new Workspace(root);
  const listed = groups.flatMap((group) => REGISTRY[group].tools).filter((tool) =>
    !tool.isOlder || tools?.includes("all")
  );
  const calls = new Set<Promise<unknown>>();
  const makeServer = () => {
    const server = new Server(
      { name: "nbproof", version: VERSION },
      { capabilities: { tools: {} }, instructions: instructions(groups) },
    );
    server.setRequestHandler("tools/list", () => ({
      tools: listed.map(({ name, description, parameters, annotations }) => (
        { name, description, inputSchema: schemaOf(parameters), annotations }
      )),
    }));
    server.setRequestHandler("tools/call", ({ params }, request) => {
      const { onProgress, end } = progressFor(request);
      const call = callTool(groups, params.name, params.arguments ?? {}, {
        workspace,
        onProgress,
        signal: request.mcpReq.signal,
      });
      calls.add(call);
      return call.finally(() => {
        end();
        calls.delete(call);
      });
    });
    return server;
  };
  // A slip in one job must not take every notebook's kernel with it.
  globalThis.addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error(`nbproof hit a bug of its own: ${messageOf(event.reason)}`);
  });
  const transport = new StdioServerTransport(process.stdin, process.stdout, {
    maxBufferSize: LONGEST_MESSAGE,
  });
  const connection = serveStdio(makeServer, { transport });
  await new Promise<unknown>((resolve) => {
    const closeServer = transport.onclose;
    transport.onclose = () => resolve(closeServer?.());
    signal?.addEventListener("abort", resolve);
    if (signal?.aborted) resolve(undefined);
  });
  // Closing aborts the calls in progress, and those that prove put the user's files back before they end.
  await connection.close();
  await Promise.all([workspace.close(), ...calls]);
}
