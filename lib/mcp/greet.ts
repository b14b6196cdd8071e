// Loading the SDK is most of a start, and an agent waits for the tool list before its first word. So the usual
// opening, whose answers are constants, is answered first, and the SDK loads while the agent thinks.
import { type Fields, fieldsOf } from "../support/json_values.ts";
import type { Offer } from "./offer.ts";
import type { Wire } from "./wire.ts";

/** Versions that the SDK agrees to as they are. A test holds the two to the same answers. */
export const GREETED_VERSIONS = ["2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25"];

/** The id of a request that has had its answer, and that the SDK must see all the same. */
export const ANSWERED = "nbproof/answered";

/** Gives the messages that it took from the wire, for the SDK. Anything unusual ends the greeting. */
export async function greet(wire: Wire, { tools, ...about }: Offer): Promise<Fields[]> {
  const answer = ({ id }: Fields, result: object) => wire.send({ jsonrpc: "2.0", id, result });
  const first = await wire.receive();
  if (!first) return [];
  const { protocolVersion, capabilities, clientInfo } = fieldsOf(first.params);
  const isUsual = GREETED_VERSIONS.includes(protocolVersion as string) && capabilities && clientInfo;
  if (!isPlainRequest(first, "initialize") || !isUsual) return [first];
  await answer(first, { protocolVersion, ...about });
  const taken: Fields[] = [{ ...first, id: ANSWERED }];
  let next = await wire.receive();
  for (; next?.method === "notifications/initialized"; next = await wire.receive()) taken.push(next);
  if (next && isPlainRequest(next, "tools/list")) await answer(next, { tools });
  else if (next) taken.push(next);
  return taken;
}

function isPlainRequest({ id, method, params }: Fields, wanted: string): boolean {
  return method === wanted && id !== undefined && !fieldsOf(params)._meta;
}
