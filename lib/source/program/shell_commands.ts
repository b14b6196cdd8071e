import { positionalArguments, textOf } from "./expressions.ts";
import type { Graph, ShellCommand } from "./graph.ts";
import { factOf } from "./library/lookup.ts";

/** Each simple command that the notebook hands to a shell or starts, from IPython's syntax and from Python. */
export function shellCommands(graph: Graph): ShellCommand[] {
  const spawned = graph.calls.filter(({ name }) => factOf(name).spawns).map((call) => ({
    ...call,
    command: textOf(graph.resolved, positionalArguments(call.node)[0]),
  }));
  return [...graph.commands, ...spawned].flatMap((site) =>
    site.command.replaceAll("\\\n", " ").replace(/(?<!\S)#.*/g, "")
      .match(/(?:"[^"\n]*"|'[^'\n]*'|[^\n;|&])+/g)?.map((part) => ({ ...site, command: part.trim() }))
      .filter(({ command }) => command) ?? []
  );
}
