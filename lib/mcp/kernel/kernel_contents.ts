import type { CellKey } from "../../source/notebook/revision.ts";
import { type CellModel, kindOf } from "./cell_model.ts";

/** Stands for one value of a subject. Two are compared by identity. */
export type Version = string | symbol | object;

/** A change to a subject's settings. The kernel has saved them, as they were before, under `mark`. */
export interface SettingChange {
  subject: string;
  mark: number;
  versionBefore?: Version;
}

/** Which cell's value of each subject the kernel holds now. */
export class KernelContents {
  readonly #versions = new Map<string, Version>();
  /** By the keys of `CellModel.settings`, for all the code that has run, in the order of its first run. */
  readonly #settings = new Map<string | CellKey, SettingChange>();
  #marks = 0;
  readonly #ran = new Set<CellKey>();

  /** `versionOf` gives what the cell's latest run left of the subject. */
  constructor(readonly versionOf: (subject: string, writer: CellModel) => Version) {}

  hasRun({ key }: CellModel): boolean {
    return this.#ran.has(key);
  }

  /** Without a writer, whether the name is unbound. The disk is taken to be right until something else writes it. */
  holds(subject: string, writer?: CellModel): boolean {
    const version = this.#versions.get(subject);
    if (kindOf(subject) === "disk" || kindOf(subject) === "file" && !version) return true;
    return version === (writer && this.versionOf(subject, writer));
  }

  /** The names that the cell reads and the kernel holds, though no cell above defines them. */
  strayNames({ needs }: CellModel): string[] {
    return [...needs].filter(([name, writer]) => !writer && !this.holds(name)).map(([name]) => name);
  }

  /** The first change to a setting that the cell would see, and that a top-to-bottom run would not have made by then. */
  straySetting(cell: CellModel, cells: CellModel[]): SettingChange | undefined {
    const belongs = (setting: string | CellKey) =>
      cells.some(({ index, settings }) => settings.has(setting) && index <= cell.index) &&
      setting !== cell.key;
    return [...this.#settings].find(([setting, { subject }]) => cell.sees.has(subject) && !belongs(setting))
      ?.[1];
  }

  /** The same for the cell that has just run. What it changed in that very run is not stray. */
  hadStraySetting(cell: CellModel, cells: CellModel[]): boolean {
    return (this.straySetting(cell, cells)?.mark ?? this.#marks) < this.#marks;
  }

  /** Gives the changes to settings that are new to the kernel. */
  noteStart({ settings }: CellModel): SettingChange[] {
    const mark = ++this.#marks;
    const added = [...settings].filter(([setting]) => !this.#settings.has(setting));
    for (const [setting, subject] of added) {
      this.#settings.set(setting, { subject, mark, versionBefore: this.#versions.get(subject) });
    }
    return [...this.#settings.values()].filter((change) => change.mark === mark);
  }

  noteRun({ key }: CellModel): void {
    this.#ran.add(key);
  }

  noteRestored({ subject, mark, versionBefore }: SettingChange): void {
    for (const [setting, later] of this.#settings) {
      if (later.subject === subject && later.mark >= mark) this.#settings.delete(setting);
    }
    this.#versions.set(subject, versionBefore ?? Symbol());
  }

  /** Without a writer, the value is one that no clean run gives. */
  noteWrite(subject: string, writer?: CellModel): void {
    this.#versions.set(subject, writer ? this.versionOf(subject, writer) : Symbol());
  }

  noteUnbound(names: string[]): void {
    for (const name of names) this.#versions.delete(name);
  }

  /** Files outlast a kernel. */
  noteEnded(): void {
    this.noteUnbound([...this.#versions.keys()].filter((subject) => kindOf(subject) !== "file"));
    this.#settings.clear();
    this.#ran.clear();
  }
}
