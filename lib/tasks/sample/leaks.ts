import type { Project } from "../../lock/project/project.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { sampleOf } from "../../lock/reference/sample.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { filesThatGitTakes } from "../../support/git.ts";
import { isInside, portableRelative, typedPath } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { Cutter } from "./cutter.ts";
import { realDataOf } from "./real_data.ts";

const MOST_REPORTED = 20;

/** A masked value in a file, or in its name. */
export interface Leak {
  path: string;
  value: string;
}

/** Searches all that git would commit of `folder`. `sample` is the sample's folder in it. */
export async function leaksIn(folder: string, sample: string, cutter: Cutter): Promise<Leak[]> {
  const leaks: Leak[] = [];
  for (const path of cutter.hasMasks ? filesThatGitTakes(folder) : []) {
    const origin = isInside(sample, path) ? "sample" : "nbproof";
    const { found } = await cutter.search(path, portableRelative(folder, path), origin);
    if (found && leaks.push({ path, value: found }) === MOST_REPORTED) break;
  }
  return leaks;
}

/** For code that is written after the sample. The name of the first of the `files` in `folder` that has a masked value. */
export async function maskedValueIn(
  files: string[],
  folder: string,
  project: Project,
  full: Reference,
  { scratch }: Recorder,
): Promise<string | undefined> {
  const sample = sampleOf(full)?.conditions.sample;
  if (!sample) return undefined;
  const cutter = new Cutter(project.interpreter, scratch);
  try {
    await cutter.read(realDataOf(project, full, sample.mask));
    for (const path of cutter.hasMasks ? files : []) {
      const name = portableRelative(folder, path);
      if ((await cutter.search(path, name, "nbproof")).found) return name;
    }
  } finally {
    await cutter.close();
  }
}

export function leaksText(leaks: Leak[]): string {
  return listed(leaks.map(({ path, value }) => `${typedPath(path)} (${JSON.stringify(value)})`), 4);
}
