import type { ServerContext } from "@modelcontextprotocol/server";
import type { Progress } from "../lock/options/context.ts";

/** Clients give up on a call that is silent for a minute, and one cell may take longer. */
const HEARTBEAT_MS = 10_000;

/** Passes a command's progress on to a client that asked for it, until `end`. */
export function progressFor(
  { mcpReq }: ServerContext,
): { onProgress?(progress: Progress): void; end(): void } {
  const progressToken = mcpReq._meta?.progressToken;
  if (progressToken === undefined) return { end() {} };
  let timer: ReturnType<typeof setTimeout> | undefined;
  // MCP wants a number that only rises, and a command may go through the cells several times.
  let progress = 0;
  const onProgress = ({ activity, cell }: Progress) => {
    const message = cell ? `${activity}: ${cell.number} of ${cell.of} cells` : activity;
    const params = { progressToken, progress: ++progress, message };
    mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
    clearTimeout(timer);
    timer = setTimeout(() => onProgress({ activity, cell }), HEARTBEAT_MS);
  };
  return { onProgress, end: () => clearTimeout(timer) };
}
