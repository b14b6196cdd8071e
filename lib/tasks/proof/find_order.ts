import { type Listings, withListings } from "../../lock/project/listings.ts";
import { blockedBy, checkOneWriter, type FileUses, likelyUses, sorted } from "../../lock/project/order.ts";
import { UserError } from "../../support/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { listed, shellJoin } from "../../support/text.ts";

/** How libraries say that a file is not there. */
const NO_FILE = /FileNotFound|no such file|not exist|not found|no files|unable to open|failed to open/i;

/** What came of running notebooks in some order, up to the first that failed. */
export interface Ordered<Value> {
  value: Value;
  uses: FileUses;
  listings: Listings;
  failed?: { notebook: string; error: string };
  /** False after a side effect that may not be repeated. */
  mayRerun: boolean;
}

/**
 * Finds the order in which each notebook runs after those whose files it reads. The code suggests one, and the runs
 * correct it: a notebook that lacks a file, or fails after a listing, goes last, and one that read a file too early runs again. If none works, this
 * gives the attempt that got furthest, and the notebooks that its failure blocks.
 */
export async function findOrder<Value>(
  notebooks: string[],
  attempt: (order: string[], last?: Value) => Promise<Ordered<Value>>,
): Promise<Ordered<Value> & { order: string[]; blocked: string[] }> {
  const likely = await likelyUses(notebooks);
  const tried: (Ordered<Value> & { order: string[] })[] = [];
  let order = sorted(notebooks, likely, () => {});
  while (!tried.some((one) => one.order.join() === order.join())) {
    const made = { ...await attempt(order, tried.at(-1)?.value), order };
    const { failed, uses, listings, mayRerun } = made;
    tried.push(made);
    checkOneWriter(uses);
    const better = sorted(order, withListings(order, uses, listings));
    const isWrong = better.join() !== order.join();
    if (!isWrong && !failed) return { ...made, blocked: [] };
    if (isWrong && !mayRerun) throw refusedRerun(better);
    if (isWrong) order = better;
    else if (failed && mayRerun && (NO_FILE.test(failed.error) || listings.get(failed.notebook)?.length)) {
      order = [...order.filter((one) => one !== failed.notebook), failed.notebook];
    }
  }
  const reach = ({ order, failed }: (typeof tried)[number]) => failed ? order.indexOf(failed.notebook) : -1;
  const best = tried.reduce((best, one) => reach(one) > reach(best) ? one : best);
  if (!best.failed) throw refusedRerun(best.order);
  const lacking = tried.flatMap(({ failed }) => failed && NO_FILE.test(failed.error) ? failed.notebook : []);
  const blocked = new Set([...blockedBy(best.failed.notebook, likely), ...lacking]);
  return { ...best, blocked: best.order.slice(reach(best) + 1).filter((one) => blocked.has(one)) };
}

export function blockedNote(failed: string, blocked: string[]): string[] {
  return blocked.length
    ? [`${typedPath(failed)} fails, and that blocks ${listed(blocked.map(typedPath), 8)}.`]
    : [];
}

function refusedRerun(order: string[]): UserError {
  return new UserError(
    "A notebook read a file before another had written it, and running them again is not known to be safe.",
    `Name them in their order, which seems to be: ${shellJoin(order.map(typedPath))}`,
  );
}
