// Prints plans as Python modules, each with the imports that its code needs.
import { globalUses } from "../../source/program/uses.ts";
import { remembered } from "../../source/program/remembered.ts";
import { titleOfNotebook } from "../../source/program/parts.ts";
import { append, groupBy, unique } from "../../support/collections.ts";
import type { Context } from "../code/context.ts";
import { postponesAnnotations } from "../code/future.ts";
import { boundName, type Import, importBlock, rootOf } from "../code/imports.ts";
import { joinPieces, type Piece } from "../code/piece.ts";
import { comment, docstring, wrapped } from "../code/text.ts";
import { enablesOthers, mayActUnused } from "../plan/scope/imports.ts";
import { annotationNames, isInString, usesInPlan } from "../plan/scope/string_reads.ts";
import type { Definition, Planned, Stage } from "../plan/types.ts";
import { runText, stageText } from "./functions.ts";
import { definitionModules, PURPOSES, repeatedDefinitions, SHARED, stageModules } from "./layout.ts";
import { cellNumbers, homesOf } from "../../source/notebook/cell_names.ts";

const FUTURE: Import = { module: "__future__", member: "annotations" };

interface Module {
  about: string;
  imports: Import[];
  definitions: Definition[];
  functions: string[];
}

export interface Printed {
  /** By path, from the package's own folder. */
  files: Map<string, string>;
  fileOf: Map<Stage, string>;
}

export function printPlans(notebooks: readonly Planned[]): Printed {
  const [files, fileOf] = [new Map<string, string>(), new Map<Stage, string>()];
  const shared = repeatedDefinitions(notebooks, namesIn);
  const modules = new Map<string, Module[]>();
  for (const notebook of notebooks) {
    const { plan, context } = notebook;
    const moduleOf = stageModules(notebook);
    for (const stage of plan.stages) {
      fileOf.set(stage, plan.scripts ? `scripts/${stage.name}.py` : fileOfModule(moduleOf(stage)));
      if (plan.scripts) files.set(`scripts/${stage.name}.py`, scriptText(stage, context));
    }
    const functions = groupBy(plan.scripts ? [] : plan.stages, moduleOf);
    for (const [name, module] of modulesOf(notebook, functions, shared)) append(modules, name, module);
  }
  for (const [name, parts] of modules) {
    files.set(fileOfModule(name), moduleText(parts, notebooks[0].context.names.packageName));
  }
  return { files, fileOf };
}

function fileOfModule(module: string): string {
  return `${module.replaceAll(".", "/")}.py`;
}

const usesIn = remembered(({ plan, context }: Planned) => usesInPlan(plan, context));

/** The globals that the pieces name, in strings and annotations too. */
function namesIn(pieces: Piece[], notebook: Planned): string[] {
  return pieces.flatMap((
    piece,
  ) => [...usesIn(notebook)(piece).map(({ name }) => name), ...annotationNames(piece, notebook.context)]);
}

function modulesOf(
  notebook: Planned,
  stages: Map<string, Stage[]>,
  shared: Set<Definition>,
): Map<string, Module> {
  const { plan, context } = notebook;
  const { names, parse, graph } = context;
  const main = context.module ?? "pipeline";
  const functions = new Map(
    [...stages].map(([module, own]) => [module, own.map((stage) => stageText(stage, context))]),
  );
  append(functions, main, runText(plan, context));
  for (const [module, text] of plan.functions ?? []) append(functions, module, text);
  const used = new Map([...functions].map(([module, texts]) => {
    const statements = stages.get(module)?.flatMap((stage) => stage.statements) ?? [];
    const inText = globalUses(parse(texts.join("\n"))).uses.map(({ name }) => name);
    const quoted = module === main || plan.functions?.has(module)
      ? plan.keywords.flatMap(({ type }) => type.match(/\w+/g) ?? [])
      : [];
    return [module, new Set([...inText, ...quoted, ...namesIn(statements, notebook)])];
  }));
  const homes = definitionModules(notebook, used, (pieces) => namesIn(pieces, notebook));
  for (const definition of plan.definitions) if (shared.has(definition)) homes.set(definition.name, SHARED);
  const definitions = groupBy(plan.definitions, ({ name }) => homes.get(name) ?? main);
  for (const [module, own] of definitions) {
    used.set(
      module,
      new Set([...used.get(module) ?? [], ...namesIn(own.flatMap(({ statements }) => statements), notebook)]),
    );
  }
  for (const [module, own] of stages) for (const { name } of own) homes.set(name, module);

  const everUsed = plan.imports.filter((one) => [...used.values()].some((own) => own.has(boundName(one))));
  const isForEffect = (one: Import) =>
    !everUsed.some((other) =>
      boundName(other) === boundName(one) || one.member && other.module === one.module
    ) &&
    mayActUnused(one, plan.imports, names.packageName);
  const commented = new Set<Import>();
  return new Map([...used].map(([module, own]) => {
    const isUsed = (one: Import) => own.has(boundName(one));
    const code = [...stages.get(module) ?? [], ...definitions.get(module) ?? []].flatMap(({ statements }) =>
      statements
    );
    const uses = code.flatMap(usesIn(notebook));
    // A formula or a query can name what no code does, and a linter must not remove that import.
    const isOnlyInStrings = (name: string) =>
      uses.some((use) => use.name === name) && uses.every((use) => use.name !== name || isInString(use));
    const isKept = (one: Import) =>
      module === main && isForEffect(one) ||
      enablesOthers(one) && plan.imports.some((other) => isUsed(other) && rootOf(other) === rootOf(one));
    const imports: Import[] = [
      ...postponesAnnotations(context) ? [FUTURE] : [],
      ...plan.imports.filter((one) => isUsed(one) || isKept(one)).map((one) => {
        const comments = commented.has(one) ? "" : one.comments;
        commented.add(one);
        return { ...one, comments, isUnused: !isUsed(one) || isOnlyInStrings(boundName(one)) };
      }),
      ...[...names.imports].flatMap(([name, one]) => own.has(name) ? [one] : []),
      ...[...homes].filter(([name, home]) =>
        home !== module && own.has(name) && !(name === "run" && module === main)
      )
        .map(([member, home]) => ({
          module: `${names.packageName}.${home}`,
          member,
          isUnused: isOnlyInStrings(member),
        })),
    ];
    const about = module === main
      ? `The pipeline of ${titleOfNotebook(graph.notebook)}.\n\n${wrapped(plan.prose)}`.trimEnd()
      : module.startsWith("steps.")
      ? `The step ${module.slice("steps.".length)}.`
      : PURPOSES[module.replace(/.*_/, "")];
    return [module, {
      about,
      imports,
      definitions: definitions.get(module) ?? [],
      functions: functions.get(module) ?? [],
    }];
  }));
}

/** Several notebooks may each have a part in one module. */
function moduleText(parts: Module[], packageName: string): string {
  const all = parts.flatMap(({ definitions }) => definitions);
  const definitions = all.filter(({ name }, at) => all.findIndex((other) => other.name === name) === at);
  const constants = definitions.filter(({ kind }) => kind === "constant").flatMap(({ statements }) =>
    statements
  );
  const head = [
    docstring(parts[0].about),
    importBlock(parts.flatMap(({ imports }) => imports), packageName),
    constants.map(({ text }) => text).join("\n"),
  ];
  const code = definitions.filter(({ kind }) => kind === "code").map(({ statements }) =>
    joinPieces(statements)
  );
  return `${
    [head.filter(Boolean).join("\n\n"), ...code, ...parts.flatMap(({ functions }) => functions)].join(
      "\n\n\n",
    )
  }\n`;
}

function scriptText({ cells, statements }: Stage, context: Context): string {
  // A docstring would replace the namespace's own.
  const about = comment(
    `From ${
      cellNumbers(unique(cells), homesOf(context.graph.notebook))
    }. It runs after the scripts before it, with their variables.`,
  );
  const future = importBlock(postponesAnnotations(context) ? [FUTURE] : [], context.names.packageName);
  return `${[about, future, joinPieces(statements)].filter(Boolean).join("\n\n")}\n`;
}
