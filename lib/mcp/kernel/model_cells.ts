// Makes each cell's model from the program model, and from what its runs were seen to do.
import { dirname, resolve } from "node:path";
import { type Cell, runnableCells } from "../../source/notebook/notebook.ts";
import type { Cells } from "../../source/notebook/revision.ts";
import type { Action, Setting } from "../../source/program/effects/subjects.ts";
import {
  type CellFacts,
  effectsOf,
  type Graph,
  knownTouches,
  type Statement,
  type Subject,
  subjects,
} from "../../source/program/mod.ts";
import { rememberedByText } from "../../source/program/remembered.ts";
import { logicalLines } from "../../source/program/syntax/logical_lines.ts";
import { groupBy } from "../../support/collections.ts";
import { sha256 } from "../../support/hash.ts";
import type { CellModel, Sightings } from "./cell_model.ts";

type Touches = Record<Action, Set<Subject>>;

/** Syntax that may give a new object, or another value, each time that it runs. */
const VARIES = /^(call|list|set|dictionary|\w+_comprehension|generator_expression|block|decorator|await)$/;

/** The runnable cells, in order. Without a graph, no cell needs another. */
export function modelCells(
  { notebook, keys }: Cells,
  graph: Graph | undefined,
  seen: Sightings,
): CellModel[] {
  const facts = new Map(graph?.cells.map((facts) => [facts.cell.index, facts]));
  const modeller = graph && new Modeller(graph, seen);
  return runnableCells(notebook).map(({ index, source: code }) => {
    const model = {
      key: keys[index],
      index,
      code,
      needs: new Map(),
      writes: new Map(),
      settings: new Map(),
      sees: new Set<Setting>(),
    };
    const parsed = facts.get(index);
    if (parsed && !parsed.syntax.error) modeller?.fill(model, parsed);
    return model;
  });
}

class Modeller {
  readonly #exposed;
  readonly #imports;
  readonly #ownModules: Set<string>;
  /** The last cell so far that wrote each subject. */
  readonly #writers = new Map<Subject, CellModel>();
  /** What the last statement that wrote each subject has in `CellModel.writes`. */
  readonly #constants = new Map<Subject, string | undefined>();
  #fromWildcards: string[] = [];

  constructor(readonly graph: Graph, readonly seen: Sightings) {
    this.#ownModules = new Set(seen.modules.values());
    this.#exposed = groupBy(exposedNames(graph), ([cell]) => cell.index);
    const imports = [...graph.bindings.values()].flat().filter(({ kind }) => kind === "import");
    this.#imports = groupBy(imports, ({ statement }) => statement);
  }

  fill(model: CellModel, { syntax, statements, imports }: CellFacts): void {
    const seen = this.seen.cells.get(model.key);
    if (syntax.cellMagics.every(({ body }) => body !== "foreign")) model.code = withoutComments(syntax.code);
    model.importsOwnModule = seen?.loadsModules || [...imports].some((name) => this.#ownModules.has(name));
    model.code += this.#moduleEdits(model.importsOwnModule);
    model.fromWildcards = this.#fromWildcards;
    const [reads, sets] = [
      new Set<Subject>(this.#exposed.get(model.index)?.map(([, name]) => subjects.name(name))),
      new Set<Subject>(),
    ];
    for (const statement of statements) {
      const touches = this.#touchesOf(statement, seen?.unsure);
      for (const subject of [...touches.reads, ...touches.changes]) {
        if (!sets.has(subject)) reads.add(subject);
      }
      touches.sets.forEach((subject) => sets.add(subject));
      this.#noteWrites(model, statement, touches);
    }
    const hasWildcard = this.graph.wildcards.some(({ cell }) => cell.index === model.index);
    for (const [subject, action] of seen?.actions ?? []) {
      if (sets.has(subject)) continue;
      if (hasWildcard && subject.kind === "name" && !this.#writers.has(subject)) {
        // It is part of the setting that a wildcard counts as.
        this.#fromWildcards = [...this.#fromWildcards, subject.name];
        continue;
      }
      if (action !== "sets") reads.add(subject);
      if (action !== "reads") model.writes.set(subject, undefined);
      if (subject.kind !== "setting") continue;
      model.settings.set(model.key, subject.setting);
      model.sees.add(subject.setting);
    }
    for (const subject of reads) {
      const writer = this.#writers.get(subject);
      if (writer || subject.kind === "name") model.needs.set(subject, writer);
    }
    for (const [subject, constant] of model.writes) {
      // A stream that nothing has seeded has no state that a clean run would give it.
      if (subject.kind === "stream" && !sets.has(subject) && !this.#writers.has(subject)) {
        model.writes.delete(subject);
      } else this.#writers.set(subject, model);
      this.#constants.set(subject, constant);
    }
  }

  /** What the statement is known to touch, with whole paths. What it only may change is left for its run to show, unless that is `unsure`. */
  #touchesOf(statement: Statement, unsure?: Set<Subject>): Touches {
    const folder = dirname(this.graph.notebook.path);
    const known = (action: Action) =>
      new Set(
        knownTouches(this.graph, statement, action).map((subject) =>
          subject.kind === "file" ? subjects.file(resolve(folder, subject.path)) : subject
        ),
      );
    const [reads, sets, changes] = [known("reads"), known("sets"), known("changes")];
    if (this.graph.wildcards.some((wildcard) => wildcard.statement === statement)) {
      changes.add(subjects.setting("process"));
    }
    const mayChange = effectsOf(this.graph).byStatement.get(statement)?.touches.changes;
    for (const subject of unsure ?? []) if (mayChange?.has(subject)) changes.add(subject);
    return { reads, sets, changes };
  }

  /** Imports, literals, functions, seeds and settings are constants, so running their cell again invalidates nothing. */
  #noteWrites(model: CellModel, statement: Statement, touches: Touches): void {
    const { node, escape } = statement;
    const code = withoutComments(node.code.slice(node.start, escape?.end ?? node.end));
    const inputs = [...[...touches.reads].filter((subject) => subject.kind === "name"), ...touches.changes]
      .map((subject) => this.#constants.has(subject) ? this.#constants.get(subject) : "");
    const edits = this.#moduleEdits(model.importsOwnModule && code.includes("import"));
    const isConstant = isRepeatable(statement, touches) && !inputs.includes(undefined);
    const constant = isConstant ? hashOf(JSON.stringify([code, inputs, edits])) : undefined;
    const written = new Map<Subject, string | undefined>();
    for (const subject of [...touches.sets, ...touches.changes]) {
      written.set(subject, subject.kind === "submodule" ? subject.module : constant);
      if (subject.kind === "setting") model.settings.set(code + edits, subject.setting);
    }
    for (
      const { name, origin = "" } of node.type.startsWith("import") && this.#imports.get(statement) || []
    ) {
      written.set(
        subjects.name(name),
        origin + this.#moduleEdits(this.#ownModules.has(origin.split(".")[0])),
      );
    }
    if (!isConstant || !written.size) {
      for (const subject of touches.reads) if (subject.kind === "setting") model.sees.add(subject.setting);
      // It may draw from a stream that its cell has seeded.
      for (const subject of model.writes.keys()) {
        if (subject.kind === "stream") written.set(subject, undefined);
      }
    }
    for (const [subject, constant] of written) {
      model.writes.set(subject, constant);
      this.#constants.set(subject, constant);
    }
  }

  #moduleEdits(matters?: boolean): string {
    return matters && this.seen.moduleEdits ? `\n# ${this.seen.moduleEdits}` : "";
  }
}

/** Whether the same inputs give the same result, with no new object that other names could come to share. */
function isRepeatable({ node, escape }: Statement, { sets, changes }: Touches): boolean {
  const onlySetsUp = [...sets].every((subject) => subject.kind === "stream") &&
    [...changes].every((subject) => ["setting", "disk"].includes(subject.kind));
  if (onlySetsUp && sets.size + changes.size > 0) return true;
  const body = node.type === "function_definition" ? node.child("body") : undefined;
  return !escape && !changes.size &&
    !node.descendants((part) => part !== body).some((part) => part !== body && VARIES.test(part.type));
}

/** The names whose earlier value a cell may read, or may leave in place for a later cell to read. */
function* exposedNames({ reads }: Graph): Iterable<[Cell, string]> {
  for (const { cell, name, sure, sources } of reads) {
    const first = sure ? Math.min(...sources.map((source) => source.cell.index)) : -1;
    for (const site of [{ cell }, ...sources]) if (first < site.cell.index) yield [site.cell, name];
  }
}

const withoutComments = rememberedByText((code) => {
  return [...logicalLines(code)].map(({ indent, start, gaps, codeEnd }) => {
    const starts = [start, ...gaps.map((gap) => gap.end)];
    const pieces = starts.map((from, at) => code.slice(from, gaps[at]?.start ?? codeEnd).trim());
    return indent + pieces.filter(Boolean).join(" ");
  }).join("\n");
});

const hashOf = rememberedByText(sha256);
