import { dirname, join, relative } from "node:path";
import type { Worker } from "../../python/worker.ts";
import { writeAtomically } from "../../../support/atomic_write.ts";
import { EXIT, isReadOnly, UserError } from "../../../support/errors.ts";
import { entriesOf, isTaken } from "../../../support/file_system.ts";
import { realPath, statOf, typedPath } from "../../../support/paths.ts";
import { byteSize, listed } from "../../../support/text.ts";
import type { Blobs } from "../blobs.ts";
import { pathOf } from "../names.ts";
import { projectRoot } from "../project_root.ts";
import { type Footprint, type Recording, touchedFiles } from "../recording.ts";
import type { RunSettings } from "../subject.ts";
import type { Change, Scan } from "./changes.ts";
import { Journal } from "./journal.ts";
import { Claim } from "./lock.ts";
import type { Pending } from "./provisional.ts";
import { Pulse } from "./pulse.ts";
import { type Plan, rewind } from "./rewind.ts";
import { scopeOf } from "./scope.ts";
import type { Extent, Observed } from "./undo.ts";
import { observe, recover, settle } from "./settle.ts";

type Settings = Pick<RunSettings, "cwd" | "signal" | "onWait" | "provisional">;

/** What the worker cannot protect from another program. */
interface Unprotected {
  tooLarge: string[];
  unlisted: string | null;
}

/** Guards the user's files through one run: from `Guard.take` to `finish`, or to the next command after a kill. */
export class Guard {
  /** Files that the earlier run overwrote, whose originals are not here. */
  lacking: string[] = [];
  readonly notes: string[] = [];
  /** By path, the names that the earlier runs have for their files. */
  readonly names: Map<string, string>;
  readonly #plan: Plan;
  readonly #isRepeat: boolean;
  readonly #pulse: Pulse;

  private constructor(
    readonly root: string,
    private readonly settings: Settings,
    private readonly claim: Claim,
    footprint: Footprint,
    earlier?: Recording,
  ) {
    const pathTo = (name: string) => locate(name, settings.cwd);
    const written = [footprint, ...earlier ? [earlier.footprint] : []];
    const names = written.flatMap((one) => [...touchedFiles(one), ...one.inPlace ?? []]);
    this.names = new Map(names.map((name) => [pathTo(name), name]));
    const originals = new Map(footprint.overwritten.map((input) => [input.name, input]));
    const results = new Map(earlier?.outputs.map(({ name, data }) => [name, data]));
    this.#plan = {
      root,
      isFirst: !earlier && !settings.provisional,
      files: touchedFiles(footprint).map((name) => {
        const [path, data] = [pathTo(name), results.get(name)];
        const result = data && "sha256" in data ? data.sha256 : undefined;
        return { path, original: originals.get(name), result, wasThere: isTaken(path) };
      }),
      alsoExpected: names.map(pathTo),
      folders: footprint.folders.map(pathTo).map((path) => ({ path, wasThere: isTaken(path) })),
    };
    this.#isRepeat = !!earlier;
    writeAtomically(join(claim.folder, "plan.json"), JSON.stringify(this.#plan));
    this.#pulse = new Pulse(claim.folder);
  }

  /**
   * Locks the project, finishes what killed runs left, and makes the files as they were before the run that left
   * `footprint`. Runs that repeat an `earlier` one which wrote nothing share the lock.
   */
  static async take(
    settings: Settings,
    scratch: string,
    { footprint, blobs }: { footprint: Footprint; blobs: Blobs },
    earlier?: Recording,
  ): Promise<Guard> {
    const { cwd } = settings;
    const root = projectRoot(cwd);
    const alone = !earlier || [footprint, earlier.footprint].some(writesAnything);
    const { claim, abandoned } = await claimNearest([root, cwd, scratch], alone, settings);
    const { folder } = claim;
    let guard: Guard;
    try {
      Deno.writeTextFileSync(join(folder, ".gitignore"), "*\n");
      Deno.mkdirSync(join(folder, "copies"));
      const notes = abandoned.flatMap((killed) => recover(killed, root));
      guard = new Guard(root, settings, claim, footprint, earlier);
      guard.notes.push(...notes);
    } catch (error) {
      claim.release();
      throw error;
    }
    try {
      guard.lacking = rewind(folder, guard.#plan, blobs).map((path) => guard.names.get(path) ?? path);
      return guard;
    } catch (error) {
      guard.finish(guard.observe(), false);
      throw error;
    }
  }

  /** Has a worker watch the files, and warns of those that it cannot protect. `own` is a folder of nbproof's. */
  async startJournal(worker: Worker & { cwd: string }, own: string, onWarning?: (text: string) => void) {
    const { root, claim: { folder } } = this;
    worker.touchAtEnd(this.#pulse.endMark);
    const scope = scopeOf(root, [dirname(folder), own]);
    const request = { folder, cwd: worker.cwd, expected: [...this.names.keys()], scope };
    const reply = await worker.request<Unprotected & Pick<Journal, "failed">>("guard", request);
    checkCopies(reply);
    for (const warning of warningsOn(reply).filter((text) => !this.notes.includes(text))) {
      this.notes.push(warning);
      onWarning?.(warning);
    }
  }

  /** What the run has done so far. An earlier look saves the walk, if nothing can have written unannounced since. */
  observe(scanned?: Scan): Observed {
    return observe(this.claim.folder, this.#plan, new Journal(this.claim.folder), scanned);
  }

  /** Call once the run's processes have ended. Only a first run that succeeded keeps its files. */
  finish(observed: Observed, succeeded: boolean): void {
    const { provisional } = this.settings;
    this.#pulse.stop();
    if (this.#isRepeat) provisional?.confirm(observed.changes);
    if (provisional && succeeded && !this.#isRepeat) provisional.add(this.#suspended(observed));
    else this.notes.push(...this.#settle(observed, succeeded && !this.#isRepeat ? "nothing" : undefined));
  }

  #settle(observed: Observed, extent?: Extent): string[] {
    try {
      return settle(this.claim.folder, this.#plan, observed, extent);
    } finally {
      this.claim.release(isTaken(join(this.claim.folder, "plan.json")));
    }
  }

  /** Lets the command's next runs start, and keeps only the copies that undoing this one needs. */
  #suspended(observed: Observed): Pending {
    const { folder } = this.claim;
    const needed = new Set(
      observed.changes.flatMap(({ before, strays }) => [before, ...strays].map(({ copy }) => copy)),
    );
    for (const { name } of entriesOf(join(folder, "copies"))) {
      if (!needed.has(join(folder, "copies", name))) Deno.removeSync(join(folder, "copies", name));
    }
    this.claim.idle();
    return {
      keep: () => this.#settle(observed, "nothing"),
      takeBack: async (confirmed) => {
        const { claim } = await Claim.take(dirname(folder), true, {});
        try {
          const changed = new Set(observed.changes.map(({ path }) => path));
          const now = this.observe(observed.scanned);
          const changes = now.changes.filter(({ path }) => changed.has(path)).map((change): Change =>
            confirmed.has(change.path) && !change.isAnnounced ? { ...change, author: "probably" } : change
          );
          return this.#settle({ ...now, changes }, "all");
        } finally {
          claim.release();
        }
      },
    };
  }
}

function warningsOn({ tooLarge, unlisted }: Unprotected): string[] {
  const sized = tooLarge.map((path) => `${typedPath(path)} (${byteSize(statOf(path)?.size ?? 0)})`);
  const consequence = "Python's own writes are still undone, but another program's may not be.";
  return [
    ...sized.length ? [`Too large to copy before the run: ${listed(sized)}. ${consequence}`] : [],
    ...unlisted
      ? [`The project has too many files to watch, from ${typedPath(unlisted)} on. ${consequence}`]
      : [],
  ];
}

export function checkCopies({ failed }: Pick<Journal, "failed">): void {
  if (!failed) return;
  throw new UserError(
    `No copy of ${
      typedPath(failed.path)
    } could be made (${failed.reason}), so the run was stopped before it changed.`,
    "Make room on the project's disk, or check the file's permissions, and try again.",
    EXIT.runFailed,
  );
}

/** Links on the way are followed, as the worker does. The file itself may be a link. */
function locate(name: string, cwd: string): string {
  const path = pathOf(name, cwd);
  return join(realPath(dirname(path)), relative(dirname(path), path));
}

function writesAnything(footprint: Footprint): boolean {
  return [touchedFiles(footprint), footprint.folders, footprint.inPlace ?? []].some(({ length }) =>
    length > 0
  );
}

/** In the first of `places` that can be written to, since a project may be read-only. */
async function claimNearest([place, ...rest]: string[], alone: boolean, settings: Settings) {
  try {
    return await Claim.take(join(place, ".nbproof", "runs"), alone, settings);
  } catch (error) {
    if (!isReadOnly(error) || !rest.length) throw error;
    return await claimNearest(rest, alone, settings);
  }
}
