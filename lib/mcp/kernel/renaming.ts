import type { CellKey, Revision } from "../../source/notebook/revision.ts";
import type { Session } from "./session.ts";

/** A function or a class in the kernel goes on using the old name, and `f"{name=}"` prints it. */
const KEEPS_A_NAME = /\b(def|lambda|class)\b|=\s*[}!:]/;

export interface Rename {
  from: string;
  to: string;
  /** The indices of the cells where a string still names it. */
  unfinished: number[];
}

/** Gives the kernel's variable its new name, so that the cells which were up to date need not run again. */
export async function followRename(session: Session, before: Revision, after: Revision, rename: Rename) {
  const { from, to, unfinished } = rename;
  // A job goes on with the new code, and cannot wait for this. The cells are stale then.
  if (session.activeJobs.length) return;
  const sources = after.notebook.cells.filter(({ type }) => type === "code").map(({ source }) => source);
  // Such an object knows its own name, and any output may show it.
  const namesItself = sources.some((source) => new RegExp(`\\b(def|class)\\s+${to}\\b`).test(source));
  const mustRun = (key: CellKey) => {
    const [old, now] = [before.cell(key), after.cell(key)];
    const keepsOldName = old?.source !== now?.source && KEEPS_A_NAME.test(now?.source ?? "");
    return namesItself || keepsOldName || unfinished.includes(after.keys.indexOf(key));
  };
  await session.inTurn(async () => {
    await session.runner.kernel?.rename?.(from, to, after.keys.some(mustRun));
    await session.staleness.noteRename(before, after, [from, to], mustRun);
  });
}
