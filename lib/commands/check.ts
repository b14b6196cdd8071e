import { dirname, resolve } from "node:path";
import { withDefaults } from "../lock/options/config.ts";
import type { Context, Result } from "../lock/options/context.ts";
import { CHECK_FLAGS, type CheckOptions } from "../lock/options/prove_flags.ts";
import { Passes } from "../tasks/proof/passes.ts";
import { schedule } from "../tasks/proof/schedule.ts";
import { Upstream } from "../tasks/proof/upstream.ts";
import {
  defaultReferenceFolder,
  notebookOf,
  packageOf,
  referencesBelow,
} from "../lock/reference/find_reference.ts";
import { tryOpenReference } from "../lock/reference/reference.ts";
import { withUndo } from "../running/record/files/provisional.ts";
import { type Checked, hasFailed } from "../tasks/report/checked.ts";
import { junitXml } from "../tasks/report/junit.ts";
import { writeAtomically } from "../support/atomic_write.ts";
import { groupBy } from "../support/collections.ts";
import { EXIT, UserError } from "../support/errors.ts";
import { exists, isInside, realPath, statOf, typedPath } from "../support/paths.ts";
import { checkResultFile } from "../support/result_file.ts";
import { listed, shellJoin } from "../support/text.ts";
import { allEnded } from "../lock/trial/recorder.ts";
import { checkOne, type Job, type Locked, type Round } from "./check_one.ts";
import type { Prose } from "../support/prose.ts";

export interface CheckResult extends Result {
  notebooks: Checked[];
  packages: Checked[];
  /** References whose notebook is gone. */
  retired: string[];
  notes: string[];
}

/** Reruns each locked notebook and each package below `paths`, strictly, against its own reference. */
export async function check(
  paths: string[],
  given: CheckOptions = {},
  context: Context = {},
): Promise<CheckResult> {
  const options = withDefaults(given, CHECK_FLAGS, paths[0]);
  if (options.junit) checkResultFile("--junit", options.junit, /^(<\?xml[^>]*>\s*)?<testsuite/);
  const found = findLocked(paths);
  const runnable = found.filter(({ notebook, package: folder }) => folder || exists(notebook));
  if (!runnable.length) {
    throw new UserError(
      `Nothing was checked: every locked notebook is gone (${
        listed(found.map(({ notebook }) => typedPath(notebook)))
      }).`,
      "If one was renamed, capture it again. If a package took its place, give a folder that holds the package.",
      EXIT.noReference,
    );
  }
  const { value: all, notes } = await withUndo(context, (inner) => checkInOrder(runnable, options, inner));
  if (options.junit) writeAtomically(resolve(options.junit), junitXml(all));
  return {
    notebooks: all.filter((one) => !one.package),
    packages: all.filter((one) => one.package),
    retired: found.filter(({ notebook }) => !exists(notebook)).map(({ folder }) => folder),
    notes,
    next_steps: nextSteps(all, paths),
  };
}

function nextSteps(all: Checked[], paths: string[]): Prose[] {
  const failed = all.find(hasFailed);
  const wasUpdated = ({ reference_dir }: Checked) =>
    all.some((one) => one.updated && one.reference_dir === reference_dir);
  if (failed?.package && wasUpdated(failed)) {
    return [
      `Carry the notebook's edits over: \`${shellJoin(["nbproof", "sync", typedPath(failed.package)])}\`.`,
    ];
  }
  if (failed?.package) return failed.verify.next_steps;
  if (failed) {
    const update = shellJoin(["nbproof", "check", ...paths, "--update"]);
    return [...failed.verify.next_steps, `\`${update}\` captures again every notebook that differs.`];
  }
  return all.some(({ updated }) => updated)
    ? [
      "Review each updated summary.md, and commit the references. The notebooks' own files are as they were.",
    ]
    : ["Nothing to do."];
}

/**
 * A notebook comes after those that write its inputs, since it has more notebooks upstream than they have. Packages
 * come last, when every reference is up to date.
 */
async function checkInOrder(all: Locked[], options: CheckOptions, context: Context): Promise<Checked[]> {
  const results = new Map<Job, Checked>();
  const opened = (): Round => {
    for (const one of all) one.reference = tryOpenReference(one.folder);
    const upstream = new Upstream(all.flatMap(({ reference }) => reference ?? []));
    return { options, upstream, passes: new Passes(), done: () => [...results.values()] };
  };
  let round = opened();
  const share = shareOf(all, options.shard);
  const notebooks = share.filter(({ notebook }) => exists(notebook)).map((locked): Job => ({ locked }));
  const packages = share.flatMap((locked): Job[] =>
    locked.package ? [{ locked, package: locked.package }] : []
  );
  const checkLanes = async (lanes: Job[][]) => {
    for (let lane; (lane = lanes.shift());) {
      for (const job of lane) {
        context.onProgress?.({ activity: `checking ${typedPath(job.package ?? job.locked.notebook)}` });
        results.set(job, await checkOne(job, round, { ...context, onProgress: undefined }));
      }
    }
  };
  const levels = groupBy(
    notebooks,
    ({ locked: { reference } }) => reference ? round.upstream.of(reference).length : 0,
  );
  const inOrder = [...levels].sort(([one], [other]) => one - other).map(([, level]) => level);
  for (const level of [...inOrder, packages]) {
    for (
      const lanes of schedule(
        level,
        ({ locked: { reference } }) => reference && round.upstream.lentTo(reference),
      )
    ) {
      const length = Math.min(lanes.length, options.jobs ?? navigator.hardwareConcurrency);
      await allEnded(Array.from({ length }, () => checkLanes(lanes)));
    }
    if (level.some((job) => results.get(job)?.updated)) round = opened();
  }
  return [...notebooks, ...packages].flatMap((job) => results.get(job) ?? []);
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
    const isBelow = (folder?: string) => isFolder && folder && isInside(path, folder) ? folder : undefined;
    const locked = below
      .map((folder): Locked => ({
        folder,
        notebook: notebookOf(folder) ?? folder,
        package: isBelow(packageOf(folder)),
      }))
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
  const packagesLast = found.toSorted((a, b) => Number(!!a.package) - Number(!!b.package));
  return [...new Map(packagesLast.map((one) => [one.folder, one])).values()].sort((a, b) =>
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
