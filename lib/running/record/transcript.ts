import type { Cell } from "../../source/notebook/notebook.ts";
import { sha256 } from "../../support/hash.ts";
import { type Blobs, keyOf } from "./blobs.ts";
import type { Blob, Data } from "./node.ts";
import type { CellMark, Output, Role, Setting, SideEffect } from "./recording.ts";
import { displayedName, errorName, numberedName, PRINTED } from "./output_names.ts";
import { Printout } from "./printout.ts";
import type { Scrubber } from "./scrub.ts";
import type { FormatVersion } from "./format.ts";

const STDERR_KEPT = 20_000;

/** A value as the worker describes it. */
export interface Described {
  tree: Data;
  unread: [string, string][];
  chart: boolean;
}

/** What a run showed while it went on, cell by cell. */
export class Transcript {
  /** The cell that is running. */
  cell?: Cell;
  readonly printout: Printout;
  /** By cell, the end of what it wrote to stderr. */
  readonly stderr = new Map<number | undefined, string>();
  /** By cell, its result as Jupyter would save it. Only for cells that have one saved. */
  readonly resultTexts = new Map<number, string>();
  /** Cells whose last expression was a figure or a chart. */
  readonly figureResults: number[] = [];
  readonly effects: SideEffect[] = [];
  connected = false;
  readonly settings: Setting[] = [];
  /** The names of the arguments that a pipeline's function takes. `**` stands for any. */
  keywords: string[] = [];
  readonly #shown: Output[] = [];
  #quiet = false;

  constructor(private readonly blobs: Blobs, private readonly scrubber: Scrubber, format?: FormatVersion) {
    this.printout = new Printout(format);
  }

  onText = (stream: "stdout" | "stderr", text: string): void => {
    const index = this.cell?.index;
    if (stream === "stderr") {
      this.stderr.set(index, ((this.stderr.get(index) ?? "") + text).slice(-STDERR_KEPT));
    } else if (!this.#quiet) this.printout.add(text, index ?? null);
  };

  onEvent = (event: Record<string, unknown>): void => {
    const index = this.cell?.index;
    if ("quiet" in event) this.#quiet = event.quiet as boolean;
    else if ("connected" in event) this.connected = true;
    else if ("setting" in event) this.settings.push(event.setting as Setting);
    else if ("keywords" in event) this.keywords = event.keywords as string[];
    else if (typeof event.text === "string" && index !== undefined) this.resultTexts.set(index, event.text);
    else if ("effect" in event) {
      const what = event.effect as string;
      if (!this.effects.some((effect) => effect.what === what && effect.cell === index)) {
        this.effects.push({ what, cell: index });
      }
    } else if ("figure" in event) {
      const [data, plotted] = [event.figure as Blob | null, (event.plotted ?? undefined) as Data | undefined];
      this.#shown.push({
        name: this.#nextName("figure"),
        role: "figure",
        data,
        plotted,
        blobs: [...data ? [data] : [], ...plotted ? this.blobs.usedBy(plotted) : []],
        cell: markOf(this.cell),
      });
    } else if ("shown" in event) this.#show(event.shown as Described | null, event.isResult as boolean);
  };

  #show(value: Described | null, isResult: boolean): void {
    const { cell } = this;
    if (value && !value.chart && isResult && cell) {
      const name = displayedName(cell.index);
      // IPython can be set to show every expression of a cell. The last one keeps the name, and each earlier one
      // becomes a `display()` value when the next is shown, as it does in a generated package.
      const earlier = this.#shown.findLastIndex((output) => output.name === name);
      for (const output of earlier === -1 ? [] : this.#shown.splice(earlier, 1)) {
        this.#shown.push({ ...output, name: this.#nextName("display"), role: "display" });
      }
      this.#shown.push(this.outputOf(name, "displayed", value, cell));
      return;
    }
    if (isResult && cell) this.figureResults.push(cell.index);
    const role = value?.chart ? "chart" : "display";
    if (value) this.#shown.push(this.outputOf(this.#nextName(role), role, value, cell));
  }

  /** A cell raised an error that it was allowed to. */
  raised(ename: string): void {
    const value = { tree: this.blobs.putJson(ename), unread: [], chart: false };
    if (this.cell) this.#shown.push(this.outputOf(errorName(this.cell.index), "displayed", value, this.cell));
  }

  outputOf(name: string, role: Role, { tree, unread }: Described, cell?: Cell): Output {
    return {
      name,
      role,
      data: tree,
      blobs: this.blobs.usedBy(tree),
      cell: markOf(cell),
      unread: unread.length ? unread : undefined,
    };
  }

  /** The variables, then what was shown. A chart that is both held and shown is one output. */
  outputs(variables: Output[], ownModules: string[]): Output[] {
    const chartKey = ({ role, data }: Output) => role === "chart" && data ? keyOf(data) : undefined;
    const held = new Set(variables.map(chartKey).filter(Boolean));
    const shown = this.#shown.filter((output) => !held.has(chartKey(output)));
    const lines = this.printout.lines(this.scrubber, ownModules);
    if (!lines.length) return [...variables, ...shown];
    const data = this.blobs.put(new TextEncoder().encode(JSON.stringify(lines)));
    return [...variables, ...shown, { name: PRINTED, role: "printed", data, blobs: [data] }];
  }

  #nextName(role: "figure" | "chart" | "display"): string {
    return numberedName(role, this.#shown.filter((output) => output.role === role).length + 1);
  }
}

function markOf(cell?: Cell): CellMark | undefined {
  return cell && { index: cell.index, id: cell.id, source: sha256(cell.source.trim()).slice(0, 8) };
}
