import { basename } from "node:path";
import { groupBy, unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { escapeRegExp, listed } from "../../support/text.ts";
import { type Notebook, runnableCells } from "../notebook/notebook.ts";
import { defaultResultsOf } from "./default_results.ts";
import { type Effects, effectsOf } from "./effects/effects.ts";
import type { Activity } from "./effects/ledger.ts";
import { isWrite } from "./file_uses.ts";
import type { Graph } from "./graph.ts";
import { suggestedArtifacts } from "./names.ts";
import { nameFor } from "./naming.ts";
import { mayBePath } from "./paths.ts";
import { remembered } from "./remembered.ts";
import { cellLabel } from "../notebook/cell_names.ts";
import { prose } from "../../support/prose.ts";

/** An output that `--lean` locks. */
export interface NotebookResult {
  /** For a value, its field in what `run()` returns. */
  name: string;
  kind: "value" | "file" | "figure" | "chart" | "display" | "printed";
  cell: number | null;
  why: string;
  /** Its name in a recording of the notebook. Only a cell's shown value has another `name`. */
  output: string;
  /** Among several notebooks, the file of the one that it belongs to. */
  notebook?: string;
}

/** An output of a run. What was printed counts as one for each cell. */
export interface SeenOutput {
  name: string;
  role: "variable" | "displayed" | "display" | "chart" | "figure" | "file" | "printed";
  cell?: number;
  /** It is left out whole. */
  unstable?: boolean;
}

interface Choice extends SeenOutput {
  /** The name that it has as a result. */
  field: string;
  /** Why it is a result when the user has named none. */
  why?: string;
}

const TAG = "result";
const MOST_NAMES_SUGGESTED = 40;

export function hasResultTag(notebook: Notebook): boolean {
  return runnableCells(notebook).some(({ tags }) => tags.includes(TAG));
}

/** The outputs that `keep` and the `result` tags name, or else the default results. */
export function chooseResults(
  graph: Graph,
  { keep = [], outputs = expectedOutputs(graph) }: { keep?: string[]; outputs?: SeenOutput[] } = {},
): NotebookResult[] {
  const choices = choicesAmong(graph, outputs);
  if (keep.length || hasResultTag(graph.notebook)) return namedResults(graph, choices, keep);
  const { lastResorts } = defaultResultsOf(graph);
  const stable = choices.filter(({ unstable }) => !unstable);
  const reasons = [
    ({ why }: Choice) => why,
    ({ role, name }: Choice) =>
      role === "variable" && lastResorts.has(name) ? "the last value of a loop" : undefined,
    () => "nothing else is computed",
  ];
  const reason = reasons.find((why) => resultsAmong(stable, why).length) ?? reasons[0];
  // A figure or a file is made for someone to use, so the package makes it even if it proves nothing.
  const wanted = choices.filter(({ unstable, role }) => !unstable || role === "figure" || role === "file");
  return resultsAmong(wanted, (choice) => choice.unstable ? choice.why : reason(choice));
}

/** The results by the code alone. A tag that seems to mark nothing is left for a run to judge. */
export function proposedResults(graph: Graph): NotebookResult[] {
  try {
    return chooseResults(graph);
  } catch (error) {
    if (error instanceof UserError) return [];
    throw error;
  }
}

/** Whether `--keep glob` names one of the outputs. */
export function matchesOutput(graph: Graph, glob: string, outputs: SeenOutput[]): boolean {
  return choicesAmong(graph, outputs).some((choice) => matches(glob, choice));
}

/** Whether any run could give an output that `--keep glob` names. In doubt, one could. */
export function mayMatchOutput(graph: Graph, glob: string): boolean {
  const all = [...effectsOf(graph).byStatement.values()];
  const pattern = glob.replace(/^\.\//, "").replace(/[*?]+/g, "{}");
  const isNumbered = /^(?:figure_|chart_|display_|displayed_cell_|error_cell_|printed$)/.test(pattern) ||
    /^\w{0,14}\{\}/.test(pattern) &&
      ["figure_1", "chart_1", "display_1", "displayed_cell_1", "printed"].some((name) =>
        mayBePath(pattern, name)
      );
  const shown = graph.cells.map(({ cell }): SeenOutput => ({
    name: `#${cell.index}`,
    role: "displayed",
    cell: cell.index,
  }));
  const mayBeShown = /^\w+$/.test(pattern) &&
    choicesAmong(graph, shown).some(({ field }) => sameStem(field, pattern));
  const names = [...graph.bindings.keys(), ...choicesAmong(graph, shown).map(({ field }) => field)];
  if (isNumbered || mayBeShown || names.some((name) => mayBePath(pattern, name))) return true;
  if (graph.wildcards.length || graph.cells.some(({ syntax }) => syntax.error)) return true;

  const paths = all.flatMap(({ files }) => files).filter(({ access }) => isWrite(access)).map(({ path }) =>
    basename(path)
  );
  const mayWriteUnseen = all.some(({ activities }) =>
    activities.has("unknown") || activities.has("alters disk")
  );
  // A bare word is a file's name only if the code spells it out.
  if (/^\w+$/.test(pattern)) {
    const isSpelledOut = graph.cells.some(({ cell }) =>
      new RegExp(`['"/ ]${pattern}['"\\s]`).test(`${cell.source}\n`)
    );
    return paths.includes(pattern) ||
      isSpelledOut && (mayWriteUnseen || paths.some((path) => path.includes("{}")));
  }
  // A writer may add an ending, as `np.save` does.
  return mayWriteUnseen ||
    paths.some((path) => [path, `${path}.{}`].some((one) => mayBePath(basename(pattern), one)));
}

/** Which of several shown values gets `total`, `total_value` or `total_2` depends on what a run shows. */
function sameStem(one: string, other: string): boolean {
  return one.split("_")[0] === other.split("_")[0] &&
    (one.startsWith(other) || other.startsWith(one) || /_(?:value|\d+)$/.test(other));
}

/** The error for a `--keep` that names nothing. Without `outputs`, it suggests what the code seems to make. */
export function unmatchedKeep(graph: Graph, glob: string, outputs = expectedOutputs(graph)): UserError {
  const choices = choicesAmong(graph, outputs);
  const names = unique([...choices.filter(({ why }) => why), ...choices].map(({ field }) => field));
  return new UserError(
    `--keep ${glob} matches no variable, file or figure of the notebook.`,
    `It has ${listed(names, MOST_NAMES_SUGGESTED) || "none"}.`,
  );
}

function choicesAmong(graph: Graph, outputs: SeenOutput[]): Choice[] {
  const taken = new Set([...graph.bindings.keys(), ...outputs.map(({ name }) => name)]);
  const choices = outputs.map((output) => ({ ...output, field: output.name, why: whyResult(graph, output) }));
  // Results choose their names first, so that a look does not take one.
  for (const one of [...choices.filter(({ why }) => why), ...choices.filter(({ why }) => !why)]) {
    const shown = one.role === "displayed" && effectsInCell(graph, one.cell).at(-1)?.statement;
    if (shown && !shown.cell.tags.includes("raises-exception")) {
      taken.add(one.field = nameFor(graph, shown, taken));
    }
  }
  return choices;
}

/** The choices for which `reason` gives one, in the order of their cells. */
function resultsAmong(choices: Choice[], reason: (choice: Choice) => string | undefined): NotebookResult[] {
  return choices.flatMap((choice) => {
    const { name, field, role, cell = null } = choice;
    const [why, kind] = [
      reason(choice),
      role === "variable" || role === "displayed" ? "value" as const : role,
    ];
    return why ? [{ name: field, kind, cell, why, output: name }] : [];
  }).sort((a, b) => (a.cell ?? Infinity) - (b.cell ?? Infinity) || 0);
}

function namedResults(graph: Graph, choices: Choice[], keep: string[]): NotebookResult[] {
  const unmatched = keep.find((glob) => !choices.some((choice) => matches(glob, choice)));
  if (unmatched !== undefined) throw unmatchedKeep(graph, unmatched, choices);
  const tagged = graph.cells.map(({ cell }) => cell).filter(({ tags }) => tags.includes(TAG));
  const isTagged = ({ role, name, cell }: Choice) =>
    tagged.some(({ index }) => {
      const variable = choices.find((one) => one.role === "variable" && shows(graph, index, one.name));
      return variable?.name === name || index === cell && !(variable && role === "displayed");
    });
  const results = resultsAmong(choices, (choice) => {
    if (keep.some((glob) => matches(glob, choice))) return "named by --keep";
    return isTagged(choice) ? "its cell is tagged `result`" : undefined;
  });
  const empty = tagged.find(({ index }) =>
    !results.some(({ cell, name }) => cell === index || shows(graph, index, name))
  );
  if (!empty) return results;
  throw new UserError(
    prose(cellLabel(empty), " is tagged `result`, but leaves no value, file, figure or printed line."),
    "Show the value at the end of that cell, or move the tag.",
  );
}

function matches(glob: string, { name, field }: Choice): boolean {
  const source = glob.replace(/^\.\//, "").split(/\*+/).map((part) =>
    part.split("?").map(escapeRegExp).join(".")
  ).join(".*");
  const pattern = new RegExp(`^${source}$`);
  return [name, field, basename(name)].some((text) => pattern.test(text));
}

function whyResult(graph: Graph, { name, role, cell }: SeenOutput): string | undefined {
  if (role === "file") return "the notebook writes it";
  if (role === "figure" || role === "chart") return "the notebook draws it";
  const { variables, statements } = defaultResultsOf(graph);
  if (role === "variable") return variables.get(name);
  const showing = effectsInCell(graph, cell).filter(({ statement }) => statements.has(statement));
  const displays = ({ statement }: Effects) => /\bdisplay\b/.test(statement.node.text);
  if (role === "printed") {
    const prints = (effects: Effects) =>
      effects.activities.has("prints") || effects.activities.has("unknown") && !displays(effects);
    return showing.some(prints) ? "computed, and only printed" : undefined;
  }
  const isValue = (effects: Effects) =>
    showsValue(graph, effects) && !effects.statement.cell.tags.includes("raises-exception");
  return showing.some(role === "display" ? displays : isValue) ? "computed, and only shown" : undefined;
}

const OF_A_VALUE: Activity[] = ["looks", "computes", "unknown", "reads data", "fits"];

/** Whether a statement is shown for its value, and not for what it draws, writes or changes. */
function showsValue(graph: Graph, { statement, isShown, activities }: Effects): boolean {
  return isShown && [...activities].every((activity) => OF_A_VALUE.includes(activity)) &&
    !graph.mutations.some((one) => one.statement === statement && !one.via);
}

/** Whether a cell shows a variable as it is when the run ends. */
function shows(graph: Graph, cell: number, name: string): boolean {
  return effectsInCell(graph, cell).at(-1)?.statement.node.text === name &&
    effectsOf(graph).makersOf(name).every((one) => one.cell.index <= cell);
}

const effectsByCell = remembered((graph: Graph) =>
  groupBy(effectsOf(graph).byStatement.values(), ({ statement }): number | undefined => statement.cell.index)
);

function effectsInCell(graph: Graph, cell: number | undefined): Effects[] {
  return effectsByCell(graph).get(cell) ?? [];
}

/** What a run would probably give. A drawing cell counts as one figure. */
function expectedOutputs(graph: Graph): SeenOutput[] {
  const { byStatement, makersOf } = effectsOf(graph);
  const outputs = new Map<string, SeenOutput>();
  const add = (role: SeenOutput["role"], name: string, cell: number) =>
    outputs.set(role === "printed" ? `${name} ${cell}` : name, { name, role, cell });
  for (const name of suggestedArtifacts(graph)) {
    add("variable", name, Math.max(0, ...makersOf(name).map(({ cell }) => cell.index)));
  }
  const drawing = new Set<number>();
  for (const effects of byStatement.values()) {
    const { activities, files, statement: { cell: { index } } } = effects;
    const written = activities.has("writes file") ? files.filter(({ access }) => isWrite(access)) : [];
    for (const { path } of written) add("file", path.replaceAll("{}", "*"), index);
    if (activities.has("draws")) add("figure", `figure_${drawing.add(index).size}`, index);
    if (activities.has("prints")) add("printed", "printed", index);
    if (showsValue(graph, effects)) add("displayed", `displayed_cell_${index + 1}`, index);
  }
  return [...outputs.values()];
}
