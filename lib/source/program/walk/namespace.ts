import { unique } from "../../../support/collections.ts";
import type { Binding, Site } from "../graph.ts";

/** What a global name may hold at one point of the run. */
export interface Slot {
  bindings: Binding[];
  /** It is bound on every path to here. */
  sure: boolean;
  deletion?: Site;
}

const UNBOUND: Slot = { bindings: [], sure: false };
/** Keeps the work linear when thousands of cells each may rebind one name. */
const MAX_BINDINGS = 32;

/** The notebook's globals, with a way to try several paths and merge what they leave. */
export class Namespace {
  readonly slots = new Map<string, Slot>();
  /** For each path being tried, what the names that it changed held before. */
  readonly #journals: Map<string, Slot>[] = [];

  get(name: string): Slot {
    return this.slots.get(name) ?? UNBOUND;
  }

  set(name: string, slot: Slot): void {
    const journal = this.#journals.at(-1);
    if (journal && !journal.has(name)) journal.set(name, this.get(name));
    this.slots.set(name, slot);
  }

  /** Runs `path`, undoes it, and gives what it had changed. */
  attempt(path: () => void): Map<string, Slot> {
    this.#journals.push(new Map());
    path();
    const changed = new Map<string, Slot>();
    for (const [name, before] of this.#journals.pop()!) {
      changed.set(name, this.get(name));
      this.slots.set(name, before);
    }
    return changed;
  }

  /** Goes on from any one of `outcomes`. */
  merge(outcomes: Map<string, Slot>[]): void {
    for (const name of unique(outcomes.flatMap((outcome) => [...outcome.keys()]))) {
      const slots = outcomes.map((outcome) => outcome.get(name) ?? this.get(name));
      this.set(name, {
        bindings: unique(slots.flatMap((slot) => slot.bindings)).sort((a, b) => a.order - b.order).slice(
          -MAX_BINDINGS,
        ),
        sure: slots.every((slot) => slot.sure),
        deletion: slots.find((slot) => slot.deletion)?.deletion,
      });
    }
  }
}
