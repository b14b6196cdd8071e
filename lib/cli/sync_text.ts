import type { SyncResult } from "../commands/sync.ts";
import { paint } from "../tasks/report/colour.ts";
import { indented, paragraphs, verdictParagraphs } from "../tasks/report/verify_text.ts";
import { listed } from "../support/text.ts";
import { cellNumbers } from "../source/notebook/cell_names.ts";

export function syncText(
  { reason, verify, notebooks, conflicts, changed_cells, changed_outputs, kept, notes }: SyncResult,
): string {
  if (!verify) {
    return paragraphs(
      [`${paint("red", "CONFLICT")} - ${reason}`],
      ...conflicts.map(({ module, line, cells, yours, generated, function: name, breaks }) => [
        `${module}:${line}${name ? `, in ${name}()` : ""}${
          cells.length ? `, from ${cellNumbers(cells, notebooks)}` : ""
        }${breaks ? `, uses \`${breaks}\`, which would ${generated.length ? "change" : "be gone"}` : ""}`,
        ...indented([
          ...yours.map((text) => `yours:    ${text}`),
          ...generated.map((text) => `notebook: ${text}`),
        ]),
      ]),
      notes,
    );
  }
  return paragraphs(...verdictParagraphs(verify), [
    ...changed_cells.length ? [`Changed in the notebook: ${cellNumbers(changed_cells, notebooks)}.`] : [],
    ...changed_outputs.length ? [`Locked with new values: ${listed(changed_outputs, 12)}.`] : [],
    ...kept.length ? [`Your edits stay in ${listed(kept, 6)}.`] : [],
    ...notes,
  ]);
}
