// Cuts the top level of the path into steps: functions that training and `predict` both call. A statement that is not
// the same for both, or that only calls a fitted object, stands in both places, each time in its own form.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { globalUses } from "../../source/program/uses.ts";
import { isBuiltin } from "../../source/program/walk/provided_names.ts";
import { unique } from "../../support/collections.ts";
import {
  beforesAsRuns,
  commentsOf,
  guarded,
  indented,
  isCompound,
  type Lines,
  linesAsWritten,
  type Run,
  runsOf,
  versionsOf,
} from "./blocks.ts";
import { liftedNames } from "./definitions.ts";
import { claimed, nameFrom } from "./naming.ts";
import type { PredictorPrinting } from "./printing.ts";

export interface Steps {
  /** By its place, the code that replaces a top-level statement. An empty text removes it. */
  replaced: Map<number, string>;
  functions: { name: string; lines: Lines }[];
  /** The body of `predict`, without its `return`. */
  applied: Lines;
}

interface OpenStep {
  runs: Run[];
  places: number[];
  /** It changes only the rows that it names, so training's other statements may run before it. */
  isSimple: boolean;
}

/** `results` are the variables that must outlive the last statement, for each notebook. */
export function stepsOf(printing: PredictorPrinting, results: string[][]): Steps {
  const cutter = new Cutter(printing, results);
  printing.program.statements.forEach((_, at) => cutter.take(at));
  cutter.close();
  return cutter;
}

class Cutter implements Steps {
  readonly replaced = new Map<number, string>();
  readonly functions: Steps["functions"] = [];
  readonly applied: Lines = [];
  /** The variables that training has so far, and those that `predict` has. */
  #inTraining = new Set<string>();
  #inPredict = new Set<string>();
  #open?: OpenStep;
  /** The last statement that was taken. The call of an open step goes after it. */
  #last = 0;

  constructor(readonly printing: PredictorPrinting, readonly results: string[][]) {}

  take(at: number): void {
    const { printing, printing: { program, path } } = this;
    const { node, notebook } = program.statements[at];
    if (notebook !== program.statements[at - 1]?.notebook) {
      this.close();
      [this.#inTraining, this.#inPredict] = [new Set(), new Set()];
    }
    printing.at = at;
    if (printing.moved.some((definition) => definition.at === at)) this.replaced.set(at, "");
    else if (!path.statements.has(node)) this.#takeTrainingOnly(node, at);
    else if (isCompound(node)) this.#add(at, runsOf(printing.scope, node), false);
    else this.#takeSimple(node, at);
    this.#last = at;
  }

  #takeTrainingOnly(node: SyntaxNode, at: number): void {
    const lines = linesAsWritten(this.printing.scope, node);
    if (this.#isLessonForNext(node, at)) return this.#add(at, [{ when: "fitting", lines }], true);
    if (!this.#canRunBefore(this.#mentions(node), at)) this.close();
    const namesMoved = node.descendants().some((one) => this.printing.movedAt(one));
    if (namesMoved) this.replaced.set(at, lines.join("\n"));
    for (const name of bound(node)) this.#inTraining.add(name);
  }

  #takeSimple(node: SyntaxNode, at: number): void {
    const { scope, path } = this.printing;
    const { above, after } = commentsOf(node);
    const { fitting: { befores: all, text }, applying, differing } = versionsOf(scope, node);
    if (differing >= applying.length || path.applying.has(node) || this.#isLoneCall(node)) {
      const own = versionsOf(scope, node, true).fitting;
      return this.#apart(at, [...above, ...own.befores.map(({ text }) => text), own.text + after], applying);
    }
    // In `df = pd.read_csv(path).dropna()`, only the reading differs.
    const cut = differing ? all.indexOf(all.filter(({ isLesson }) => !isLesson)[differing - 1]) + 1 : 0;
    const [opening, befores] = [all.slice(0, cut).map(({ text }) => text), all.slice(cut)];
    if (cut) this.#apart(at, opening, applying.slice(0, differing));
    // What is learned from other tables is learned where those are at hand.
    const early = befores.filter(({ text, isLesson }) => {
      const names = this.#mentions(this.#parsed([text]));
      return isLesson && !names.some((name) => this.#holdsRows(name, at) || this.#boundInStep(name)) &&
        (this.#open?.isSimple ?? true);
    });
    const runs = beforesAsRuns(befores.filter((one) => !early.includes(one)));
    this.#add(
      at,
      [{ when: "always", lines: above }, ...runs, { when: "always", lines: [text + after] }],
      !this.#callsMoved(node),
    );
    this.replaced.set(at, [...opening, ...early.map(({ text }) => text)].join("\n"));
  }

  /** Training and `predict` each get their own lines. */
  #apart(at: number, fitting: Lines, applying: Lines): void {
    this.close();
    this.replaced.set(at, fitting.join("\n"));
    this.applied.push(...applying.map((line) => line.replaceAll(`${this.printing.keyword}.rows`, "rows")));
    for (const name of bound(this.#parsed(fitting))) this.#inTraining.add(name);
    for (const name of bound(this.#parsed(applying))) this.#inPredict.add(name);
  }

  /** `df = clean(df)` is a step already. */
  #isLoneCall(node: SyntaxNode): boolean {
    const value = node.children[0]?.child("right") ?? node.children[0];
    return value?.type === "call" && !!this.printing.movedAt(value.children[0]);
  }

  #callsMoved(node: SyntaxNode): boolean {
    return node.descendants().some((one) => one.field === "function" && this.printing.movedAt(one));
  }

  /** `median = df.age.median()`, which only the statements of the path that follow it use. */
  #isLessonForNext(node: SyntaxNode, at: number): boolean {
    const { program: { statements }, path } = this.printing;
    const isLesson = (one: SyntaxNode, place: number) =>
      one.children[0]?.child("left")?.type === "identifier" && one.children[0].type === "assignment" &&
      !this.#holdsRows(bound(one)[0], place + 1);
    const reads = this.#mentions(node).filter((name) => !bound(node).includes(name));
    if (
      !isLesson(node, at) || !reads.length ||
      !reads.every((name) => this.#inPredict.has(name) || this.#boundInStep(name))
    ) return false;
    let [end, shared] = [at + 1, at];
    for (; statements[end]?.notebook === statements[at].notebook; end++) {
      const next = statements[end].node;
      const isSimpleStep = path.statements.has(next) && !path.applying.has(next) && !this.#isLoneCall(next) &&
        !isCompound(next);
      if (isSimpleStep && this.#isSharedAt(end)) shared = end;
      else if (
        path.statements.has(next) || !isLesson(next, end) ||
        this.#mentions(next).some((name) =>
          !bound(next).includes(name) && !reads.includes(name) &&
          !statements.slice(at, end).some((one) => bound(one.node).includes(name))
        )
      ) break;
    }
    return shared > at &&
      statements.slice(at, shared).every(({ node: one }) =>
        path.statements.has(one) || !this.#liveAfter(shared).has(bound(one)[0])
      );
  }

  #isSharedAt(place: number): boolean {
    const { printing, printing: { at } } = this;
    printing.at = place;
    const { isShared } = versionsOf(printing.scope, printing.program.statements[place].node);
    printing.at = at;
    return isShared;
  }

  #canRunBefore(names: string[], at: number): boolean {
    const open = this.#open;
    if (!open) return true;
    const inStep = this.#mentions(this.#parsed(open.runs.flatMap(({ lines }) => lines)));
    const own = bound(this.printing.program.statements[at].node);
    if (names.some((name) => inStep.includes(name) || this.#holdsRows(name, at))) return false;
    return open.isSimple || names.every((name) => own.includes(name) && !this.#inTraining.has(name));
  }

  #add(at: number, runs: Run[], isSimple: boolean): void {
    const open = this.#open ??= { runs: [], places: [], isSimple };
    open.runs.push(...runs);
    open.places.push(at);
    open.isSimple &&= isSimple;
    this.replaced.set(at, "");
  }

  close(): void {
    const open = this.#open;
    if (!open) return;
    this.#open = undefined;
    const { printing, printing: { program, path, keyword } } = this;
    const { store } = printing.scope;
    const body = guarded(open.runs, store);
    const tree = this.#parsed(body);
    const { uses, binds } = globalUses(tree);
    const [assigned, live] = [bound(tree), this.#liveAfter(this.#last)];
    const mutated = open.places.flatMap((at) => [...path.mutated.get(program.statements[at].node) ?? []]);
    const changed = unique([...assigned, ...mutated.filter((name) => this.#inPredict.has(name))]);
    const needed = changed.filter((name) => live.has(name));
    // A step that returned nothing would look as if it changed nothing.
    const outputs = needed.length
      ? needed
      : uses.map(({ name }) => name).filter((name) => this.#inPredict.has(name)).slice(0, 1);
    const unsure = outputs.filter((name) => !binds.has(name));
    const wanted = [
      ...uses.filter(({ action, exposed }) => action !== "bind" && exposed).map(({ name }) => name),
      ...unsure,
    ];
    const inputs = unique(wanted).filter((name) =>
      this.#isVariable(name) && (this.#inTraining.has(name) || !assigned.includes(name))
    );
    const [given, optional] = [true, false].map((is) =>
      inputs.filter((name) => this.#inPredict.has(name) === is)
    );
    const learns = uses.some(({ name }) => name === keyword);

    const typeOf = (name: string, at: number) =>
      path.holding[at]?.get(name) ? `${printing.imported("pandas")}.DataFrame` : printing.imported("Any");
    const types = outputs.map((name) => typeOf(name, this.#last));
    const signature = [
      ...given.map((name) => `${name}: ${typeOf(name, open.places[0] - 1)}`),
      ...learns ? [`${keyword}: ${printing.imported("Learned")}`] : [],
      ...optional.length
        ? ["*", ...optional.map((name) => `${name}: ${printing.imported("Any")} = None`)]
        : [],
    ];
    const name = claimed(this.#nameOf(open, outputs), program.taken);
    const lines = [
      ...optional.length
        ? [`"""Only training passes ${optional.map((one) => `\`${one}\``).join(", ")}."""`]
        : [],
      ...unsure.filter((one) => !inputs.includes(one)).map((one) => `${one} = None`),
      ...body,
      ...outputs.length ? [`return ${outputs.join(", ")}`] : [],
    ];
    const returns = types.length > 1 ? `tuple[${types.join(", ")}]` : types[0] ?? "None";
    this.functions.push({
      name,
      lines: [`def ${name}(${signature.join(", ")}) -> ${returns}:`, ...indented(lines)],
    });

    const call = (extra: string[]) =>
      `${outputs.length ? `${outputs.join(", ")} = ` : ""}${name}(${
        [...given, ...learns ? [keyword] : [], ...extra].join(", ")
      })`;
    const last = program.statements[this.#last].node;
    const before = this.replaced.get(this.#last) ?? last.code;
    this.replaced.set(
      this.#last,
      [before, call(optional.map((one) => `${one}=${one}`))].filter(Boolean).join("\n"),
    );
    this.applied.push(call([]));
    for (const output of outputs) [this.#inTraining, this.#inPredict].forEach((names) => names.add(output));
  }

  /** By the one or two columns that it sets, and else by what it returns. */
  #nameOf({ places }: OpenStep, outputs: string[]): string {
    const { statements } = this.printing.program;
    const targets = places.flatMap((at) => statements[at].node.descendants()).filter((one) =>
      one.field === "left" && one.type === "subscript"
    );
    const columns = unique(
      targets.flatMap((target) => target.last.type === "string" ? nameFrom(target.last.text) : []),
    );
    const isAfterModel = this.applied.some((line) => /\.predict\w*\(/.test(line));
    const subject = columns.length && columns.length < 3
      ? columns.join("_and_")
      : columns.length
      ? "columns"
      : outputs.at(-1) ?? "tables";
    return `${isAfterModel ? "finish" : "prepare"}_${subject.toLowerCase()}`;
  }

  #parsed(lines: Lines): SyntaxNode {
    return this.printing.program.parse(lines.join("\n"));
  }

  #isVariable(name: string): boolean {
    const { program, imports, keyword, moved } = this.printing;
    if (this.#inTraining.has(name)) return !program.imports.has(name);
    return name !== keyword && !isBuiltin(name) && !program.imports.has(name) && !imports.has(name) &&
      !moved.some(({ movedName }) => movedName === name);
  }

  /** The variables that some code names, itself or through the notebook's functions. */
  #mentions(node: SyntaxNode): string[] {
    const { program, at } = this.printing;
    return unique(
      globalUses(node).uses.flatMap(({ name }) => {
        const definition = program.definitionFor(name, at);
        return [name, ...definition ? liftedNames(definition).map(({ expression }) => expression) : []];
      }),
    ).filter((name) => this.#isVariable(name));
  }

  #holdsRows(name: string, at: number): boolean {
    return this.#inPredict.has(name) || !!this.printing.path.holding[at - 1]?.has(name);
  }

  #boundInStep(name: string): boolean {
    return !!this.#open?.places.some((at) => bound(this.printing.program.statements[at].node).includes(name));
  }

  /** The variables that may be read after statement `at`, before anything binds them again. */
  #liveAfter(at: number): Set<string> {
    const { statements } = this.printing.program;
    const { notebook } = statements[at];
    const live = new Set(this.results[notebook]);
    const always = new Set<string>();
    for (let place = statements.length - 1; place >= 0; place--) {
      if (statements[place].notebook !== notebook) continue;
      const { uses, binds } = usesOf(statements[place].node);
      for (const use of uses) if (use.deferredBy?.type === "function_definition") always.add(use.name);
      if (place <= at) continue;
      for (const name of binds) live.delete(name);
      for (const use of uses) if (use.action !== "bind" && use.exposed) live.add(use.name);
    }
    return new Set([...live, ...always]);
  }
}

const USES = new WeakMap<SyntaxNode, ReturnType<typeof globalUses>>();

function usesOf(node: SyntaxNode): ReturnType<typeof globalUses> {
  if (!USES.has(node)) USES.set(node, globalUses(node));
  return USES.get(node)!;
}

function bound(node: SyntaxNode): string[] {
  return unique(
    usesOf(node).uses.filter(({ action, deferredBy }) => action === "bind" && !deferredBy).map(({ name }) =>
      name
    ),
  );
}
