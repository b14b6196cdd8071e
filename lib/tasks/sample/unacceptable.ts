// A sample's reference is committed with its values, so `accept` may put nothing private into it.
import { join } from "node:path";
import { tryLockedNotebook } from "../../lock/reference/locked_notebook.ts";
import type { SampleReference } from "../../lock/reference/sample.ts";
import type { Candidate, TrialSetup } from "../../lock/trial/candidate.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { isChange } from "../../lock/trial/last_verify.ts";
import { withNotes } from "../../lock/trial/verification.ts";
import { pathOf } from "../../running/record/names.ts";
import type { Output } from "../../running/record/recording.ts";
import { UserError } from "../../support/errors.ts";
import { exists } from "../../support/paths.ts";
import { listed } from "../../support/text.ts";
import { Cutter } from "./cutter.ts";
import { privateSourcesBeside } from "./private_files.ts";
import { realDataOf } from "./real_data.ts";

/** The trial as it is, or without the comparison that `accept` works from, if the new values must stay out of git. */
export async function withoutPrivateChanges(
  tried: Trial,
  reference: SampleReference,
  setup: TrialSetup,
): Promise<Trial> {
  const { candidate, comparison, verification } = tried;
  const changed = comparison?.compared.filter(isChange).flatMap((one) => one.candidate ?? []) ?? [];
  const why = candidate && changed.length && await whyPrivate(changed, candidate, reference, setup);
  if (!why) return tried;
  const noted = withNotes(
    verification,
    `These results cannot be accepted, since git would commit them: ${why}.`,
  );
  const next_steps = ["Take that out of the code, and verify again."];
  return { ...tried, comparison: undefined, verification: { ...noted, next_steps } };
}

async function whyPrivate(
  changed: Output[],
  candidate: Candidate,
  reference: SampleReference,
  setup: TrialSetup,
): Promise<string | undefined> {
  const { cwd, sample: { files } } = reference.conditions;
  const sources = !setup.rules.config.commitsData &&
    privateSourcesBeside(Object.keys(files), candidate, cwd, "");
  if (sources) return `the run read ${listed(sources, 4)}, which the sample does not stand in for`;
  const leak = await firstWithMaskedValue(changed, candidate, reference, setup);
  return leak && `${leak.name} holds a masked value`;
}

/** Only the real tables tell which values are masked, so none is found where those are absent. */
async function firstWithMaskedValue(
  outputs: Output[],
  { recording, blobs }: Candidate,
  reference: SampleReference,
  { interpreter, rules: { config }, recorder: { scratch } }: TrialSetup,
): Promise<Output | undefined> {
  const { cwd, sample: { files, mask } } = reference.conditions;
  const real = Object.keys(files).map((name) => [name, pathOf(name, cwd)]).filter(([, path]) => exists(path));
  if (!real.length) return undefined;
  const data = realDataOf(
    { notebook: tryLockedNotebook(reference), config },
    { ...reference, recording },
    mask,
  );
  // Short values stand in the manifest, with the output's name.
  const inManifest = join(Deno.makeTempDirSync({ dir: scratch }), "output.json");
  const cutter = new Cutter(interpreter, scratch);
  try {
    await cutter.read({ ...data, paths: Object.fromEntries(real) }).catch((error) => {
      // The tables that could be read are still searched for.
      if (!(error instanceof UserError)) throw error;
    });
    for (const output of cutter.hasMasks ? outputs : []) {
      Deno.writeTextFileSync(inManifest, JSON.stringify(output));
      for (const path of [inManifest, ...output.blobs.flatMap((blob) => blobs.pathOf(blob) ?? [])]) {
        if ((await cutter.search(path, "", "sample")).found) return output;
      }
    }
  } finally {
    await cutter.close();
  }
}
