import { positionalArguments, textOf, valueOf } from "../../../source/program/expressions.ts";
import type { Finding } from "../finding.ts";
import type { Call, Graph } from "../../../source/program/graph.ts";
import { shellCommands } from "../../../source/program/shell_commands.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { factOf } from "../../../source/program/library/lookup.ts";
import { actor, placeOf, shownCall } from "./rule.ts";
import { prose } from "../../../support/prose.ts";

/** A cell reads the date or the time, which can agree across two runs today and differ tomorrow. */
export function* clockRead(graph: Graph): Iterable<Finding> {
  const calls = graph.calls.filter((call) => readsClock(graph, call));
  const stopwatches = stopwatchesIn(graph, new Set(calls.map((call) => call.node)));
  for (const call of calls) {
    if (stopwatches.has(call.node)) continue;
    yield {
      kind: "clock_read",
      severity: "warning",
      ...placeOf(call),
      names: [call.name],
      message: prose(
        actor(call),
        ` reads the clock with ${shownCall(call)}, so a lock that holds today may fail tomorrow. `,
        "Use a fixed date, or make it a parameter.",
      ),
    };
  }
}

/** Whether the code may read the date or the time of day, on which two quick runs can agree. */
export function tellsTheTime(graph: Graph): boolean {
  const nodes = graph.cells.flatMap(({ syntax }) => syntax.tree.descendants());
  return graph.calls.some((call) => factOf(call.name).clock !== "timestamp" && readsClock(graph, call)) ||
    nodes.some(({ field, text }) => field === "attribute" && factOf(`datetime.${text}`).clock === "date") ||
    shellCommands(graph).some(({ command }) => /(?:^|\$\(|`)date\b/.test(command));
}

function readsClock({ resolved }: Graph, { name, node }: Call): boolean {
  const { clock } = factOf(name);
  if (clock === "date by default") {
    return positionalArguments(node).length === (name === "time.strftime" ? 1 : 0);
  }
  if (clock !== "parses now") return clock === "date" || clock === "timestamp";
  return node.children[1].children.some((given) =>
    /^(?:now|today)$/.test(textOf(resolved, given.child("value") ?? given))
  );
}

/** The readings that are subtracted from one another: a duration, which a repeat finds to be unstable. */
function stopwatchesIn(graph: Graph, readings: Set<SyntaxNode>): Set<SyntaxNode> {
  const nodes = readings.size > 1 ? graph.cells.flatMap(({ syntax }) => syntax.tree.descendants()) : [];
  return new Set(
    nodes.filter((node) => node.type === "binary_operator" && node.children[1].text === "-").flatMap(
      (node) => {
        const sides = [node.children[0], node.children[2]].map((side) => valueOf(graph.resolved, side));
        return sides.every((side) => readings.has(side)) ? sides : [];
      },
    ),
  );
}
