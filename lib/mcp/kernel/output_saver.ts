import type { NotebookDocument } from "../../source/notebook/document.ts";
import type { CellChange } from "../../source/notebook/editor.ts";
import { withoutNonFinite } from "../../source/notebook/json_spans.ts";
import type { Cell, CellOutput } from "../../source/notebook/notebook.ts";
import type { CellKey, Revision } from "../../source/notebook/revision.ts";
import { widgetIds, withWidgets } from "../../source/notebook/widget_state.ts";
import { messageOf } from "../../support/errors.ts";
import { type Fields, fieldsOf } from "../../support/json_values.ts";
import type { KernelMessage } from "./kernel.ts";
import type { OutputArea } from "./output_area.ts";

const SHORTEST_PAUSE_MS = 200;
const MOST_RETRIES = 50;

/** Writes the outputs of the cells that ran into their notebook, wherever those cells now are. */
export class OutputSaver {
  /** Why the last attempt failed, if it did. */
  failure?: string;
  readonly #runs = new Map<CellKey, { source: string; area: OutputArea }>();
  readonly #unsaved = new Set<CellKey>();
  #timer?: ReturnType<typeof setTimeout>;
  #pause = SHORTEST_PAUSE_MS;
  #retries = 0;
  #unsavedWidgets?: Fields;

  constructor(readonly document: NotebookDocument) {}

  /** `area` takes the place of the cell's outputs, for as long as the cell holds `source`. */
  attach(key: CellKey, source: string, area: OutputArea): void {
    this.#runs.set(key, { source, area });
    this.changed(key);
  }

  changed(key: CellKey): void {
    this.#unsaved.add(key);
    this.#timer ??= setTimeout(() => this.save(), this.#pause);
  }

  /** What the cell shows now. A notebook in a text format does not keep that. */
  outputsOf(key: CellKey, { outputs }: Cell): CellOutput[] {
    return outputs.length ? outputs : this.#runs.get(key)?.area.outputs ?? [];
  }

  isUnsaved(key: CellKey): boolean {
    return this.#unsaved.has(key);
  }

  get showsWidgets(): boolean {
    return [...this.#runs.values()].some(({ area }) => widgetIds(area.outputs).length);
  }

  /** Takes the state of the kernel's widgets, as JSON, for the next save. */
  keepWidgets(json?: string): void {
    if (json) this.#unsavedWidgets = fieldsOf(JSON.parse(withoutNonFinite(json)));
  }

  /** A display with an id follows every later message with that id, from whichever cell. */
  updateDisplays(message: KernelMessage): void {
    for (const [key, { area }] of this.#runs) if (area.updateDisplay(message)) this.changed(key);
  }

  /** Keeps outputs that were cleared from coming back with the next save. */
  forget(key: CellKey): void {
    this.#runs.get(key)?.area.clear();
    this.#unsaved.delete(key);
  }

  save(): void {
    clearTimeout(this.#timer);
    [this.#timer, this.failure] = [undefined, undefined];
    if (!this.#unsaved.size && !this.#unsavedWidgets) return;
    const started = performance.now();
    try {
      this.document.update((now) => {
        const revision = now.notebook.format === "ipynb" ? now.change(this.#changes(now)) : now;
        return { revision: this.#unsavedWidgets ? withWidgets(revision, this.#unsavedWidgets) : revision };
      });
      this.#unsavedWidgets = undefined;
      this.#unsaved.clear();
      this.#retries = 0;
    } catch (error) {
      // An editor may be halfway through saving the file.
      this.failure = messageOf(error);
      if (this.#retries++ < MOST_RETRIES) this.#timer = setTimeout(() => this.save(), this.#pause);
    }
    // A large notebook must not keep the server busy saving it.
    this.#pause = Math.max(SHORTEST_PAUSE_MS, 8 * (performance.now() - started));
  }

  #changes({ notebook, keys }: Revision): Map<number, CellChange> {
    const changes = new Map<number, CellChange>();
    for (const { index, type, source } of notebook.cells) {
      const run = this.#runs.get(keys[index]);
      if (!run || !this.#unsaved.has(keys[index]) || type !== "code" || source !== run.source) continue;
      changes.set(index, { outputs: run.area.outputs, executionCount: run.area.executionCount });
    }
    return changes;
  }
}
