import { isDeepStrictEqual } from "node:util";
import { isFields, stringsOf } from "../../support/json_values.ts";

export const SERVER_NAME = "nbproof";

/** How an agent starts the server. */
export interface Server {
  command: string;
  args: string[];
}

/** Our entry among a config's servers, if it is there. */
export function entryIn(config: unknown, key: string): unknown {
  if (!isFields(config)) throw new Error("it does not hold an object");
  const servers = config[key];
  if (servers !== undefined && !isFields(servers)) throw new Error(`its ${key} is not a table of servers`);
  return servers?.[SERVER_NAME];
}

/** The keys to set so that an existing entry starts this nbproof. The user's flags, such as `--root`, stay. */
export function updatesFor(entry: unknown, server: Server): Partial<Server> {
  const old = isFields(entry) ? entry : {};
  const oldArgs = stringsOf(old.args);
  if (!oldArgs.includes("mcp")) throw new Error(`its ${SERVER_NAME} entry starts something else`);
  const flags = server.args.at(-1) === "mcp" ? oldArgs.slice(oldArgs.indexOf("mcp") + 1) : [];
  const wanted = { command: server.command, args: [...server.args, ...flags] };
  return Object.fromEntries(
    Object.entries(wanted).filter(([key, value]) => !isDeepStrictEqual(old[key], value)),
  );
}
