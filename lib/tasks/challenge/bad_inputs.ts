import { join } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import type { Candidate } from "../../lock/trial/candidate.ts";
import { isInside, realPath } from "../../support/paths.ts";
import { InputFiles } from "./input_files.ts";
import type { VariedCopy } from "./varied_copy.ts";
import type { VariedInputs } from "./varied_inputs.ts";

/** By the worker's name for it, what is wrong with the data. */
const FAULTS = {
  negative: "a negative number",
  zero: "a zero",
  huge: "a huge number",
  gap: "a missing value",
  twice: "a repeated row",
  unknown: "an unknown text",
  few: "only one row",
};

/** The tables that the run read, with one fault each time that checks on data often look for. */
export async function badInputs(
  { mirror, setup: { interpreter, recorder: { scratch } } }: VariedCopy,
  { recording, overwrittenInputs }: Candidate,
): Promise<Map<string, VariedInputs>> {
  const ways = Object.entries(FAULTS).map(([way, fault]) => ({
    way,
    fault,
    files: new Map<string, string>(),
  }));
  const [inputFiles, folder] = [new InputFiles(interpreter, scratch), Deno.makeTempDirSync({ dir: scratch })];
  try {
    for (const [at, name] of [...recording.inputs.map(({ name }) => name), ...overwrittenInputs].entries()) {
      const path = pathOf(name, mirror.cwd);
      const input = isInside(mirror.root, realPath(path)) ? await inputFiles.open(path) : undefined;
      for (const { way, files } of ways) {
        const target = join(folder, `${way}-${at}`);
        if (await input?.spoil(way, target)) files.set(name, target);
      }
    }
  } finally {
    await inputFiles.close();
  }
  return new Map(
    ways.filter(({ files }) => files.size).map(({ fault, files }) => [fault, { files, parameters: {} }]),
  );
}
