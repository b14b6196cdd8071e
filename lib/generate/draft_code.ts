import { resolve } from "node:path";
import { type Analysis, analyzeNotebook } from "../lock/findings/mod.ts";
import { loadParser, suggestedArtifacts } from "../source/program/mod.ts";
import { findParameters, type Parameter } from "../source/program/parameters.ts";
import { globalUses } from "../source/program/uses.ts";
import { isDisplayedName, isErrorName } from "../running/record/output_names.ts";
import { groupBy, unique } from "../support/collections.ts";
import type { Draft } from "./code/draft.ts";
import { Names } from "./code/names.ts";
import type { RunFacts } from "./facts.ts";
import { fieldsOf, leanParameters, narrowed, packagesFor } from "./lean/narrow.ts";
import { ownModules } from "./lean/own_modules.ts";
import { type Lowered, lowerNotebook } from "./lower/notebook.ts";
import type { PackagePaths } from "./paths/types.ts";
import { plainReason } from "./plan/plain_reason.ts";
import { planStages } from "./plan/plan.ts";
import { segmentsOf } from "./plan/segments.ts";
import { segmentNames } from "./print/naming.ts";
import { scriptModules } from "./print/scripts.ts";
import { stageModules } from "./print/stages.ts";
import type { LeanSummary, PackageRequest, WrittenStage } from "./request.ts";

/** The notebook's own code, as modules. Paths start at the package's folder. */
export interface DraftCode {
  files: Map<string, string>;
  /** The project's own modules that a lean package takes along. */
  copies: Map<string, string>;
  functions: WrittenStage[];
  stages: WrittenStage[];
  needsIPython: boolean;
  /** These three are of the code that was kept. */
  analysis: Analysis;
  facts?: RunFacts;
  parameters: Parameter[];
  lean?: LeanSummary;
  /** Set when `run()` takes a root. */
  paths?: PackagePaths;
}

/** With `module`, all the code and its `run()` stand in that one module. */
export async function draftCode(
  request: PackageRequest,
  packageName: string,
  module?: string,
): Promise<DraftCode> {
  const { cwd, out, lean, engine } = request;
  const whole = await asItRan(request);
  const slice = lean && await narrowed({ ...request, analysis: whole }, lean);
  const { analysis, analysis: { graph }, facts } = slice ?? { analysis: whole, facts: request.facts };
  const parameters = lean ? leanParameters(whole.graph, graph, lean) : findParameters(analysis);
  const modules = facts && lean && lean.level !== "whole" ? [...ownModules(graph, facts, cwd)] : undefined;
  const parseCell = await loadParser();
  const trees = graph.cells.flatMap(({ syntax }) => [syntax.tree, ...[...syntax.embedded.values()].flat()]);
  const taken = new Set(trees.flatMap((tree) => globalUses(tree).uses.map((use) => use.name)));
  const newDraft = (): Draft => ({
    graph,
    facts,
    lean: lean && { ...lean, fields: fieldsOf(lean).map(({ name }) => name), isBare: !engine },
    copied: modules && new Set(modules.map(([path]) => path.split(/[./]/)[0])),
    module,
    cwd,
    parameters,
    names: new Names(packageName, graph, taken),
    parse: (source) => parseCell(source, () => false).tree,
    parseCell,
  });
  const printed = await modulesOf(newDraft, analysis, request);
  const inPackage = (file: string) => `src/${packageName}/${file}`;
  const files = new Map([...printed.files].map(([file, text]) => [inPackage(file), text]));
  const functions = printed.functions.map((stage) => ({ ...stage, module: inPackage(stage.module) }));
  const code = [...files.values(), ...modules?.map(([, { text }]) => text) ?? []];
  return {
    files,
    // A module that is already in its place stays the user's.
    copies: new Map(
      modules?.flatMap(([path, { from, text }]) =>
        from === resolve(out, "src", path) ? [] : [[`src/${path}`, text]]
      ),
    ),
    functions,
    stages: lean || functions[0]?.plain
      ? functions
      : [...groupBy(functions, ({ stage }) => stage).values()].map(asOne),
    needsIPython: Boolean(printed.needsIPython),
    analysis,
    facts: facts && lean
      ? { ...facts, packages: packagesFor(facts.packages, whole.graph, code, lean.loaded) }
      : facts,
    parameters,
    lean: slice?.summary,
  };
}

/** Functions if the notebook allows them, and the plainer form otherwise. */
async function modulesOf(
  newDraft: () => Draft,
  analysis: Analysis,
  { python, plain }: Pick<PackageRequest, "python" | "plain">,
): Promise<{ files: Map<string, string>; functions: WrittenStage[]; needsIPython: unknown }> {
  const draft = newDraft();
  const lowered = await lowerNotebook(draft, { python, isPlain: Boolean(plain) });
  const { needsIPython } = lowered;
  const segments = segmentsOf(lowered.pieces, analysis, Boolean(draft.lean));
  if (plain) {
    const names = segmentNames(segments, () => false).map((name) =>
      draft.module ? `${draft.module}_${name}` : name
    );
    const functions = segments.map(({ stage, cells }, at) => ({
      stage,
      module: `scripts/${names[at]}.py`,
      cells,
      plain,
    }));
    return { files: scriptModules(segments, names, lowered, draft), functions, needsIPython };
  }
  const plan = plainReason(lowered, draft) ?? planStages(segments, lowered, resultsOf(lowered, draft), draft);
  if (typeof plan === "string") return modulesOf(newDraft, analysis, { python, plain: plan });
  return { ...stageModules(plan, lowered, draft), needsIPython };
}

/** The notebook with the lines that IPython emptied, and a tag on each cell that was allowed to raise. */
function asItRan({ analysis, facts, cwd }: Pick<PackageRequest, "analysis" | "facts" | "cwd">) {
  if (!facts?.cellsWithEmptiedLines.size && !facts?.raised.size) return analysis;
  const cells = analysis.notebook.cells.map((cell) => ({
    ...cell,
    source: facts.cellsWithEmptiedLines.has(cell.index) ? cell.source.replace(/^[ \t]+$/gm, "") : cell.source,
    tags: facts.raised.has(cell.index) ? [...cell.tags, "raises-exception"] : cell.tags,
  }));
  return analyzeNotebook({ ...analysis.notebook, cells }, { cwd });
}

function asOne(functions: WrittenStage[]): WrittenStage {
  const all = (key: "inputs" | "outputs") => unique(functions.flatMap((one) => one[key] ?? []));
  return {
    ...functions[0],
    cells: functions.flatMap(({ cells }) => cells),
    inputs: all("inputs"),
    outputs: all("outputs"),
  };
}

function resultsOf({ pieces }: Lowered, { facts, graph, lean }: Draft): Set<string> {
  if (lean) return new Set(lean.fields);
  const shown = pieces.flatMap((piece) => piece.uses).map((use) => use.name).filter((name) =>
    isDisplayedName(name) || isErrorName(name)
  );
  return new Set([...facts?.variables ?? suggestedArtifacts(graph), ...shown]);
}
