import { argumentTexts } from "../../../source/program/expressions.ts";
import type { Finding } from "../finding.ts";
import type { Graph, Site } from "../../../source/program/graph.ts";
import { shellCommands } from "../../../source/program/shell_commands.ts";
import { factOf } from "../../../source/program/library/lookup.ts";
import { actor, placeOf, shownCall } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

const DOWNLOADERS = /^(?:curl|wget|gsutil|gdown|kaggle|scp|aws s3|git (?:clone|pull|fetch))\b/;
const HOST = /(?:https?|ftp|s3a?|gc?s|az|abfss?|hf):\/\/(?:\S*@)?([\w.-]*)/;

/** A cell reads from the network, where data can change or vanish. */
export function* networkAccess(graph: Graph): Iterable<Finding> {
  for (const call of graph.calls) {
    const { network } = factOf(call.name);
    if (!network) continue;
    const url = argumentTexts(graph.resolved, call.node).map((text) => HOST.exec(text)).find((url) =>
      url?.index === 0
    );
    if (network === "always" || url) yield access(call, shownCall(call), url?.[1] || call.name);
  }
  for (const site of shellCommands(graph)) {
    const program = DOWNLOADERS.exec(site.command)?.[0];
    if (program) yield access(site, `\`${program}\``, HOST.exec(site.command)?.[1] || program);
  }
}

function access(site: Site, means: string, name: string): Finding {
  return {
    kind: "network_access",
    severity: "warning",
    ...placeOf(site),
    names: [name],
    message: prose(
      actor(site),
      ` uses the network through ${means}, so its data can change or vanish. `,
      "Save a copy beside the notebook and read that.",
    ),
  };
}
