import { unique } from "../../../support/collections.ts";
import type { Statement } from "../graph.ts";
import type { Values } from "./heap.ts";

/** What a variable may hold at one point of the run, and the statements that may have bound it. */
export interface Slot {
  values: Values;
  setBy: readonly Statement[];
}

export interface Variable {
  slot: Slot;
  /** It belongs to a comprehension or a class body, and is made anew each time that those run. */
  isTransient?: boolean;
}

export const EMPTY: Slot = { values: [], setBy: [] };

/** For each variable that a path assigned, what it held before, and all that it was given on the way. */
type Journal = Map<Variable, { before: Slot; given: Slot }>;

/** Assigns variables along paths that may or may not be taken. */
export class Branches {
  readonly #journals: Journal[] = [];
  #doubts = 0;

  /** Every run of the statement gets here. */
  get isCertain(): boolean {
    return this.#doubts === 0;
  }

  assign(variable: Variable, slot: Slot): void {
    const journal = this.#journals.at(-1);
    const { before = variable.slot, given = EMPTY } = journal?.get(variable) ?? {};
    journal?.set(variable, { before, given: joined(given, slot) });
    variable.slot = slot;
  }

  /**
   * Follows each path from the present state. Afterwards a variable may hold whatever a path gave it, since a path
   * may be left at any point. With `oneIsTaken`, a variable that every path assigns loses its old value.
   * Tells whether any variable may now hold more than before.
   */
  branch(paths: (() => void)[], oneIsTaken = false): boolean {
    const doubt = oneIsTaken && paths.length === 1 ? 0 : 1;
    this.#doubts += doubt;
    const journals = paths.map((path) => this.#attempt(path));
    this.#doubts -= doubt;
    let hasGrown = false;
    for (const variable of unique(journals.flatMap((journal) => [...journal.keys()]))) {
      const before = variable.slot;
      const outcomes = journals.map((journal) => journal.get(variable)?.given ?? before);
      this.assign(variable, outcomes.reduce(joined, oneIsTaken ? EMPTY : before));
      hasGrown ||= !variable.isTransient && variable.slot.values.length > before.values.length;
    }
    return hasGrown;
  }

  #attempt(path: () => void): Journal {
    const journal: Journal = new Map();
    this.#journals.push(journal);
    path();
    this.#journals.pop();
    for (const [variable, { before }] of journal) variable.slot = before;
    return journal;
  }
}

export function joined(one: Slot, other: Slot): Slot {
  if (one === EMPTY || one === other) return other;
  return { values: unique([...one.values, ...other.values]), setBy: unique([...one.setBy, ...other.setBy]) };
}
