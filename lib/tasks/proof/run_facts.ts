import { type Lock, type Reference, setsOf } from "../../lock/reference/reference.ts";
import { isDisplayedName, isErrorName, isNumberedName } from "../../running/record/output_names.ts";
import { groupBy } from "../../support/collections.ts";
import type { RunFacts } from "../../generate/facts.ts";

/** What the generator needs to know of a reference and of its parameter sets. */
export function runFacts(reference: Reference): RunFacts {
  return factsOfLocks(reference, [...setsOf(reference).values()]);
}

export function factsOfLocks(main: Lock, sets: Lock[]): RunFacts {
  const locks = [main, ...sets];
  const outputs = locks.flatMap(({ recording }) => recording.outputs);
  const names = (items: { name: string }[]) => [...new Set(items.map(({ name }) => name))];
  const shown = (isWanted: (name: string) => boolean) =>
    outputs.filter(({ role, name }) => role === "displayed" && isWanted(name))
      .flatMap(({ cell, data }) => cell ? [{ index: cell.index, data }] : []);
  const merged = (group: "direct" | "indirect" | "origins") =>
    Object.assign({}, ...locks.map(({ recording }) => recording.environment.packages[group]));
  const drawn = groupBy(
    main.recording.outputs.filter(({ role }) => role === "figure"),
    ({ cell }) => cell?.index ?? -1,
  );
  return {
    variables: names(
      outputs.filter(({ role, name }) => role === "variable" || (role === "chart" && !isNumberedName(name))),
    ),
    displayed: new Map<number, "data" | "figure">([
      ...locks.flatMap(({ cells }) => cells.figureResults).map((index) => [index, "figure"] as const),
      ...shown(isDisplayedName).map(({ index }) => [index, "data"] as const),
    ]),
    raised: new Map(
      shown(isErrorName).map((
        { index, data },
      ) => [index, data && "text" in data ? JSON.parse(data.text) : ""]),
    ),
    cellsLeavingFigures: new Set(locks.flatMap(({ cells }) => cells.leavingFigures)),
    figures: new Map([...drawn].map(([cell, own]) => [cell, own.length])),
    cellsWithEmptiedLines: new Set(main.cells.withEmptiedLines),
    types: new Map(
      Object.entries(main.cells.types ?? {}).map((
        [cell, types],
      ) => [Number(cell), types]),
    ),
    cellsWritingOutside: new Set(
      locks.flatMap(({ recording }) => recording.effects).flatMap(({ cell }) => cell ?? []),
    ),
    seed: main.conditions.seed,
    pythonVersion: main.recording.environment.python,
    system: main.recording.environment.machine.system,
    indexes: main.capture.indexes,
    packages: { direct: merged("direct"), indirect: merged("indirect"), origins: merged("origins") },
    inputs: names(
      locks.flatMap((
        { recording },
      ) => [...recording.inputs, ...recording.footprint.overwritten, ...recording.modules]),
    ),
    modules: names(locks.flatMap(({ recording }) => recording.modules)),
    outputs: names(outputs.filter(({ role }) => role === "file")),
    parameterSets: main.sets,
  };
}
