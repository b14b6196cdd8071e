// The generator. Each notebook is sliced, lowered to plain Python and planned, and then all plans are printed.
// A whole package and a lean one differ in the results that they are asked for, and in what `run()` returns.
import { parametersIn } from "../lock/findings/analyze_parts.ts";
import { isDisplayedName, isErrorName } from "../running/record/output_names.ts";
import { type Graph, loadParser, suggestedArtifacts } from "../source/program/mod.ts";
import type { Parameter } from "../source/program/parameters.ts";
import { globalUses } from "../source/program/uses.ts";
import { unique } from "../support/collections.ts";
import type { Context } from "./code/context.ts";
import { Names } from "./code/names.ts";
import { boundNames } from "./code/piece.ts";
import type { RunFacts } from "./facts.ts";
import { type Lowered, lowerNotebook } from "./lower/notebook.ts";
import { withPaths } from "./lower/paths.ts";
import { forNewData, type NewData } from "./new_data.ts";
import { type PackagePaths, planPaths } from "./paths/mod.ts";
import { withBundles } from "./plan/bundles.ts";
import { plainReason } from "./plan/scope/plain_reason.ts";
import { planFunctions } from "./plan/plan.ts";
import { planProject } from "./plan/project.ts";
import { needsItsFolder } from "./plan/run.ts";
import { planScripts } from "./plan/scripts.ts";
import type { Planned } from "./plan/types.ts";
import { returningPredictor, takingStore } from "./predict/mod.ts";
import { printPlans } from "./print/modules.ts";
import type { LeanSummary, PackageRequest, WrittenStage } from "./request.ts";
import { fieldsOf, narrowed } from "./slice/narrow.ts";
import { notebooksOf } from "./slice/notebooks.ts";
import { ownModules } from "./slice/own_modules.ts";
import { packagesFor } from "./slice/packages.ts";
import { cellsApart } from "./steps/tags.ts";
import type { Step } from "./steps/types.ts";
import { byTopic, leanSummary, writtenStages } from "./summary.ts";
import { isProse, type Prose } from "../support/prose.ts";

/** The notebooks' own code, as modules. Paths start at the package's folder. */
export interface DraftCode {
  files: Map<string, string>;
  /** The project's own modules that a lean package takes along. */
  copies: Map<string, string>;
  /** One for each notebook. */
  plans: Planned[];
  functions: WrittenStage[];
  stages: WrittenStage[];
  needsIPython: boolean;
  /** These two are of the code that was kept. */
  facts?: RunFacts;
  parameters: Parameter[];
  lean?: LeanSummary;
  /** Set when `run()` takes a root. */
  paths?: PackagePaths;
  steps?: Step[];
  /** Why there is no predictor, if one was asked for. */
  unpredicted?: Prose;
}

export async function draftCode(request: PackageRequest, packageName: string): Promise<DraftCode> {
  const { analysis, facts, lean } = request;
  const parseCell = await loadParser();
  const parse = (source: string) => parseCell(source, () => false).tree;

  const notebooks = await Promise.all((await notebooksOf(request)).map(narrowed));
  const { seen, copies } = ownModules(notebooks, request, packageName, parse);
  const contexts = notebooks.map(({ graph, facts, lean, cwd, module, parameters }, at): Context => {
    const names = new Names(packageName, graph, namesIn(graph));
    return {
      graph,
      facts,
      lean,
      cwd,
      module,
      parameters,
      modules: seen[at],
      names,
      parse,
      parseCell,
      ...request.steps && { apart: cellsApart(graph.notebook, request.steps) },
    };
  });

  const { plans: own, paths, newData } = await planAll(contexts, contexts.map(() => request.plain), request);
  const { predictor } = newData;
  const isProject = notebooks.some(({ part }) => part);
  const plans = own.map((one) =>
    predictor ? { ...one, plan: (isProject ? takingStore : returningPredictor)(one.plan, predictor) } : one
  );

  const taken = new Set(contexts.flatMap(({ parameters }) => parameters.map(({ name }) => name)));
  const parts = notebooks.flatMap(({ part }, at) => part ? [{ ...plans[at], part }] : []);
  const parameters = parts.length
    ? (await parametersIn(analysis)).filter(({ name }) => taken.delete(name))
    : contexts[0].parameters;
  const { graph } = analysis;
  const whole = {
    ...contexts[0],
    graph,
    facts,
    lean,
    module: undefined,
    names: new Names(packageName, graph, new Set()),
  };
  const joined = isProject && planProject(parts, new Set(parameters.map(({ name }) => name)), whole);
  const project = joined
    ? [{ graph, context: whole, plan: predictor ? returningPredictor(joined, predictor) : joined }]
    : [];

  const all = [...plans, ...project];
  const inSteps = request.steps && (await import("./steps/mod.ts")).withSteps<Planned>(all, request.steps);
  const placed = inSteps?.plans ?? all;
  const printed = printPlans(placed);
  const files = new Map(
    [...printed.files, ...newData.files].map(([file, text]) => [`src/${packageName}/${file}`, text]),
  );
  const functions = placed.slice(0, plans.length).map((one) =>
    writtenStages(one, (stage) => `src/${packageName}/${printed.fileOf.get(stage)}`)
  );
  const code = [...files.values(), ...copies.values()];
  const summary = lean && leanSummary(notebooks, lean);
  return {
    files,
    copies: new Map([...copies].map(([path, text]) => [`src/${path}`, text])),
    plans,
    paths,
    functions: functions.flat(),
    stages: functions.flatMap((own) => lean || own[0]?.plain ? own : byTopic(own)),
    needsIPython: plans.some(({ needsIPython }) => needsIPython),
    facts: facts && lean ? { ...facts, packages: packagesFor(facts.packages, graph, code) } : facts,
    parameters,
    lean: summary && { ...summary, notes: [...summary.notes, ...newData.notes, ...inSteps?.notes ?? []] },
    steps: inSteps?.steps,
    unpredicted: newData.unpredicted,
  };
}

/** Functions where a notebook allows them. `reasons` holds, for each, why it must be scripts. */
async function planAll(
  given: readonly Context[],
  reasons: readonly (Prose | undefined)[],
  request: PackageRequest,
): Promise<{ plans: (Planned & { needsIPython: boolean })[]; paths?: PackagePaths; newData: NewData }> {
  // An earlier try has left its imports in the names.
  const contexts = given.map((one) => ({
    ...one,
    names: new Names(one.names.packageName, one.graph, one.names.taken),
  }));
  const { python } = request;
  const asWritten = await Promise.all(
    contexts.map((context, at) => lowerNotebook(context, { python, asScripts: !!reasons[at] })),
  );
  const { lowered: rooted, paths } = fromRoot(asWritten, contexts, request);
  const results = contexts.map((context, at) => resultsOf(rooted[at], context));
  const newData = await forNewData(rooted, contexts, results, request, reasons.find(Boolean));
  const { lowered } = newData;
  const plans = contexts.map((context, at) => {
    const [own, reason] = [lowered[at], reasons[at]];
    return reason
      ? planScripts(own, results[at], reason, context)
      : plainReason(own, context) ?? planFunctions(own, results[at], context);
  });
  const planned = plans.flatMap((plan, at) => {
    const [context, { graph, needsIPython }] = [contexts[at], lowered[at]];
    // Steps pass each value in a file of its own.
    return isProse(plan) ? [] : [{
      plan: request.steps ? plan : withBundles(plan, context),
      context,
      graph,
      needsIPython: !!needsIPython,
    }];
  });
  if (planned.length === plans.length) return { plans: planned, paths, newData };
  return planAll(given, plans.map((plan, at) => isProse(plan) ? plan : reasons[at]), request);
}

/** If the package has a root, the paths of all its notebooks start there. */
function fromRoot(
  lowered: Lowered[],
  contexts: Context[],
  request: PackageRequest,
): { lowered: Lowered[]; paths?: PackagePaths } {
  const { root } = request;
  if (!root) return { lowered };
  const code = contexts.map((context, at) => ({
    ...context,
    graph: lowered[at].graph,
    results: resultsOf(lowered[at], context),
    needsFolder: needsItsFolder(lowered[at], context),
  }));
  const isTaken = (name: string) => contexts.some(({ names }) => names.taken.has(name));
  const { paths, notebooks } = planPaths(code, {
    ...request,
    root,
    package: contexts[0].names.packageName,
    isTaken,
  });
  return { lowered: lowered.map((one, at) => withPaths(one, notebooks[at], root)), paths };
}

/** Every global that the notebook's code mentions. */
function namesIn({ cells }: Graph): Set<string> {
  const trees = cells.flatMap(({ syntax }) => [syntax.tree, ...[...syntax.embedded.values()].flat()]);
  return new Set(trees.flatMap((tree) => globalUses(tree).uses.map((use) => use.name)));
}

/** The variables that `run()` returns. */
function resultsOf({ pieces }: Lowered, { facts, graph, lean }: Context): string[] {
  if (lean) return unique(fieldsOf(lean).map(({ name }) => name));
  const shown = [...boundNames(pieces)].filter((name) => isDisplayedName(name) || isErrorName(name));
  return unique([...facts?.variables ?? suggestedArtifacts(graph), ...shown]);
}
