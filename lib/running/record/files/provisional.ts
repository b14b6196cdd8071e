import type { Change } from "./changes.ts";

/** A first run that has ended, and whose files are neither kept nor undone yet. Both give notes for the user. */
export interface Pending {
  keep(): string[];
  /** `confirmed` are the paths that later runs wrote too. */
  takeBack(confirmed: ReadonlySet<string>): Promise<string[]>;
}

/** The first runs of a command that leaves their files only if it succeeds, or never. */
export class Provisional {
  readonly #pending: Pending[] = [];
  readonly #confirmed = new Set<string>();

  add(run: Pending): void {
    this.#pending.push(run);
  }

  /** What a repeat changes too is the notebook's work, even where the first run could not show that. */
  confirm(changes: Change[]): void {
    for (const { path, author } of changes) if (author !== "other") this.#confirmed.add(path);
  }

  async end(keeps: boolean): Promise<string[]> {
    const runs = this.#pending.splice(0);
    if (keeps) return runs.flatMap((run) => run.keep());
    const notes: string[] = [];
    for (const run of runs.reverse()) notes.push(...await run.takeBack(this.#confirmed));
    return notes;
  }
}

/**
 * Undoes what the runs of `body` did to the files when it ends or throws, unless its value `stays`. Until then later
 * runs find those files. After a kill, the next command undoes them. `notes` tell the user what was kept where.
 */
export async function withUndo<Context extends { provisional?: Provisional }, Value>(
  context: Context,
  body: (context: Context) => Promise<Value>,
  stays: (value: Value) => boolean = () => false,
): Promise<{ value: Value; notes: string[] }> {
  const provisional = new Provisional();
  try {
    const value = await body({ ...context, provisional });
    return { value, notes: await provisional.end(stays(value)) };
  } finally {
    await provisional.end(false);
  }
}
