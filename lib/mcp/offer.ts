import { VERSION } from "../support/version.ts";
import type { Group } from "./groups.ts";
import { schemaOf } from "./parameters.ts";
import { instructions, REGISTRY } from "./registry.ts";

export type Offer = ReturnType<typeof offerOf>;

/** What a server tells its client of itself. It never changes. */
export function offerOf(groups: Group[], listsOlderNames: boolean) {
  const listed = groups.flatMap((group) => REGISTRY[group].tools).filter((tool) =>
    listsOlderNames || !tool.isOlder
  );
  return {
    serverInfo: { name: "nbproof", version: VERSION },
    capabilities: { tools: {} },
    instructions: instructions(groups),
    tools: listed.map(({ name, description, parameters, annotations }) => (
      { name, description, inputSchema: schemaOf(parameters), annotations }
    )),
  };
}
