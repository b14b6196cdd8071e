import type { Use } from "../../source/program/uses.ts";
import type { Piece } from "../code/piece.ts";

export interface Passed {
  name: string;
  /** Only some paths through the notebook bind it. */
  optional: boolean;
}

/** What one stage takes from the variables of `run()`, and gives back. */
export interface Flow {
  inputs: Passed[];
  outputs: Passed[];
  /** The inputs that it deletes. */
  deletes: string[];
}

export interface Body {
  statements: Piece[];
  /** The variables that it changes in place. It gives them back, so that `run()` shows the change. */
  changes: string[];
}

interface Summary {
  /** May be read with the value that it had before. */
  reads: Set<string>;
  /** Is surely read so, and the notebook would fail without it. */
  needs: Set<string>;
  binds: Set<string>;
  deletes: Set<string>;
  /** Surely bound at the end. */
  sure: Set<string>;
}

/** The flow of each body, in a run that starts with the `given` variables and must end with the `results`. */
export function flowsOf(
  bodies: readonly Body[],
  usesOf: (piece: Piece) => Use[],
  given: Iterable<string>,
  results: ReadonlySet<string>,
): Flow[] {
  const summaries = bodies.map(({ statements }) => summarize(statements, usesOf));
  const later = [{ live: new Set(results), needed: new Set<string>() }];
  for (const { reads, needs, binds, deletes, sure } of summaries.slice(1).reverse()) {
    const { live, needed } = later[0];
    later.unshift({
      live: new Set([...reads, ...[...live].filter((name) => !sure.has(name))]),
      needed: new Set([...needs, ...[...needed].filter((name) => !binds.has(name) && !deletes.has(name))]),
    });
  }
  /** The run's variables so far, and whether each is surely there. */
  const held = new Map([...given].map((name) => [name, true]));
  return summaries.map(({ reads, needs, binds, deletes, sure }, at) => {
    const { live, needed } = later[at];
    const mayOutlive = (name: string) => live.has(name) && !sure.has(name);
    const inputs = [...new Set([...reads, ...[...deletes, ...binds].filter(mayOutlive)])]
      .filter((name) => held.has(name))
      .map((name) => ({ name, optional: !held.get(name) && !needs.has(name) }));
    const isSure = (name: string) =>
      sure.has(name) || needed.has(name) && !held.has(name) ||
      !deletes.has(name) && inputs.some((input) => input.name === name && !input.optional);
    const inPlace = bodies[at].changes.filter((name) =>
      reads.has(name) && held.has(name) && !deletes.has(name)
    );
    const wanted = [...new Set([...inPlace, ...binds, ...deletes])].filter((name) => live.has(name));
    const outputs = (wanted.length ? wanted : inPlace).map((name) => ({ name, optional: !isSure(name) }));
    const gone = inputs.map(({ name }) => name).filter((name) => deletes.has(name) && !live.has(name));
    for (const name of [...binds, ...deletes]) held.delete(name);
    for (const { name, optional } of outputs) held.set(name, !optional);
    return { inputs, outputs, deletes: gone };
  });
}

function summarize(pieces: readonly Piece[], usesOf: (piece: Piece) => Use[]): Summary {
  const [reads, needs, binds, deletes, sure] = Array.from({ length: 5 }, () => new Set<string>());
  for (const piece of pieces) {
    for (const { name, action, exposed, certain } of usesOf(piece)) {
      if (action === "bind") binds.add(name);
      else if (action === "delete") {
        deletes.add(name);
        sure.delete(name);
      } else if (exposed && !sure.has(name)) {
        reads.add(name);
        if (certain && !binds.has(name)) needs.add(name);
        if (certain) sure.add(name);
      }
    }
    piece.binds.forEach((name) => sure.add(name));
  }
  return { reads, needs, binds, deletes, sure };
}
