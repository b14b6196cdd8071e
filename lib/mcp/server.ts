import { within } from "../support/timers.ts";
import { messageOf } from "../support/errors.ts";
import { callTool } from "./call_tool.ts";
import { greet } from "./greet.ts";
import { groupsOf } from "./groups.ts";
import { offerOf } from "./offer.ts";
import { Wire } from "./wire.ts";
import { Workspace } from "./workspace.ts";

export interface ServerOptions {
  /** Names of groups, or `all`, which lists the older names too. */
  tools?: string[];
  root?: string;
}

/** How long the calls that a client sent before it hung up get to answer, as in `echo … | nbproof mcp`. */
const LAST_CALLS_SECONDS = 0.5;

/** Serves on stdio until the client hangs up or `signal` aborts, then ends all that it started. */
export async function serve({ tools, root }: ServerOptions, signal?: AbortSignal): Promise<void> {
  const groups = groupsOf(tools);
  const offer = offerOf(groups, tools?.includes("all") ?? false);
  const workspace = new Workspace(root);
  // A slip in one job must not take every notebook's kernel with it.
  globalThis.addEventListener("unhandledrejection", (event) => {
    event.preventDefault();
    console.error(`nbproof hit a bug of its own: ${messageOf(event.reason)}`);
  });
  const wire = new Wire(signal);
  const opening = await greet(wire, offer);
  const { startSdkServer } = await import("./sdk_server.ts");
  const server = startSdkServer(
    wire,
    offer,
    (name, args, context) => callTool(groups, name, args, { ...context, workspace }),
  );
  opening.forEach(server.take);
  for (let message = await wire.receive(); message; message = await wire.receive()) server.take(message);
  await within(LAST_CALLS_SECONDS, server.idle());
  await Promise.all([server.close(), workspace.close()]);
}
