import { resolve } from "node:path";
import { analyzeParts, parametersIn } from "../../lock/findings/analyze_parts.ts";
import { loadParser } from "../../source/program/mod.ts";
import { ownNames, type Part } from "../../source/program/parts.ts";
import { isDisplayedName } from "../../running/record/output_names.ts";
import { portableRelative } from "../../support/paths.ts";
import { type DraftCode, draftCode } from "../draft_code.ts";
import type { RunFacts } from "../facts.ts";
import type { LeanRequest, LeanSummary, PackageRequest } from "../request.ts";
import { pipelineOfModules } from "./pipeline.ts";
import { type Module, withSharedDefinitions } from "./shared.ts";

/** The code of several notebooks: a module for each, one for what they repeat, and a `run()` that runs them in order. */
export async function joinedCode(request: PackageRequest, packageName: string): Promise<DraftCode> {
  const { analysis: whole, facts, lean } = request;
  const modules: Module[] = [];
  for (const { part, ...analysis } of await analyzeParts(whole)) {
    if (!part) continue;
    const cwd = resolve(request.cwd, part.folder);
    const own = {
      analysis,
      cwd,
      facts: facts && factsOfPart(facts, part, (name) => portableRelative(cwd, resolve(request.cwd, name))),
      lean: lean && leanOfPart(lean, part),
    };
    modules.push({ part, code: await draftCode({ ...request, ...own }, packageName, part.name) });
  }
  const codes = modules.map(({ code }) => code);
  const taken = new Set(codes.flatMap(({ parameters }) => parameters.map(({ name }) => name)));
  const parameters = (await parametersIn(whole)).filter(({ name }) => taken.delete(name));
  const parseCell = await loadParser();
  const parse = (source: string) => parseCell(source, () => false).tree;
  const files = withSharedDefinitions(modules, packageName, parse);
  files.set(
    `src/${packageName}/pipeline.py`,
    pipelineOfModules(modules, parameters, { ...request, package: packageName }, parse),
  );
  return {
    files,
    copies: new Map(codes.flatMap(({ copies }) => [...copies])),
    functions: codes.flatMap(({ functions }) => functions),
    stages: codes.flatMap(({ stages }) => stages),
    needsIPython: codes.some(({ needsIPython }) => needsIPython),
    analysis: whole,
    facts: facts && { ...facts, packages: packagesOf(codes) },
    parameters,
    lean: lean && summaryOf(codes.flatMap(({ lean }) => lean ?? []), lean),
  };
}

function factsOfPart(facts: RunFacts, part: Part, fromItsFolder: (name: string) => string): RunFacts {
  const moved = (names: string[]) =>
    names.map((name) => /^([/~]|\w:)/.test(name) ? name : fromItsFolder(name));
  return {
    ...facts,
    variables: ownNames(part, facts.variables),
    inputs: moved(facts.inputs),
    outputs: moved(facts.outputs),
  };
}

function leanOfPart(lean: LeanRequest, part: Part): LeanRequest {
  const results = lean.results.filter(({ notebook }) => notebook === part.file).map((result) => {
    const [output = result.output] = result.kind === "file" ? [] : ownNames(part, [result.output]);
    return {
      ...result,
      output,
      name: isDisplayedName(output) || result.kind === "printed" ? result.name : output,
    };
  });
  return { ...lean, results };
}

/** What any of the modules imports is a direct dependency. */
function packagesOf(codes: DraftCode[]): RunFacts["packages"] {
  const all = (group: "direct" | "indirect") =>
    codes.flatMap(({ facts }) => Object.entries(facts?.packages[group] ?? {}));
  const direct = Object.fromEntries(all("direct"));
  return { direct, indirect: Object.fromEntries(all("indirect").filter(([name]) => !(name in direct))) };
}

function summaryOf(summaries: LeanSummary[], { level }: LeanRequest): LeanSummary {
  const sum = (side: "before" | "after") => summaries.reduce((all, { lines }) => all + lines[side], 0);
  return {
    level,
    dropped_cells: summaries.flatMap(({ dropped_cells }) => dropped_cells),
    lines: { before: sum("before"), after: sum("after") },
    notes: summaries.flatMap(({ notes }) => notes),
  };
}
