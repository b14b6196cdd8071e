import { basename } from "node:path";
import { cellLabel, type Notebook, runnableCells } from "../notebook/notebook.ts";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { listed } from "../../support/text.ts";
import { type Ends, endsOf } from "./default_results.ts";
import { effectsOf } from "./effects/effects.ts";
import type { Activity } from "./effects/ledger.ts";
import { isWrite } from "./file_uses.ts";
import type { Graph, Statement } from "./graph.ts";
import { suggestedArtifacts } from "./names.ts";
import { nameFor } from "./naming.ts";
import { remembered } from "./remembered.ts";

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

const TAG = "result";

export function hasResultTag(notebook: Notebook): boolean {
  return runnableCells(notebook).some(({ tags }) => tags.includes(TAG));
}

/** The outputs that `keep` and the `result` tags name, or else those in which the notebook's work ends. */
export function chooseResults(
  graph: Graph,
  { keep = [], outputs = expectedOutputs(graph) }: { keep?: string[]; outputs?: SeenOutput[] } = {},
): NotebookResult[] {
  const taken = new Set([...graph.bindings.keys(), ...outputs.map(({ name }) => name)]);
  const ends = endsOf(graph);
  const all = outputs.map((output) => ({
    ...output,
    field: output.name,
    why: whyResult(graph, ends, output),
  }));
  // Results choose their names first, so that a look does not take one.
  for (const one of [...all.filter(({ why }) => why), ...all.filter(({ why }) => !why)]) {
    const shown = one.role === "displayed" && lastStatement(graph, one.cell);
    if (shown && !shown.cell.tags.includes("raises-exception")) {
      taken.add(one.field = nameFor(graph, shown, taken));
    }
  }
  const chosen = (picks: (one: typeof all[number]) => string | false | undefined) =>
    all.flatMap((one) => {
      const { name, field, role, cell = null } = one;
      const [why, kind] = [picks(one), role === "variable" || role === "displayed" ? "value" as const : role];
      return why ? [{ name: field, kind, cell, why, output: name }] : [];
    }).sort((a, b) => (a.cell ?? Infinity) - (b.cell ?? Infinity) || 0);
  if (!keep.length && !hasResultTag(graph.notebook)) {
    const results = chosen(({ why, unstable }) => !unstable && why);
    return results.length ? results : chosen(({ unstable }) => !unstable && "nothing else is computed");
  }
  const matches = (glob: string, { name, field }: typeof all[number]) =>
    [name, field, basename(name)].some((text) => globPattern(glob).test(text));
  const unmatched = keep.find((glob) => !all.some((one) => matches(glob, one)));
  if (unmatched !== undefined) {
    const names = unique([...all.filter(({ why }) => why), ...all].map(({ field }) => field));
    throw new UserError(
      `--keep ${unmatched} matches no variable, file or figure of the notebook.`,
      `It has ${listed(names, 20) || "none"}.`,
    );
  }
  const tagged = graph.cells.map(({ cell }) => cell).filter(({ tags }) => tags.includes(TAG));
  const isTagged = ({ role, name, cell }: SeenOutput) =>
    tagged.some(({ index }) => {
      const variable = outputs.find((one) => one.role === "variable" && shows(graph, index, one.name));
      return variable?.name === name || index === cell && !(variable && role === "displayed");
    });
  const results = chosen((one) =>
    keep.some((glob) => matches(glob, one))
      ? "named by --keep"
      : isTagged(one) && "its cell is tagged `result`"
  );
  const empty = tagged.find(({ index }) =>
    !results.some(({ cell, name }) => cell === index || shows(graph, index, name))
  );
  if (!empty) return results;
  throw new UserError(
    `${cellLabel(empty)} is tagged \`result\`, but leaves no value, file, figure or printed line.`,
    "Show the value at the end of that cell, or move the tag.",
  );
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

/** Why an output is a result when the user has named none. */
function whyResult(graph: Graph, ends: Ends, { name, role, cell }: SeenOutput): string | false {
  const statements = statementsByCell(graph).get(cell) ?? [];
  const endsIn = (test: (statement: Statement) => boolean | undefined) =>
    statements.some((statement) => ends.statements.has(statement) && test(statement));
  const effects = effectsOf(graph).byStatement;
  switch (role) {
    case "file":
      return "the notebook writes it";
    case "figure":
    case "chart":
      return "the notebook draws it";
    case "variable":
      return ends.variables.has(name) && "computed, and nothing later uses it";
    case "displayed":
      return endsIn((one) => onlyComputes(graph, one) && !one.cell.tags.includes("raises-exception")) &&
        "computed, and only shown";
    case "display":
      return endsIn((one) => /\bdisplay\b/.test(one.node.text)) && "computed, and only shown";
    case "printed":
      return endsIn((one) =>
        effects.get(one)?.activities.has("prints") ||
        !one.node.text.startsWith("display(") && effects.get(one)?.activities.has("unknown")
      ) &&
        "computed, and only printed";
  }
}

/** Whether a statement is shown for its value, and not for what it draws, writes or changes. */
function onlyComputes(graph: Graph, statement: Statement): boolean {
  const effects = effectsOf(graph).byStatement.get(statement);
  const givesValue: Activity[] = ["looks", "computes", "unknown", "reads data", "fits"];
  return !!effects?.isShown && [...effects.activities].every((activity) => givesValue.includes(activity)) &&
    !graph.mutations.some((one) => one.statement === statement && !one.via);
}

/** Whether a cell shows a variable as it is when the run ends. */
function shows(graph: Graph, cell: number, name: string): boolean {
  const shown = lastStatement(graph, cell);
  return shown?.node.text === name &&
    effectsOf(graph).makersOf(name).every((one) => one.cell.index <= cell);
}

const statementsByCell = remembered(({ cells }: Graph) =>
  new Map<number | undefined, Statement[]>(cells.map(({ cell, statements }) => [cell.index, statements]))
);

function lastStatement(graph: Graph, cell: number | undefined): Statement | undefined {
  return statementsByCell(graph).get(cell)?.at(-1);
}

function globPattern(glob: string): RegExp {
  const escaped = glob.replace(/^\.\//, "").replace(/[$()+.[\\\]^{|}]/g, "\\$&");
  return new RegExp(`^${escaped.replace(/\*+/g, ".*").replaceAll("?", ".")}$`);
}

/** What a run would probably give. A drawing cell counts as one figure. */
function expectedOutputs(graph: Graph): SeenOutput[] {
  const outputs = new Map<string, SeenOutput>();
  const add = (role: SeenOutput["role"], name: string, cell: number) =>
    outputs.set(role === "printed" ? `${name} ${cell}` : name, { name, role, cell });
  for (const name of suggestedArtifacts(graph)) {
    add("variable", name, Math.max(...effectsOf(graph).makersOf(name).map(({ cell }) => cell.index)));
  }
  const drawing = new Set<number>();
  for (const [statement, effects] of effectsOf(graph).byStatement) {
    const { index } = statement.cell;
    for (const { path } of effects.files.filter(({ access }) => isWrite(access))) {
      add("file", path.replaceAll("{}", "*"), index);
    }
    if (effects.activities.has("draws")) add("figure", `figure_${drawing.add(index).size}`, index);
    if (effects.activities.has("prints")) add("printed", "printed", index);
    if (onlyComputes(graph, statement)) add("displayed", `displayed_cell_${index + 1}`, index);
  }
  return [...outputs.values()];
}
