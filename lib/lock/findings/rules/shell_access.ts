import type { Finding } from "../finding.ts";
import type { Graph } from "../../../source/program/graph.ts";
import { shellCommands } from "../../../source/program/shell_commands.ts";
import { actor, placeOf } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

/** A cell runs another program, whose version and effects the lock does not hold. */
export function* shellAccess(graph: Graph): Iterable<Finding> {
  for (const site of shellCommands(graph)) {
    yield {
      kind: "shell_access",
      severity: "info",
      ...placeOf(site),
      names: [],
      message: prose(
        actor(site),
        " runs a shell command, whose result depends on the machine. ",
        "Do it in Python, or install the same program wherever the lock is checked.",
      ),
    };
  }
}
