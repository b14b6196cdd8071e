import { dirname, resolve } from "node:path";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";
import { CHECK_FLAGS, type CheckOptions } from "../lock/options/prove_flags.ts";
import { Passes } from "../tasks/proof/passes.ts";
import { schedule } from "../tasks/proof/schedule.ts";
import { Upstream } from "../tasks/proof/upstream.ts";
import { defaultReferenceFolder, notebookOf, referencesBelow } from "../lock/reference/find_reference.ts";
import { tryOpenReference } from "../lock/reference/reference.ts";
import { type Checked, junitXml } from "../tasks/report/junit.ts";
import { writeAtomically } from "../support/atomic_write.ts";
import { groupBy } from "../support/collections.ts";
import { EXIT, UserError } from "../support/errors.ts";
import { exists, realPath, statOf, typedPath } from "../support/paths.ts";
import { checkResultFile } from "../support/result_file.ts";
import { listed, shellJoin } from "../support/text.ts";
import { allEnded } from "../lock/trial/recorder.ts";
import { checkOne, type Locked, type Round } from "./check_one.ts";

export interface CheckResult extends Result {
  notebooks: Checked[];
  /** References whose notebook is gone. */
  retired: string[];
}

/** Reruns each locked notebook below `paths`, strictly, against its own reference. */
export async function check(
  paths: string[],
  given: CheckOptions = {},
  context: Context = {},
): Promise<CheckResult> {
  const options = withDefaults(given, CHECK_FLAGS, paths[0]);
  if (options.junit) checkResultFile("--junit", options.junit, /^(<\?xml[^>]*>\s*)?<testsuite/);
  const found = findLocked(paths);
  const present = found.filter(({ notebook }) => exists(notebook));
  if (!present.length) {
    throw new UserError(
      `Nothing was checked: every locked notebook is gone (${
        listed(found.map(({ notebook }) => typedPath(notebook)))
      }).`,
      "If one was renamed, capture it again. If a package took its place, run that package's test.",
      EXIT.noReference,
    );
  }
  const notebooks = await checkInOrder(present, options, context);
  if (options.junit) writeAtomically(resolve(options.junit), junitXml(notebooks));
  const failed = notebooks.filter(({ verdict, updated }) => verdict !== "equivalent" && !updated);
  const update = shellJoin(["nbproof", "check", ...paths, "--update"]);
  return {
    notebooks,
    retired: found.filter(({ notebook }) => !exists(notebook)).map(({ folder }) => folder),
    next_steps: failed.length
      ? [...failed[0].verify.next_steps, `\`${update}\` captures again every notebook that differs.`]
      : [
        notebooks.some(({ updated }) => updated)
          ? "Review each updated summary.md, and commit the references."
          : "Nothing to do.",
      ],
  };
}

/** A notebook comes after those that write its inputs, since it has more notebooks upstream than they have. */
async function checkInOrder(present: Locked[], options: CheckOptions, context: Context): Promise<Checked[]> {
  const opened = (): Round => {
    for (const one of present) one.reference = tryOpenReference(one.folder);
    const upstream = new Upstream(present.flatMap(({ reference }) => reference ?? []));
    return { options, upstream, passes: new Passes() };
  };
  let round = opened();
  const locked = shareOf(present, options.shard);
  const results = new Map<Locked, Checked>();
  const checkLanes = async (lanes: Locked[][]) => {
    for (let lane; (lane = lanes.shift());) {
      for (const one of lane) {
        context.onProgress?.({ activity: `checking ${typedPath(one.notebook)}` });
        results.set(one, await checkOne(one, round, { ...context, onProgress: undefined }));
      }
    }
  };
  const levels = groupBy(locked, ({ reference }) => reference ? round.upstream.of(reference).length : 0);
  for (const [, level] of [...levels].sort(([one], [other]) => one - other)) {
    for (const lanes of schedule(level, ({ reference }) => reference && round.upstream.lentTo(reference))) {
      const length = Math.min(lanes.length, options.jobs ?? navigator.hardwareConcurrency);
      await allEnded(Array.from({ length }, () => checkLanes(lanes)));
    }
    if (level.some((one) => results.get(one)?.updated)) round = opened();
  }
  return locked.flatMap((one) => results.get(one) ?? []);
}

function findLocked(paths: string[]): Locked[] {
  const found = paths.flatMap((given) => {
    const path = realPath(given);
    if (!exists(path)) {
      throw new UserError(`${given} does not exist.`, "Give notebooks, or folders that hold them.");
    }
    const isFolder = !!statOf(path)?.isDirectory;
    const below = [...isFolder ? referencesBelow(path) : referencesBelow(dirname(path), 4)];
    // A manifest too damaged to name its notebook must still be reported.
    const locked = below.map((folder) => ({ folder, notebook: notebookOf(folder) ?? folder }))
      .filter(({ notebook, folder }) =>
        isFolder || notebook === path || folder === defaultReferenceFolder(path)
      );
    if (locked.length) return locked;
    throw new UserError(
      `${isFolder ? "No notebook in " : ""}${given} ${isFolder ? "is" : "is not"} locked.`,
      "Lock one with `nbproof capture NOTEBOOK`.",
      EXIT.noReference,
    );
  });
  return [...new Map(found.map((one) => [one.folder, one])).values()].sort((a, b) =>
    a.notebook < b.notebook ? -1 : 1
  );
}

function shareOf(all: Locked[], shard = "1/1"): Locked[] {
  const [share, of] = /^(\d+)\/(\d+)$/.exec(shard)?.slice(1).map(Number) ?? [];
  if (!(share >= 1 && share <= of)) {
    throw new UserError(
      `--shard ${shard} names no share.`,
      "Write it as I/N, such as 2/4, with I from 1 to N.",
    );
  }
  return all.filter((_, at) => at % of === share - 1);
}
