import { isReadOnly } from "../../support/errors.ts";
import { basename, dirname, join } from "node:path";
import type { Compared } from "../compare/compare.ts";
import type { Outcome } from "../compare/outcome.ts";
import { pathOf, storedName } from "../../running/record/names.ts";
import { sideOf } from "../reference/aliases.ts";
import { withDigests } from "../reference/digests.ts";
import { lastVerifyFolder, pendingBlobs, writePending } from "../reference/pending.ts";
import { privacyOf } from "../reference/privacy.ts";
import { isSample } from "../reference/sample.ts";
import type { Reference } from "../reference/reference.ts";
import { printedLike } from "../reference/printed_cells.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { evidenceText } from "../../support/evidence.ts";
import { copyFile, entriesOf } from "../../support/file_system.ts";
import { keepOutOfGit } from "../../support/git.ts";
import { sha256IfFile } from "../../support/hash.ts";
import { realPath } from "../../support/paths.ts";
import type { Trial } from "./judge.ts";
import { fileOf } from "./target.ts";
import { type Verification, withNotes } from "./verification.ts";
import { withPieces } from "./saved_verification.ts";

/** Keeps a trial beside its reference, out of git, and in `out` if that is given. The result names the saved images. */
export function saveTrial(reference: Reference, trial: Trial, out?: string): Verification {
  const verification = saveAsLast(reference, trial);
  return out ? writeEvidence(out, reference, { ...trial, verification }) : verification;
}

function saveAsLast(reference: Reference, trial: Trial): Verification {
  const folder = lastVerifyFolder(reference.folder);
  try {
    const own = entriesOf(folder).filter(({ name }) => /^(blobs|images|pending\.json)$/.test(name));
    for (const { name } of own) Deno.removeSync(join(folder, name), { recursive: true });
    const verification = writeEvidence(folder, reference, trial);
    Deno.writeTextFileSync(join(folder, ".gitignore"), "*\n");
    keepPending(reference, trial);
    return verification;
  } catch (error) {
    if (!isReadOnly(error)) throw error;
    return withNotes(
      trial.verification,
      "The reference's folder is read-only, so `report` and `accept` will not find this verify.",
    );
  }
}

function writeEvidence(out: string, reference: Reference, trial: Trial): Verification {
  const file = out.endsWith(".json") ? out : join(out, "verify.json");
  const { candidate, subject, rules } = trial;
  if (reference.privacy) keepOutOfGit(dirname(file), [basename(file), "images"]);
  const modules = candidate?.recording.modules.map(({ name }) => pathOf(name, candidate.cwd)) ?? [];
  const files = [...rules.config.files, fileOf(subject) ?? [], ...modules].flat().map((
    path,
  ) => [storedName(realPath(path), reference.folder), sha256IfFile(path)]);
  const verification = {
    ...trial.verification,
    figures: trial.verification.figures.map((outcome) => withImages(outcome, trial, dirname(file))),
    verified: { reference: reference.checksum, files: Object.fromEntries(files) },
  };
  writeAtomically(file, evidenceText(JSON.stringify(withPieces(verification), null, 1)));
  return verification;
}

/** Saves the two sides of a picture that differs, and their difference. */
function withImages(outcome: Outcome, { comparison, candidate }: Trial, folder: string): Outcome {
  const pair = comparison?.compared.find(({ reference: { name, role } }) =>
    name === outcome.name && role === outcome.role
  );
  if (!candidate || !pair?.diff || !pair.reference.data || !pair.candidate?.data) return outcome;
  const saved = (side: string, png: Uint8Array) => {
    const name = `images/${outcome.name}.${side}.png`;
    writeAtomically(join(folder, name), png);
    return name;
  };
  const images = {
    reference: saved("reference", candidate.blobs.read(pair.reference.data)),
    candidate: saved("candidate", candidate.blobs.read(pair.candidate.data)),
    diff: saved("diff", pair.diff()),
  };
  return { ...outcome, images, diff_image: join(folder, images.diff) };
}

/** Whether `accept` would take the candidate's value in place of the locked one. */
export function isChange({ outcome }: Compared): boolean {
  return outcome.passed === false || outcome.status === "inconclusive" || outcome.difference_count > 0;
}

function keepPending(reference: Reference, { comparison, candidate, rules }: Trial): void {
  if (!comparison?.compared.some(isChange) || !candidate) return;
  const side = sideOf(candidate.subject);
  const changes = comparison.compared.filter(isChange).map(
    ({ reference: mine, candidate: whole, outcome }) => {
      const { name, role, cell, unstable } = mine;
      const printsMore = role === "printed" && reference.lean && side === "notebook";
      const theirs = whole && printsMore ? printedLike(mine, whole, candidate.blobs) : whole;
      const [now = null] = withDigests(
        theirs ? [{ ...theirs, name, role, cell: theirs.cell ?? cell, unstable }] : [],
        candidate.blobs,
        rules.config.exceptions,
      );
      for (const blob of now?.blobs ?? []) {
        const from = !reference.blobs.pathOf(blob) && candidate.blobs.pathOf(blob);
        if (from) copyFile(from, join(pendingBlobs(reference).folders[0], blob.sha256));
      }
      const { moved_to: movedTo, may_be: mayBe, differences } = outcome;
      return { name, role, now, movedTo, mayBe, differences };
    },
  );
  const { inputs, environment } = candidate.recording;
  const mayCommit = rules.config.commitsData || isSample(reference);
  const sources = mayCommit ? undefined : privacyOf(candidate, candidate.cwd, "")?.sources;
  writePending(reference, {
    reference: reference.checksum,
    changes,
    side,
    // The names that the lock holds are in git already.
    privacy: sources && { sources },
    inputs,
    environment,
  });
}

/** What has changed since a verification, so that it no longer holds. */
export function changedSince({ verified }: Verification, reference: Reference): string | undefined {
  if (verified?.reference !== reference.checksum) return "the reference";
  const changed = Object.entries(verified.files).find(([name, hash]) =>
    sha256IfFile(pathOf(name, reference.folder)) !== hash
  );
  return changed?.[0].replace(/^(\.\.\/)+/, "");
}
