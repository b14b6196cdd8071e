import type { Statement } from "../graph.ts";
import type { FileAccess, Role } from "../library/fact.ts";
import { factOf, isKnownLibrary, libraryOf, valueFactOf } from "../library/lookup.ts";
import { mayBeSameFile } from "../paths.ts";
import { HeapObject, isCode, reach, type Values, wholesOf } from "./heap.ts";
import { type Action, type State, type Subject, subjects } from "./subjects.ts";

/** The roles of a statement's calls, and what else it does. */
export type Activity =
  | Role
  | "reads data"
  | "writes file"
  | "fits"
  | "seeds"
  | "captures output"
  | "makes warnings raise";

/** What is noted of one statement. */
export interface Entry {
  statement: Statement;
  /** The earlier statements whose work it may depend on. */
  needs: Set<Statement>;
  /** For each subject, whether the statement is known to touch it. Otherwise that only cannot be ruled out. */
  touches: Record<Action, Map<Subject | HeapObject, boolean>>;
  activities: Set<Activity>;
  /** With `{}` for each part of a path that only a run can tell. */
  files: { path: string; access: FileAccess }[];
  /** It finds variables by name while it runs, so it may read any. */
  readsAllGlobals: boolean;
  /** It runs a query whose text the code does not hold, and which may name any variable. */
  hasUnseenQuery: boolean;
  /** The parts of libraries that it changes, by name: `math`, for `math.floor = round`. */
  patches: Set<string>;
}

const CHANGED_BY: Partial<Record<Activity, State>> = {
  "sets up": subjects.setting("process"),
  "sets plot style": subjects.setting("plot style"),
  "sets print options": subjects.setting("print options"),
  "alters disk": subjects.disk,
};

const READ_BY: Partial<Record<Activity, State>> = {
  draws: subjects.setting("plot style"),
  prints: subjects.setting("print options"),
};

/** Notes what each statement reads and changes, and so which earlier statements it needs. */
export class Ledger {
  readonly entries = new Map<Statement, Entry>();
  entry!: Entry;
  /** pyplot's open figures. Jupyter closes them after each cell. */
  figures!: HeapObject;
  /** The last statement that changed each subject. That one needs the change before it, and so on. */
  readonly writers = new Map<Subject | HeapObject, Statement>();
  readonly #writtenPaths = new Set<string>();
  /** The statement may have changed all that these reach. */
  #mayBeChanged = new Set<HeapObject>();
  // These three keep a statement from doing the same work twice.
  #used = new Set<HeapObject>();
  #fitsUsed = new Set<HeapObject>();
  #called = new Set<HeapObject>();

  start(statement: Statement): void {
    if (statement.cell !== this.entry?.statement.cell) {
      this.figures = new HeapObject("opaque", "matplotlib()");
    }
    const touches = { reads: new Map(), sets: new Map(), changes: new Map() };
    this.entry = {
      statement,
      needs: new Set(),
      touches,
      activities: new Set(),
      files: [],
      readsAllGlobals: false,
      hasUnseenQuery: false,
      patches: new Set(),
    };
    this.entries.set(statement, this.entry);
    [this.#used, this.#fitsUsed, this.#mayBeChanged] = [new Set(), new Set(), new Set()];
    this.#called = new Set();
    this.touch(subjects.setting("process"), "reads");
    this.touch(subjects.disk, "reads");
  }

  /** One search at the end serves all the calls of a statement. */
  finish(): void {
    for (const object of reach(this.#mayBeChanged)) this.#changeOne(object, false);
  }

  need(statement: Statement | undefined): void {
    if (statement && statement !== this.entry.statement) this.entry.needs.add(statement);
  }

  /** Notes a touch from which no need follows. */
  note(subject: Subject | HeapObject, action: Action, isKnown = true): void {
    const touched = this.entry.touches[action];
    if (!touched.get(subject)) touched.set(subject, isKnown);
  }

  touch(subject: Subject | HeapObject, action: Action, isKnown = true): void {
    // Later code can get at a new object only through a name or an older object that this statement changes.
    const isNew = subject.kind === "object" && subject.madeBy === this.entry.statement;
    if (isNew) return;
    this.note(subject, action, isKnown);
    if (action !== "sets") this.need(this.writers.get(subject));
    if (action !== "reads") this.writers.set(subject, this.entry.statement);
  }

  act(activity: Activity): void {
    this.entry.activities.add(activity);
    const [changed, read] = [CHANGED_BY[activity], READ_BY[activity]];
    if (changed) this.touch(changed, "changes");
    if (read) this.touch(read, "reads");
  }

  /** The statement may set up something that any later code relies on. */
  maySetUp(): void {
    this.entry.activities.add("sets up");
    this.touch(subjects.setting("process"), "changes", false);
  }

  /** The values are used, so all that they reach is read, and each iterator among that advances. */
  use(values: Values): void {
    const objects = reach(values, this.#used);
    for (const object of objects) this.#used.add(object);
    for (const object of objects) {
      this.touch(object, "reads");
      for (const cells of object.cells) this.touch(cells, "reads");
      if (!object.advances) continue;
      this.#changeOne(object, true);
      object.resume?.();
    }
  }

  /** Reads what the estimators among the values have learned. Merely naming an estimator does not. */
  useFits(values: Values): void {
    for (const object of reach(values, this.#fitsUsed)) {
      this.#fitsUsed.add(object);
      if (object.fit) this.touch(object.fit, "reads");
    }
  }

  /** The values are changed in place, and with them whatever they may be a part of. */
  mutate(values: Values, isKnown: boolean): void {
    for (const value of values) {
      if (value.form === "constant") continue;
      if (value.form === "library" && isKnown) {
        this.act(settingRole(value));
        this.entry.patches.add(value.name);
        continue;
      }
      this.#changeOne(value, isKnown);
      this.mayMutateAll([...value.shares]);
      if ([...wholesOf([value])].some(({ isItem }) => isItem)) this.mayMutateCells(value);
      if (isKnown && value.advances && value.carries.some(({ action }) => action === "changes")) {
        this.act("writes file");
      }
      // What is put into `f.__dict__` is put into `f`.
      for (const whole of isKnown ? wholesOf([value]) : []) if (isCode(whole)) this.touch(whole, "changes");
      // A part of plain data, such as parsed JSON, is no copy.
      if (!isKnown || !valueFactOf(value.name).isBuiltinType) continue;
      for (const whole of value.shares) if (whole.form === "opaque") this.touch(whole, "changes");
    }
  }

  /** The value may be an object in a cell, which copies of its array or frame share. */
  mayMutateCells(value: HeapObject): void {
    for (const whole of wholesOf([value])) {
      for (const cells of whole.cells) this.touch(cells, "changes", false);
    }
  }

  /** Anything that the values reach may be changed. */
  mayMutateAll(values: Values): void {
    for (const value of values) this.#mayBeChanged.add(value);
  }

  isFirstCallOf(code: HeapObject): boolean {
    return !this.#called.has(code) && !!this.#called.add(code);
  }

  useFile(path: string, access: FileAccess, isCertain: boolean): void {
    if (!this.entry.files.some((use) => use.path === path && use.access === access)) {
      this.entry.files.push({ path, access });
    }
    if (access === "make folder") return;
    if (access !== "write") this.readFiles(access === "list" ? "{}" : path);
    if (access === "read") this.touch(subjects.file(path), "reads");
    if (access === "read" || access === "list") return;
    const replaces = access === "write" && isCertain && !path.includes("{}");
    this.touch(subjects.file(path), replaces ? "sets" : "changes");
    this.#writtenPaths.add(path);
  }

  /** Reads each file that has been written and that `path` may name. */
  readFiles(path: string, isKnown = true): void {
    this.touch(subjects.unknown, "reads", false);
    for (const written of this.#writtenPaths) {
      if (mayBeSameFile(written, path)) this.touch(subjects.file(written), "reads", isKnown);
    }
  }

  hasWritten(path: string): boolean {
    return this.#writtenPaths.has(path);
  }

  #changeOne(object: HeapObject, isKnown: boolean): void {
    if (object.form === "library" && isKnownLibrary(libraryOf(object.name))) return;
    this.touch(object, "changes", isKnown);
    if (object === this.figures && isKnown) this.act("draws");
    for (const { state, action, activity } of object.advances ? object.carries : []) {
      this.touch(state, action, isKnown);
      if (state.kind === "file" && activity && isKnown) {
        this.act(activity);
        this.useFile(state.path, action === "reads" ? "read" : "update", false);
      }
    }
  }
}

/** What it means to change a member of a library, such as `plt.rcParams`. */
function settingRole({ name }: HeapObject): Role {
  const { role } = factOf(name);
  return role === "sets plot style" || role === "sets print options" ? role : "sets up";
}
