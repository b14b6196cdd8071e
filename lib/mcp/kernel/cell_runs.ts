import type { CellKey } from "../../source/notebook/revision.ts";
import type { Subject } from "../../source/program/effects/subjects.ts";
import { type CellModel, nameOfSubject } from "./cell_model.ts";

/** One value of a subject. Two are the same if their versions are, or else their digests. */
interface Value {
  version: string;
  digest?: string;
}

/** A cell's latest run. */
export interface CellRun {
  code: string;
  /** That of each value which it wrote, and which the code alone does not decide. */
  version: string;
  inputs: Map<Subject, Value>;
  outputs: Map<Subject, Value>;
  /** The names that it wrote, whose objects have no part in common with its inputs. */
  independent: Set<Subject>;
  executionCount: number | null;
  /** Why its outputs cannot be trusted: it failed, ran on other values than a clean run gives, or a file has changed. */
  flaw?: string;
  /** It has given other values from the same code and inputs. */
  varies?: boolean;
}

/** What a run was seen to give. */
export interface Outcome extends Pick<CellRun, "executionCount" | "flaw"> {
  digestOf?(subject: Subject): string | undefined;
  independent?: Subject[];
  /** It ran only to bring its values into the kernel. Where no digest tells, those count as the same. */
  isRestoring?: boolean;
}

/** The latest run of each cell of a notebook, in any kernel. */
export class CellRuns {
  readonly byKey = new Map<CellKey, CellRun>();

  versionOf(subject: Subject, { writes, key }: CellModel): string {
    return writes.get(subject) ?? this.byKey.get(key)?.version ?? "not run";
  }

  /** Why the cell's last run no longer stands for its code and its inputs as they are now, if it does not. */
  whyChanged(cell: CellModel, last: CellRun): string | undefined {
    if (last.code !== cell.code) return "its code, or a module that it imports, has changed";
    if (last.flaw) return last.flaw;
    const inputs = this.#inputsOf(cell);
    const changed = [...inputs.keys(), ...last.inputs.keys()].find((subject) =>
      !areSame(inputs.get(subject), last.inputs.get(subject))
    );
    return changed && `${nameOfSubject(changed)} may have changed`;
  }

  note(cell: CellModel, { digestOf, independent, isRestoring, executionCount, flaw }: Outcome): void {
    const last = this.byKey.get(cell.key);
    const digests = new Map(
      [...cell.writes.keys()].map((subject) => [subject, flaw ? undefined : digestOf?.(subject)]),
    );
    const isRepeat = !!last && !flaw && !this.whyChanged(cell, last);
    const differs = isRepeat &&
      [...last.outputs].some(([subject, { digest }]) =>
        digest && digest !== (digests.get(subject) ?? digest)
      );
    const version = isRepeat && isRestoring && !differs ? last.version : crypto.randomUUID();
    const outputs = new Map(
      [...cell.writes].map((
        [subject, constant],
      ) => [subject, { version: constant ?? version, digest: digests.get(subject) }]),
    );
    this.byKey.set(cell.key, {
      code: cell.code,
      version,
      inputs: this.#inputsOf(cell),
      outputs,
      independent: new Set(independent),
      executionCount,
      flaw,
      varies: differs || (isRepeat && last.varies) || undefined,
    });
    // A run that was only counted has left its readers without digests.
    for (const { inputs } of version === last?.version ? this.byKey.values() : []) {
      for (const [subject, output] of outputs) {
        const input = inputs.get(subject);
        if (input?.version === output.version) input.digest ??= output.digest;
      }
    }
  }

  /** Lets the cell's run stand for its new code, in which only a name is another. */
  carryOver(cell: CellModel, renamed: (subject: Subject) => Subject): void {
    const run = this.byKey.get(cell.key);
    if (!run) return;
    const outputs = [...run.outputs].map(([old, { digest }]): [Subject, Value] => [
      renamed(old),
      { version: this.versionOf(renamed(old), cell), digest },
    ]);
    const independent = new Set([...run.independent].map(renamed));
    const inputs = this.#inputsOf(cell);
    this.byKey.set(cell.key, { ...run, code: cell.code, inputs, outputs: new Map(outputs), independent });
  }

  /**
   * By cell, the names that are cut off from their sources once the cells in `rerun` have run again. After `b = a`, a
   * new `a` is not `b`'s object, even where the two are equal.
   */
  detachedBy(rerun: { has(cell: CellModel): boolean }, cells: CellModel[]): Map<CellModel, Set<Subject>> {
    const detached = new Map<CellModel, Set<Subject>>();
    for (const cell of cells) {
      const run = this.byKey.get(cell.key);
      if (!run || rerun.has(cell)) continue;
      const isReplaced = ([subject, writer]: [Subject, CellModel | undefined]) =>
        writer && isObject(subject, writer) && (
          rerun.has(writer) || detached.get(writer)?.has(subject) ||
          run.inputs.get(subject)?.version !== this.versionOf(subject, writer)
        );
      if (![...cell.needs].some(isReplaced)) continue;
      const tied = [...cell.writes.keys()].filter((subject) =>
        isObject(subject, cell) && !run.independent.has(subject)
      );
      detached.set(cell, new Set(tied));
    }
    return detached;
  }

  #inputsOf({ needs }: CellModel): Map<Subject, Value> {
    const inputs = new Map<Subject, Value>();
    for (const [subject, writer] of needs) {
      if (!writer) continue;
      const [version, left] = [
        this.versionOf(subject, writer),
        this.byKey.get(writer.key)?.outputs.get(subject),
      ];
      inputs.set(subject, { version, digest: left?.version === version ? left.digest : undefined });
    }
    return inputs;
  }
}

function areSame(one?: Value, other?: Value): boolean {
  return !!one && !!other && (one.version === other.version || (!!one.digest && one.digest === other.digest));
}

/** A name whose value is no constant, and so may be shared. */
function isObject(subject: Subject, writer: CellModel): boolean {
  return subject.kind === "name" && writer.writes.get(subject) === undefined;
}
