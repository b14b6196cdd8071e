import type { Finding } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import type { Notebook } from "../../../source/notebook/notebook.ts";
import { shorten } from "../../../support/text.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** Warnings that say nothing about the values of this run. */
const ABOUT_UPGRADES = /Deprecat|Future|Pandas\d|Syntax|Resource|Tqdm/;

/** A library warned during the run: a result can be the same every time and still be wrong. */
export function* runtimeWarning({ transcript, scrubber }: Ran, notebook: Notebook): Iterable<Finding> {
  for (const [index, stderr] of transcript.stderr) {
    if (index === undefined) continue;
    const warnings = new Map(
      [...stderr.matchAll(/:\d+: (\w*Warning): \s*(.*)/g)].reverse().map((
        [, category, text],
      ) => [category, text]),
    );
    for (const [category, text] of warnings) {
      if (ABOUT_UPGRADES.test(category)) continue;
      yield {
        kind: "runtime_warning",
        severity: category === "UserWarning" ? "info" : "warning",
        cells: [index],
        names: [category],
        message: prose(
          cellLabel(notebook.cells[index]),
          ` gave a ${category}: "${shorten(scrubber.clean(text), 120)}". `,
          "The result is locked as it is, so check that it is right.",
        ),
      };
    }
  }
}
