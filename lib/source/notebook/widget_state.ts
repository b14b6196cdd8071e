import { type Fields, fieldsOf } from "../../support/json_values.ts";
import type { CellOutput } from "./notebook.ts";
import type { Revision } from "./revision.ts";

const [VIEW, STATE] = ["view", "state"].map((part) => `application/vnd.jupyter.widget-${part}+json`);

/** The ids of the widgets that outputs show. */
export function widgetIds(outputs: CellOutput[]): string[] {
  return outputs.flatMap((output) =>
    "data" in output && VIEW in output.data ? `${fieldsOf(output.data[VIEW]).model_id}` : []
  );
}

/** Saves a kernel's widgets, by id, as nbclient does. Those of earlier kernels stay while a cell shows them. */
export function withWidgets(revision: Revision, widgets: Fields): Revision {
  return revision.withMetadata("widgets", (stored) => {
    const saved = fieldsOf(fieldsOf(stored)[STATE]);
    // Colab leaves out the level named `state`.
    const old = fieldsOf(saved.state ?? saved);
    const shown = new Set(revision.notebook.cells.flatMap(({ outputs }) => widgetIds(outputs)));
    for (const id of shown) {
      for (const [, part] of JSON.stringify(old[id] ?? "").matchAll(/"IPY_MODEL_([^"]+)"/g)) shown.add(part);
    }
    const state = { ...Object.fromEntries([...shown].map((id) => [id, old[id]])), ...widgets };
    return { ...fieldsOf(stored), [STATE]: { state, version_major: 2, version_minor: 0 } };
  });
}
