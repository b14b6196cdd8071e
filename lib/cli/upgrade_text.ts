import type { UpgradeResult } from "../commands/upgrade.ts";
import { hintsOf } from "../tasks/upgrade/explanation.ts";
import { paragraphs, verifyText } from "../tasks/report/verify_text.ts";

export function upgradeText(result: UpgradeResult): string {
  const { verify, refactor, notes } = result;
  return paragraphs([verifyText(verify)], hintsOf(result), refactor ? [refactor.summary] : [], notes);
}
