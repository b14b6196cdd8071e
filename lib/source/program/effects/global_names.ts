import type { Mutation } from "../graph.ts";
import { libraryOf } from "../library/lookup.ts";
import type { Context } from "./context.ts";
import { type HeapObject, reach, wholesOf } from "./heap.ts";
import type { Entry } from "./ledger.ts";
import { subjects } from "./subjects.ts";

/** The globals that a statement reads, binds or deletes, is known to change in place, and may change in place. */
export interface NamesTouched {
  reads: Set<string>;
  binds: Set<string>;
  mutates: Set<string>;
  mayMutate: Set<string>;
}

/** A name counts as a holder of this many of the objects that its value is a view of, the nearest first. */
const MOST_WHOLES = 16;

/** Tells the objects that a statement touched by the globals that hold them. A slice needs no names, but others do. */
export class GlobalNames {
  /** The globals that hold each object or a view of it now, the earliest first. */
  readonly #holders = new Map<HeapObject, Set<string>>();
  readonly #held = new Map<string, HeapObject[]>();

  constructor(readonly context: Context) {}

  /** To be called once, after the statement has run. `mutations` are those that the graph sees in it. */
  ofStatement(mutations: Mutation[]): NamesTouched {
    const { ledger, ledger: { entry: { touches } } } = this.context;
    const [reads, binds] = [namesIn(touches.reads), namesIn(touches.sets)];
    for (const name of binds) {
      this.#held.get(name)?.forEach((object) => this.#holders.get(object)?.delete(name));
    }
    const { mutates, mayMutate } = this.#changed(reads);
    for (const { name, binding } of mutations) {
      if (binding.kind !== "import" && mayMutate.has(name)) mutates.add(name);
    }
    for (const name of mayMutate) ledger.note(subjects.name(name), "changes", mutates.has(name));
    // Reading a list also reads the variables whose objects are in it.
    for (const subject of [...touches.reads.keys()]) {
      const [owner] = subject.kind === "object" && this.#holders.get(subject) || [];
      if (owner && this.#holds(owner, subject)) ledger.note(subjects.name(owner), "reads");
    }
    for (const name of binds) this.#noteBound(name);
    return { reads, binds, mutates, mayMutate };
  }

  #changed(reads: Set<string>): Pick<NamesTouched, "mutates" | "mayMutate"> {
    const { variables, ledger: { entry: { touches: { changes }, activities } } } = this.context;
    const [mutates, mayMutate] = [new Set<string>(), new Set<string>()];
    const objects = [...changes.keys()].filter((subject) => subject.kind === "object");
    for (const object of objects) {
      // What is drawn on `ax` shows in `fig`.
      const isDrawnOn = activities.has("draws") && libraryOf(object.name) === "matplotlib";
      for (const name of this.#holders.get(object) ?? []) {
        mayMutate.add(name);
        if (isDrawnOn || changes.get(object) && this.#holds(name, object)) mutates.add(name);
      }
    }
    for (const name of objects.length ? reads : []) {
      const isChanged = mayMutate.has(name) ||
        [...reach(variables.peek(name).values)].some((part) => changes.has(part));
      if (isChanged) mayMutate.add(name);
    }
    return { mutates, mayMutate };
  }

  #holds(name: string, object: unknown): boolean {
    return this.context.variables.peek(name).values.some((value) => value === object);
  }

  #noteBound(name: string): void {
    const { values } = this.context.variables.peek(name);
    const held = [...wholesOf(values)].slice(0, values.length + MOST_WHOLES);
    this.#held.set(name, held);
    for (const object of held) this.#holders.set(object, (this.#holders.get(object) ?? new Set()).add(name));
  }
}

function namesIn(touched: Entry["touches"]["reads"]): Set<string> {
  return new Set([...touched.keys()].flatMap((subject) => subject.kind === "name" ? subject.name : []));
}
