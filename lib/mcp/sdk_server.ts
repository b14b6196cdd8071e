import {
  type CallToolResult,
  type JSONRPCMessage,
  Server,
  type Transport,
} from "@modelcontextprotocol/server";
import { serveStdio } from "@modelcontextprotocol/server/stdio";
import type { Context } from "../options/context.ts";
import type { Fields } from "../support/json_values.ts";
import { ANSWERED } from "./greet.ts";
import type { Offer } from "./offer.ts";
import { progressFor } from "./progress.ts";
import type { Wire } from "./wire.ts";

type CallHandler = (name: string, args: Fields, context: Context) => Promise<CallToolResult>;

/** The protocol, on the official SDK. `close` aborts the calls in progress, and waits for them to end. */
export function startSdkServer(wire: Wire, { serverInfo, tools, ...options }: Offer, handle: CallHandler) {
  const calls = new Set<Promise<unknown>>();
  const makeServer = () => {
    const server = new Server(serverInfo, options);
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", ({ params }, request) => {
      const { onProgress, end } = progressFor(request);
      const call = handle(params.name, params.arguments ?? {}, { onProgress, signal: request.mcpReq.signal });
      calls.add(call);
      return call.finally(() => {
        end();
        calls.delete(call);
      });
    });
    return server;
  };
  const transport: Transport = {
    start: () => Promise.resolve(),
    close: () => Promise.resolve(),
    send: (message) => "id" in message && message.id === ANSWERED ? Promise.resolve() : wire.send(message),
  };
  const connection = serveStdio(makeServer, { transport });
  return {
    /** The SDK checks the message's shape. */
    take: (message: Fields) => transport.onmessage!(message as JSONRPCMessage),
    /** Settles when the messages taken so far have had their answers. */
    async idle() {
      const nextTurn = () => new Promise((resolve) => setTimeout(resolve));
      await nextTurn().then(() => Promise.all(calls)).then(nextTurn);
      await wire.flushed;
    },
    close: () => connection.close().then(() => Promise.all(calls)),
  };
}
