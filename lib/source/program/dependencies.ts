import { append, groupBy } from "../../support/collections.ts";
import { type Effects, effectsOf, STATE } from "./effects.ts";
import { dottedName } from "./expressions.ts";
import type { Binding, CellFacts, Graph, Mutation, Read, Site, Statement } from "./graph.ts";
import { isPlotHandle } from "./names.ts";
import { remembered } from "./remembered.ts";
import { Sharing } from "./sharing.ts";

/** A subject is a global's name, or state that no name holds, in angle brackets: `<numpy.random>`, `<file a.csv>`. */
export interface Need {
  on: Statement;
  subject: string;
}

/** The subjects whose earlier state code reads, those that it replaces whole, and those that it changes in place. */
export type Touches = Record<"reads" | "sets" | "changes", Set<string>>;

/** Estimators whose `fit` forgets an earlier one. */
const REFITS = /^(?:sklearn|imblearn|xgboost|lightgbm|catboost)\./;

export const dependenciesOf = remembered((graph: Graph) => new Dependencies(graph));

/** What each statement needs: through names, changes in place, random streams, pyplot, files and settings. */
export class Dependencies {
  readonly #needs = new Map<Statement, Need[]>();
  readonly #touches = new Map<Statement, Touches>();
  /** The last statement that changed each object or state, and the last that fitted each estimator. */
  readonly #changed = new Map<Binding | string, Statement>();
  readonly #fitted = new Map<Binding, Statement>();
  /** The state that using an object changes: the file of a handle, the stream of an unseeded estimator. */
  readonly #carried = new Map<Binding, string[]>();
  /** By name and then by text, the statements such as `import a.b`. */
  readonly #submodules = new Map<string, Map<string, Binding>>();
  readonly #globals: Set<Binding>;
  readonly #sharing: Sharing;

  constructor(readonly graph: Graph) {
    this.#sharing = new Sharing(graph.resolved);
    this.#globals = new Set([...graph.bindings.values()].flat());
    const [reads, mutations] = [byStatement(graph.reads), byStatement(graph.mutations)];
    const [bindings, deletions] = [byStatement([...this.#globals]), byStatement(graph.deletions)];
    let cell;
    for (const [statement, effects] of effectsOf(graph)) {
      if (statement.cell !== cell) this.#changed.delete(STATE.figures);
      cell = statement.cell;
      if (effects.seesAll) {
        this.#needs.set(statement, [...this.#touches.keys()].map((on) => ({ on, subject: "<names>" })));
      }
      const sets = new Set([...bindings(statement), ...deletions(statement)].map(({ name }) => name));
      this.#touches.set(statement, { reads: new Set(), sets, changes: new Set() });
      const moved = reads(statement).flatMap((read) => this.#read(read));
      const handedOver = effects.handedOver.flatMap((node) => this.#sharing.named(node))
        .flatMap((binding) => this.#changedWith(binding));
      for (const mutation of mutations(statement)) this.#mutate(mutation);
      for (const object of [...moved, ...handedOver]) this.#change(statement, object);
      this.#touchStates(statement, effects, bindings(statement));
      for (
        const one of bindings(statement).filter(({ node }) =>
          node.parent?.type === "dotted_name" && node.outer.last !== node
        )
      ) {
        this.#submodules.set(one.name, new Map(this.#submodules.get(one.name)).set(one.node.outer.text, one));
      }
      // After `fig, ax = plt.subplots()`, what is drawn on `ax` shows in `fig`.
      const [figure, ...axes] = bindings(statement).filter(isPlotHandle);
      this.#sharing.store(figure, axes);
    }
    for (const facts of graph.cells) this.#tieTogether(facts);
    // A function that is kept must find its globals, even where nothing was seen to call it.
    for (const { statement, reads, order } of graph.deferred) {
      for (const { name } of reads.filter((node) => !graph.resolved.has(node))) {
        const all = graph.bindings.get(name) ?? [];
        this.#need(statement, (all.findLast((one) => one.order < order) ?? all[0])?.statement, name);
      }
    }
  }

  needs(statement: Statement): Need[] {
    return this.#needs.get(statement) ?? [];
  }

  /** What the statements touch between them. */
  touches(...statements: Statement[]): Touches {
    const all = (action: keyof Touches) =>
      new Set(statements.flatMap((one) => [...this.#touches.get(one)?.[action] ?? []]));
    return { reads: all("reads"), sets: all("sets"), changes: all("changes") };
  }

  /** The statements, and all that they need. `follows` may pass over a need. */
  slice(statements: Iterable<Statement>, follows = (_: Need, _by: Statement) => true): Set<Statement> {
    const found = new Set(statements);
    for (const one of found) for (const need of this.needs(one)) if (follows(need, one)) found.add(need.on);
    return found;
  }

  /** The statements, and all that needs them. */
  reach(statements: Iterable<Statement>): Set<Statement> {
    const users = new Map<Statement, Statement[]>();
    for (const [user, needs] of this.#needs) for (const { on } of needs) append(users, on, user);
    const found = new Set(statements);
    for (const one of found) users.get(one)?.forEach((user) => found.add(user));
    return found;
  }

  /** The statements that leave a global as it is when the run ends. */
  makersOf(name: string): Statement[] {
    return (this.graph.final.get(name) ?? []).flatMap((binding) => [
      binding.statement,
      ...this.#sharing.reachable(binding, true)
        .flatMap((object) => [this.#changed.get(object) ?? [], this.#fitted.get(object) ?? []].flat()),
    ]);
  }

  #need(statement: Statement, on: Statement | undefined, subject: string): void {
    if (on && on !== statement) append(this.#needs, statement, { on, subject });
  }

  #touch(statement: Statement, action: keyof Touches, subject: string): void {
    // No figure outlives its cell, so it is nothing that a kernel holds.
    if (subject !== STATE.figures) this.#touches.get(statement)?.[action].add(subject);
  }

  /** Notes what a read needs, and returns the objects that being used changes. */
  #read({ statement, name, node, sources, sure, deletion, order }: Read): Binding[] {
    if (!sure || sources.some((source) => source.statement !== statement)) {
      this.#touch(statement, "reads", name);
    }
    // `import a.b` adds to what `import a` bound.
    const parts = sources[0]?.kind === "import" ? [...this.#submodules.get(name)?.values() ?? []] : [];
    const stars = this.graph.wildcards.filter((one) =>
      one.order < order && one.order > (sources[0]?.order ?? -1)
    );
    for (const site of [...sources, ...parts, ...stars, deletion]) {
      this.#need(statement, site?.statement, name);
    }
    const refits = node.field === "object" && node.outer.last.text === "fit";
    const objects = sources.flatMap((source) => this.#sharing.reachable(source, true));
    for (const object of objects) {
      const subject = this.#globals.has(object) ? object.name : name;
      if (object.statement !== statement) this.#touch(statement, "reads", subject);
      this.#need(statement, this.#changed.get(object), subject);
      if (!refits && !this.#sharing.isOnlyKept(node)) {
        this.#need(statement, this.#fitted.get(object), subject);
      }
    }
    return objects.filter((object) => this.#sharing.movesOn(object) || this.#carried.has(object));
  }

  /** What a method of unknown effect may change: the object, what it is a part of, and the instances that it holds. */
  #changedWith(binding: Binding): Binding[] {
    const held = this.#sharing.reachable(binding, true).filter((one) => this.#sharing.isInstance(one));
    return [...this.#sharing.reachable(binding, false), ...held];
  }

  #mutate({ statement, binding, node, how }: Mutation): void {
    if (binding.kind === "import") return;
    const isRefit = how === "`.fit()`" && REFITS.test(dottedName(this.graph.resolved, node)) &&
      node.type === "identifier" && node.outer.outer.statement === statement.node &&
      !binding.statement.node.text.includes("warm_start");
    if (isRefit) {
      for (const object of this.#changedWith(binding)) this.#fitted.set(object, statement);
      return this.#touch(statement, "changes", binding.name);
    }
    const isFit = how.startsWith("`.fit");
    const objects = isFit ? this.#changedWith(binding) : this.#sharing.reachable(binding, false);
    for (const object of objects) this.#change(statement, object);
    const stored = node.parent?.child("right") ?? node.parent?.parent?.child("arguments");
    if (stored && !isFit && !/^(?:numpy|pandas)\./.test(binding.origin ?? "")) {
      this.#sharing.store(binding, this.#sharing.named(stored));
    }
  }

  #change(statement: Statement, object: Binding): void {
    for (const state of this.#carried.get(object) ?? []) this.#touchState(statement, state, "changes");
    this.#need(statement, this.#changed.get(object), object.name);
    this.#changed.set(object, statement);
    if (this.#globals.has(object)) this.#touch(statement, "changes", object.name);
  }

  #touchStates(statement: Statement, { states }: Effects, bound: Binding[]): void {
    for (const [state, action] of states) {
      this.#touchState(statement, state, action);
      if (action === "reads" || Object.values(STATE).includes(state)) continue;
      const carries = (one: Binding) =>
        this.#sharing[state.startsWith("<file ") ? "movesOn" : "isInstance"](one);
      for (const binding of bound.filter(carries)) append(this.#carried, binding, state);
    }
  }

  #touchState(statement: Statement, state: string, action: keyof Touches): void {
    this.#touch(statement, action, state);
    if (action !== "sets") this.#need(statement, this.#changed.get(state), state);
    if (action === "changes") this.#touch(statement, "reads", state);
    if (action !== "reads") this.#changed.set(state, statement);
  }

  /** A cell under a magic, or one that may fail, is needed whole or not at all. */
  #tieTogether({ cell, syntax, statements }: CellFacts): void {
    const isWhole = cell.tags.includes("raises-exception") ||
      syntax.cellMagics.some(({ name }) => name !== "time");
    if (!isWhole) return;
    statements.forEach((one, at) => this.#need(one, statements.at(at - 1), "<cell>"));
  }
}

function byStatement<Found extends Site>(sites: Found[]): (statement: Statement) => Found[] {
  const groups = groupBy(sites, (site) => site.statement);
  return (statement) => groups.get(statement) ?? [];
}
