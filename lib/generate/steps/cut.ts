// Cuts a notebook's stages into steps: around what is slow, before drawing and writing, and where a tag says so.
import { unique } from "../../support/collections.ts";
import type { Plan, Stage } from "../plan/types.ts";
import { variablesIn } from "./ties.ts";
import type { StepStages, Tie } from "./types.ts";
import { cellNumbers } from "../../source/notebook/cell_names.ts";
import { type Prose, prose } from "../../support/prose.ts";
import type { NotebookStart } from "../../source/notebook/notebook.ts";

/** Neighbouring stages with equal places are one step. */
type Place =
  | { kind: "tagged"; name: string }
  | { kind: "slow"; cell: number }
  | { kind: "computes" | "draws" | "writes" };

interface Cutting {
  tags: Map<number, string>;
  slowCells: number[];
  /** The stages that every step repeats, and that belong to none. */
  skips: ReadonlySet<Stage>;
  notebooks: NotebookStart[];
  /** Gives a name that no other step has. */
  nameFor(wanted: string): string;
}

/** The notes tell where a cut was wanted and could not be made. */
export function cutIntoSteps(
  plan: Plan,
  ties: readonly Tie[],
  { tags, slowCells, skips, nameFor, notebooks }: Cutting,
): { steps: StepStages[]; notes: Prose[] } {
  const own = plan.stages.filter((stage) => !skips.has(stage));
  const places = new Map(own.map((stage) => [stage, placeOf(stage, plan, tags, slowCells)]));
  const keyOf = (stage: Stage) => JSON.stringify(places.get(stage));
  const steps: { stages: Stage[]; whys: string[] }[] = [];
  for (const [at, stage] of own.entries()) {
    const position = plan.stages.indexOf(stage);
    // Cells with one tag are one step, with all that stands between them.
    const isWithinTag = own.slice(0, at).some((before) =>
      places.get(before)?.kind === "tagged" && own.slice(at).some((after) => keyOf(after) === keyOf(before))
    );
    const wantsCut = at === 0 || (keyOf(own[at - 1]) !== keyOf(stage) && !isWithinTag);
    const tie = at > 0 ? ties.find(({ first, last }) => first < position && position <= last) : undefined;
    if (wantsCut && !tie) steps.push({ stages: [], whys: [] });
    steps[steps.length - 1].stages.push(stage);
    if (wantsCut && tie) steps[steps.length - 1].whys.push(tie.why);
  }
  const named = steps.map(({ stages }) => ({ stages, name: nameFor(nameOf(stages, places)) }));
  const notes = steps.flatMap(({ stages, whys }, at) =>
    unique(whys).map((why) =>
      prose(
        `The step ${named[at].name} holds all of `,
        cellNumbers(unique(stages.flatMap(({ cells }) => cells)), notebooks),
        `, since ${why}.`,
      )
    )
  );
  return { steps: named, notes };
}

function placeOf(stage: Stage, plan: Plan, tags: Map<number, string>, slowCells: number[]): Place {
  const [name] = stage.cells.flatMap((cell) => tags.get(cell) ?? []);
  if (name) return { kind: "tagged", name };
  const cell = stage.cells.find((cell) => slowCells.includes(cell));
  const isAlone = plan.stages.every((other) =>
    other === stage || other.kind !== "computes" || !other.cells.includes(cell ?? -1)
  );
  if (cell !== undefined && (stage.kind === "computes" || isAlone)) return { kind: "slow", cell };
  if (stage.kind === "draws" || stage.kind === "writes") return { kind: stage.kind };
  return { kind: onlyPreparesDrawing(stage, plan) ? "draws" : "computes" };
}

/** Quick work between two figures is not worth two more processes. */
function onlyPreparesDrawing(stage: Stage, { stages, results }: Plan): boolean {
  const at = stages.indexOf(stage);
  const takesFromIt = (values: Plan["results"]) =>
    values.flatMap(variablesIn).some((name) => stage.outputs.some((output) => output.name === name));
  const users = stages.slice(at + 1).filter(({ inputs }) => takesFromIt(inputs));
  return stages[at - 1]?.kind === "draws" && !takesFromIt(results) &&
    users.every(({ kind }) => kind === "draws");
}

/** The tag's name, or else that of the stage that does the main work. */
function nameOf(stages: Stage[], places: Map<Stage, Place>): string {
  const [tag] = stages.map((stage) => places.get(stage)).flatMap((place) =>
    place?.kind === "tagged" ? place.name : []
  );
  const ofKind = (kind: Stage["kind"]) => stages.filter((stage) => stage.kind === kind);
  const slow = stages.findLast((stage) => places.get(stage)?.kind === "slow");
  const isOnly = (kind: Place["kind"]) => stages.every((stage) => places.get(stage)?.kind === kind);
  if (tag) return tag;
  if (slow) return slow.name;
  if (isOnly("draws")) return ofKind("draws").length > 1 ? "draw_figures" : ofKind("draws")[0].name;
  if (isOnly("writes")) return stages.length > 1 ? "save_results" : stages[0].name;
  const main = ofKind("computes").findLast(({ topic }) => topic === "train") ?? ofKind("computes").at(-1);
  return main?.name ?? (ofKind("reads").length > 1 ? "load_data" : stages[0].name);
}
