import type { CellKey } from "../../source/notebook/revision.ts";
import { type Setting, type Subject, subjects } from "../../source/program/effects/subjects.ts";
import type { CellModel } from "./cell_model.ts";

/** Stands for one value of a subject. */
type Version = string;

/** That of a value which no clean run gives. */
const STRAY = "stray";

/** A change to a setting. The kernel has saved that, as it was before, under `mark`. */
export interface SettingChange {
  setting: Setting;
  mark: number;
  versionBefore?: Version;
}

/** Which cell's value of each subject the kernel holds now. */
export class KernelContents {
  readonly #versions = new Map<Subject, Version>();
  /** By the keys of `CellModel.settings`, for all the code that has run, in the order of its first run. */
  readonly #settings = new Map<string | CellKey, SettingChange>();
  #marks = 0;
  readonly #ran = new Set<CellKey>();

  /** `versionOf` gives what the cell's latest run left of the subject. */
  constructor(readonly versionOf: (subject: Subject, writer: CellModel) => Version) {}

  hasRun({ key }: CellModel): boolean {
    return this.#ran.has(key);
  }

  /** Without a writer, whether the name is unbound. The disk is taken to be right until something else writes it. */
  holds(subject: Subject, writer?: CellModel): boolean {
    const version = this.#versions.get(subject);
    if (subject.kind === "disk" || subject.kind === "file" && !version) return true;
    return version === (writer && this.versionOf(subject, writer));
  }

  /** The names that the cell reads and the kernel holds, though no cell above defines them. */
  strayNames({ needs }: CellModel): string[] {
    return [...needs].flatMap(([subject, writer]) =>
      subject.kind === "name" && !writer && !this.holds(subject) ? subject.name : []
    );
  }

  /** The first change to a setting that the cell would see, and that a top-to-bottom run would not have made by then. */
  straySetting(cell: CellModel, cells: CellModel[]): SettingChange | undefined {
    const belongs = (key: string | CellKey) =>
      cells.some(({ index, settings }) => settings.has(key) && index <= cell.index) && key !== cell.key;
    return [...this.#settings].find(([key, { setting }]) => cell.sees.has(setting) && !belongs(key))
      ?.[1];
  }

  /** The same for the cell that has just run. What it changed in that very run is not stray. */
  hadStraySetting(cell: CellModel, cells: CellModel[]): boolean {
    return (this.straySetting(cell, cells)?.mark ?? this.#marks) < this.#marks;
  }

  /** Gives the changes to settings that are new to the kernel. */
  noteStart({ settings }: CellModel): SettingChange[] {
    const mark = ++this.#marks;
    const added = [...settings].filter(([key]) => !this.#settings.has(key));
    for (const [key, setting] of added) {
      this.#settings.set(key, {
        setting,
        mark,
        versionBefore: this.#versions.get(subjects.setting(setting)),
      });
    }
    return [...this.#settings.values()].filter((change) => change.mark === mark);
  }

  noteRun({ key }: CellModel): void {
    this.#ran.add(key);
  }

  noteRestored({ setting, mark, versionBefore }: SettingChange): void {
    for (const [key, later] of this.#settings) {
      if (later.setting === setting && later.mark >= mark) this.#settings.delete(key);
    }
    this.#versions.set(subjects.setting(setting), versionBefore ?? STRAY);
  }

  /** Without a writer, the value is one that no clean run gives. */
  noteWrite(subject: Subject, writer?: CellModel): void {
    this.#versions.set(subject, writer ? this.versionOf(subject, writer) : STRAY);
  }

  noteUnbound(names: string[]): void {
    for (const name of names) this.#versions.delete(subjects.name(name));
  }

  /** The versions of the files, which outlast a server too. */
  onDisk(): Map<Subject, Version> {
    return new Map([...this.#versions].filter(([subject]) => subject.kind === "file"));
  }

  noteOnDisk(versions: Map<Subject, Version>): void {
    for (const [file, version] of versions) this.#versions.set(file, version);
  }

  /** Files outlast a kernel. */
  noteEnded(): void {
    for (const subject of this.#versions.keys()) if (subject.kind !== "file") this.#versions.delete(subject);
    this.#settings.clear();
    this.#ran.clear();
  }
}
