import { type CallToolResult, ProtocolError, ProtocolErrorCode } from "@modelcontextprotocol/server";
import type { Fields } from "../support/json_values.ts";
import { asUserError, UserError } from "../support/errors.ts";
import { knownHashes } from "../support/hash.ts";
import { shorten } from "../support/text.ts";
import { fitted, page } from "./paging.ts";
import { type Group, GROUPS } from "./groups.ts";
import { readArguments } from "./arguments.ts";
import { REGISTRY } from "./registry.ts";
import type { Reply, Tool, ToolContext } from "./tool.ts";
import { asText } from "../support/prose.ts";

/** Rejects only for an unknown tool, as MCP asks. Any other failure is a result that says what to do. */
export async function callTool(
  groups: Group[],
  name: string,
  given: Fields,
  call: ToolContext,
): Promise<CallToolResult> {
  const { tool, group } = toolNamed(name);
  try {
    if (!groups.includes(group)) {
      throw new UserError(
        `${name} is one of the ${group} tools, which are turned off.`,
        `Ask the user to add ${group} to this server's --tools.`,
      );
    }
    const args = readArguments(name, { ...tool.parameters, ...tool.unlisted }, given);
    knownHashes.clear();
    const answer = await tool.run(args, call);
    const reply: Reply = typeof answer === "string" ? { parts: [answer] } : answer;
    const howToGet = (offset: number) =>
      `for the rest, call ${reply.restFrom ?? `${name} again with`} offset=${offset}`;
    const text = args.offset
      ? page(reply.parts, args.offset as number, howToGet)
      : fitted(reply.parts, howToGet);
    const images = (reply.images ?? []).map((image) => ({ type: "image" as const, ...image }));
    return { content: [textContent(text), ...images], isError: reply.isError ?? false };
  } catch (error) {
    if (Deno.env.get("NBPROOF_DEBUG")) console.error(error);
    const { problem, nextStep } = asUserError(error);
    const message = asText(problem, 0);
    return { content: [textContent(`${shorten(message, 4000)}\n${shorten(nextStep, 4000)}`)], isError: true };
  }
}

function toolNamed(name: string): { tool: Tool; group: Group } {
  for (const group of GROUPS) {
    const tool = REGISTRY[group].tools.find((tool) => tool.name === name);
    if (tool) return { tool, group };
  }
  throw new ProtocolError(ProtocolErrorCode.InvalidParams, `Unknown tool: ${shorten(name, 80)}`);
}

/** Half of a surrogate pair is not Unicode, and strict clients drop the whole message for it. */
function textContent(text: string) {
  return { type: "text" as const, text: text.replace(/\p{Surrogate}/gu, "\ufffd") };
}
