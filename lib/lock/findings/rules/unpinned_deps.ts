import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { shellCommands } from "../../../source/program/shell_commands.ts";
import { actor, named, placeOf } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

const INSTALLS = /^(?:\S+ +-m +|uv +)?(?:pip3?|conda|mamba|micromamba)(?: +-\S+)* +install +(.*)/;
const VALUED_OPTIONS =
  /(?<!\S)(?:-[rceiftnp]|--(?:requirement|constraint|editable|(?:extra-)?index-url|find-links|target|prefix|channel|name|file|trusted-host))[ =]+\S+/g;
/** A name with no version, or with a range of them. */
const UNPINNED = /^(?!.*\.(?:whl|zip|gz)$)([a-z][\w.-]*)(?:\[.*\])?(?:$|[<>~!])/i;

/** A cell installs a package without saying which version, so a later run gets other code. */
export function* unpinnedDeps(graph: Graph): Iterable<Finding> {
  for (const site of shellCommands(graph)) {
    const given = INSTALLS.exec(site.command)?.[1].replace(VALUED_OPTIONS, "").replace(/\s\d?>.*/, "") ?? "";
    for (const word of given.replace(/["']/g, "").split(/\s+/)) {
      const name = UNPINNED.exec(word)?.[1];
      if (!name) continue;
      yield {
        kind: "unpinned_deps",
        severity: "warning",
        ...placeOf(site),
        names: [name],
        message: prose(
          actor(site),
          " installs ",
          named(name),
          " with no exact version, so a later run may get other code. Pin with `==`.",
        ),
      };
    }
  }
}
