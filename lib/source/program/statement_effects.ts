import { dependenciesOf } from "./dependencies.ts";
import { effectsOf } from "./effects.ts";
import { fileUses } from "./file_uses.ts";
import type { Graph, Statement } from "./graph.ts";
import type { FileAccess, Role } from "./library/fact.ts";
import { factOf } from "./library/lookup.ts";
import { computes } from "./looks.ts";
import { remembered } from "./remembered.ts";

/** The roles of a statement's calls, and what else it does. */
export type Activity = Role | "reads data" | "writes file" | "fits" | "seeds";

/** What a top-level statement does, with the functions that it calls. */
export interface StatementEffects {
  /** The globals that it reads, binds or deletes, is known to change in place, and may change in place. */
  reads: Set<string>;
  binds: Set<string>;
  mutates: Set<string>;
  mayMutate: Set<string>;
  activities: Set<Activity>;
  /** With `{}` for each part of a path that only a run can tell. */
  files: { path: string; access: FileAccess }[];
  /** It changes nothing and works nothing out, as `df.head()` and `print(len(df))`. */
  onlyLooks: boolean;
  /** It is its cell's last expression, which Jupyter shows. */
  isShown: boolean;
}

const usesOf = remembered(fileUses);

export function effectsOfStatement(graph: Graph, statement: Statement): StatementEffects {
  const { kinds, isShown } = effectsOf(graph).get(statement)!;
  const touches = dependenciesOf(graph).touches(statement);
  const names = (subjects: Set<string>) => new Set([...subjects].filter((one) => !one.startsWith("<")));
  const activities = new Set<Activity>(
    [...kinds].map((kind) =>
      kind === "styles" ? "sets plot style" : kind === "formats" ? "sets print options" : kind
    ),
  );
  const files = usesOf(graph).filter(({ call }) => call.statement === statement);
  for (const { access } of files) {
    if (access !== "make folder") {
      activities.add(access === "read" || access === "list" ? "reads data" : "writes file");
    }
  }
  for (
    const fact of graph.calls.filter((call) => call.statement === statement).map(({ name }) => factOf(name))
  ) {
    if (fact.loadsData) activities.add("reads data");
    if (fact.fits) activities.add("fits");
    if (fact.seeds) activities.add("seeds");
  }
  const [binds, mutates] = [names(touches.sets), names(touches.changes)];
  const onlyLooks = !binds.size && !touches.changes.size && !kinds.has("draws") &&
    !computes(graph.resolved, statement.node);
  return {
    reads: names(touches.reads),
    binds,
    mutates,
    mayMutate: mutates,
    activities,
    files,
    onlyLooks,
    isShown,
  };
}

/** Whether two statements give the same results in either order, on any input. */
export function commute(graph: Graph, one: Statement, other: Statement): boolean {
  const [a, b] = [one, other].map((statement) => dependenciesOf(graph).touches(statement));
  const disturbs = (first: typeof a, second: typeof a) =>
    [...first.sets, ...first.changes].some((subject) =>
      Object.values(second).some((all) => all.has(subject))
    );
  const both = (kind: "prints" | "draws") =>
    [one, other].every((each) => effectsOf(graph).get(each)?.kinds.has(kind));
  return !disturbs(a, b) && !disturbs(b, a) && !both("prints") && !both("draws");
}
