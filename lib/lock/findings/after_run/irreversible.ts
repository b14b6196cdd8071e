import type { Finding } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import type { Notebook } from "../../../source/notebook/notebook.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";
import { named } from "../rules/rule.ts";

/** The run wrote over a file that it had read. */
export function* inputOverwritten({ overwrittenInputs }: Ran): Iterable<Finding> {
  for (const name of overwrittenInputs) {
    const message = prose(
      "The notebook writes over its input ",
      named(name),
      ", so the next run starts from other data. Write to another file.",
    );
    yield { kind: "input_overwritten", severity: "warning", cells: [], names: [name], message };
  }
}

/** The run wrote where nothing can be put back. */
export function* externalWrite({ recording }: Ran, notebook: Notebook): Iterable<Finding> {
  for (const { what, cell } of recording.effects) {
    yield {
      kind: "external_write",
      severity: "warning",
      cells: cell === undefined ? [] : [cell],
      names: [what],
      message: prose(
        cell === undefined ? "The run" : cellLabel(notebook.cells[cell]),
        ` made ${what}, which cannot be undone. `,
        "Tag the cell `skip-execution`, or pass `--allow-side-effects` if doing it again does no harm.",
      ),
    };
  }
}
