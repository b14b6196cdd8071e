// Which module each function and definition goes to, so that a module holds what its name says.
import { joinPieces, type Piece } from "../code/piece.ts";
import { boundName, targetOf } from "../code/imports.ts";
import type { Definition, Planned, Stage } from "../plan/types.ts";
import { groupBy } from "../../support/collections.ts";

/** A notebook with no more lines than this in its stages and definitions has one module. */
const SMALL = 150;
/** The module for what several notebooks define alike. */
export const SHARED = "shared";

/** What each module is for, by the last word of its name. */
export const PURPOSES: Record<string, string> = {
  constants: "The values that never change.",
  definitions: "What several stages use.",
  settings: "Sets the libraries up.",
  load: "Loads the data.",
  prepare: "Prepares the data.",
  clean: "Cleans the data.",
  features: "Builds the features.",
  train: "Fits the models.",
  evaluate: "Works out the results.",
  report: "Reports the results.",
  plots: "Draws the figures.",
  save: "Writes the results.",
  [SHARED]: "What several notebooks define alike.",
};

/** Gives the module of each stage. */
export function stageModules({ plan, context: { module, names } }: Planned): (stage: Stage) => string {
  const { stages, definitions } = plan;
  if (stages.every((stage) => stage.module)) return (stage) => stage.module!;
  if (module) {
    const isAboutFigures = /plot|figure|chart|visual|report|explor|\beda\b/.test(module.replaceAll("_", " "));
    const isMixed = stages.some(({ kind }) => kind === "computes") && !isAboutFigures;
    return ({ kind }) => kind === "draws" && isMixed ? `${module}_plots` : module;
  }
  const lines =
    joinPieces([...definitions, ...stages].flatMap(({ statements }) => statements)).split("\n").length;
  // A function of the notebook's own that is called `run` cannot stand beside ours.
  if (lines <= SMALL && !stages.some(({ isTagged }) => isTagged) && !names.taken.has("run")) {
    return () => "pipeline";
  }
  return ({ kind, topic, isTagged }) => {
    if (isTagged) return topic;
    if (kind === "computes") return topic === "load" ? "prepare" : topic === "report" ? "evaluate" : topic;
    return { "sets up": "settings", reads: "load", draws: "plots", writes: "save" }[kind];
  };
}

/** A definition lives in the one module that uses it, or else in a common one. `used` gives the names in each module. */
export function definitionModules(
  { plan: { definitions, stages }, context: { module } }: Planned,
  used: Map<string, Set<string>>,
  namesIn: (pieces: Piece[]) => string[],
): Map<string, string> {
  const byName = new Map(definitions.map((definition) => [definition.name, definition]));
  const users = new Map<string, Set<string>>();
  const reach = (name: string, user: string) => {
    if (!byName.has(name) || users.get(name)?.has(user)) return;
    users.set(name, new Set(users.get(name)).add(user));
    for (const other of namesIn(byName.get(name)?.statements ?? [])) reach(other, user);
  };
  for (const [user, names] of used) for (const name of names) reach(name, user);
  const common = module ? `${module}_definitions` : "definitions";
  const unused = used.size > 1 ? common : module ?? "pipeline";
  for (const { name } of definitions.toReversed()) if (!users.has(name)) reach(name, unused);
  return new Map(definitions.map(({ name, kind }) => {
    const [only, ...others] = users.get(name) ?? [];
    // A step's own constants stay with it, so that a change to one outdates no other step.
    if (kind === "constant" && used.size > 1 && !module && !stages[0]?.module) return [name, "constants"];
    const besideRun = name === "run" && used.size > 1;
    return [name, others.length || besideRun ? common : only];
  }));
}

/** The definitions that several notebooks repeat word for word, and whose names mean the same in each. */
export function repeatedDefinitions(
  notebooks: readonly Planned[],
  namesIn: (pieces: Piece[], notebook: Planned) => string[],
): Set<Definition> {
  const all = notebooks.flatMap((notebook) =>
    notebook.plan.definitions.filter(({ statements }) => !/^\w+ = Shared/.test(statements[0].text)).map(
      (definition) => {
        const used = namesIn(definition.statements, notebook);
        const imports = [...notebook.plan.imports, ...notebook.context.names.imports.values()].filter((one) =>
          used.includes(boundName(one))
        );
        const meaning = [
          ...definition.statements.map(({ node }) => node?.text),
          ...new Set(imports.map(targetOf).sort()),
        ].join("\n");
        const needs = notebook.plan.definitions.filter((other) =>
          other !== definition && used.includes(other.name)
        );
        return { definition, meaning, needs, imports };
      },
    )
  );
  const alike = [...groupBy(all, ({ meaning }) => meaning).values()].filter(({ length }) => length > 1);
  // In one module, a name has one meaning.
  const meanings = new Map<string, string>();
  let groups = alike.filter(([{ definition, meaning, imports }]) => {
    const own = [[definition.name, meaning], ...imports.map((one) => [boundName(one), targetOf(one)])];
    return own.every(([name, what]) => (meanings.get(name) ?? what) === what) &&
      own.map(([name, what]) => meanings.set(name, what));
  });
  for (let before = Infinity; groups.length < before;) {
    before = groups.length;
    const moving = new Set(groups.flat().map(({ definition }) => definition));
    groups = groups.filter((group) => group.every(({ needs }) => needs.every((one) => moving.has(one))));
  }
  return new Set(groups.flat().map(({ definition }) => definition));
}
