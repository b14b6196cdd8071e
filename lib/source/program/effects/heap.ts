import { unique } from "../../../support/collections.ts";
import type { Statement } from "../graph.ts";
import { isKnownValue, libraryOf, valueFactOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Scope } from "../walk/scope.ts";
import type { State } from "./subjects.ts";

export type ObjectKind =
  /** A number, a string or a path. Nothing can change it. */
  | "constant"
  /** A list, tuple, set or dict that the code spells out, so that all its items are known. */
  | "container"
  /** What a library made. It has parts that are not known. */
  | "opaque"
  /** A library's module, or a member of one. */
  | "library"
  /** These four are the project's own. */
  | "function"
  | "class"
  | "instance"
  | "namespace";

/** The objects that an expression may stand for. */
export type Values = readonly HeapObject[];

/** The file that an open file reads or writes, or the random stream that an estimator will draw from. */
export interface Carried {
  state: State;
  action: "reads" | "changes";
  isKnown: boolean;
  /** What a statement that uses the open file is said to do. */
  activity?: "reads data" | "writes file";
}

/** A function's definition and the scope that it was made in. A bound method also has its object. */
export interface Code {
  node: SyntaxNode;
  scope: Scope | undefined;
  self?: HeapObject;
}

/** The key of the items and attributes whose own key is not known. */
export const ANY_KEY = "*";

/** Stands for all the objects that one expression makes during one top-level statement. */
export class HeapObject {
  static #count = 0;
  readonly kind = "object";
  readonly id = HeapObject.#count++;
  /** Its items and attributes, by key. */
  readonly fields = new Map<string, Set<HeapObject>>();
  /** What else it refers to, such as the steps of a pipeline. */
  readonly keeps = new Set<HeapObject>();
  /** It may be one of these, or a part or a view of one. */
  readonly shares = new Set<HeapObject>();
  /**
   * Stand for the Python objects, such as lists, that may lie in the cells of an array or a frame. Its copies and
   * selections have the same ones. Only a change to an item changes them.
   */
  readonly cells = new Set<HeapObject>();
  /** It may be one of those objects. */
  isItem?: boolean;
  /** Its expression ran more than once in its statement, so it stands for several objects. */
  isMany?: boolean;

  /** For a string or a path, with `{}` for each part that only a run can tell. */
  text?: string;
  /** As an index it selects a copy, as a list or a mask does. */
  selectsCopy?: boolean;
  /** Using it changes it, as with an iterator. `resume` runs the code behind it. */
  advances?: boolean;
  resume?: () => void;
  carries: readonly Carried[] = [];
  /** For an estimator, what it has learned. */
  fit?: HeapObject;
  hasPredicted?: boolean;
  code?: Code;
  /** For an instance, its class. For a class, its bases. */
  classes: Values = [];

  constructor(
    readonly form: ObjectKind,
    /** By this the table of library facts knows its methods: `pandas.read_csv()`, `numpy.random`, or `?`. */
    readonly name: string,
    readonly madeBy?: Statement,
    readonly madeAt?: SyntaxNode,
  ) {}
}

export const BUILTIN = "builtins()";
export const UNKNOWN = "?";

/** Any constant whose text does not matter. */
export const CONSTANT = new HeapObject("constant", BUILTIN);

/** A text that is cut or made from one which only a run can tell. */
const ANY_TEXT = Object.assign(new HeapObject("constant", BUILTIN), { text: "{}" });

/** What an operation on constants gives, where its text is not worked out. */
export function constantFrom(sources: Values): HeapObject {
  return sources.some(({ text }) => text?.includes("{}")) ? ANY_TEXT : CONSTANT;
}

/** Makes objects and links them. Links are only ever added. */
export class Heap {
  /** Rises with each new object and link, so that a loop can be followed until nothing is new. */
  growth = 0;
  #statement?: Statement;
  #made = new Map<SyntaxNode, Map<string, HeapObject>>();

  startStatement(statement: Statement): void {
    this.#statement = statement;
    this.#made = new Map();
  }

  /** The object that `node` makes in this statement. One node makes one for each form, library and `variant`. */
  make(node: SyntaxNode, form: ObjectKind, name: string, variant = ""): HeapObject {
    const made = this.#made.get(node) ?? new Map<string, HeapObject>();
    const key = `${form} ${libraryOf(name)} ${variant}`;
    const known = made.get(key);
    if (known) return Object.assign(known, { isMany: true });
    const object = new HeapObject(form, name, this.#statement, node);
    this.#made.set(node, made.set(key, object));
    this.growth++;
    return object;
  }

  link(links: Set<HeapObject>, values: Values): void {
    const before = links.size;
    for (const value of values) links.add(value);
    this.growth += links.size - before;
  }

  put(holder: HeapObject, key: string, values: Values): void {
    const field = holder.fields.get(key) ?? new Set();
    holder.fields.set(key, field);
    this.link(field, values);
  }

  container(node: SyntaxNode, items: Values, variant?: string): HeapObject {
    const container = this.make(node, "container", BUILTIN, variant);
    this.put(container, ANY_KEY, items);
    return container;
  }

  /** A part of `whole` of which nothing more is known than its name. */
  view(node: SyntaxNode, whole: HeapObject, name: string): HeapObject {
    // `np.r_[1, 2]` is an array, and `os.environ["A"]` is still the library's.
    const isLibrary = whole.form === "library" && !(name.endsWith(")") && valueFactOf(name).isData);
    const view = isLibrary ? this.make(node, "library", name, name) : this.make(node, "opaque", name, "view");
    if (view !== whole) this.link(view.shares, [whole]);
    return view;
  }

  /** What indexing the values, or looping over them, may give. */
  items(node: SyntaxNode, values: Values, key = ANY_KEY): Values {
    return unique(values.flatMap((value) => {
      if (value.form === "constant") return constantFrom([value]);
      if (value.form === "container") return [...fieldOf(value, key), ...key === ANY_KEY ? [CONSTANT] : []];
      const name = valueName(value.name);
      const isIterator = value.advances && isKnownValue(name);
      const item = isIterator ? this.make(node, "opaque", name, "view") : this.view(node, value, name);
      // `df["a"]` is a column, but `df.a[0]` and what a loop gives may be the object in a cell.
      item.isItem ||= node.type !== "subscript" || value.shares.size > 0 || !isData(value);
      if (!isIterator) return [...fieldOf(value, key), item];
      // An iterator's item is a part of what it goes through. Using the item does not advance the iterator.
      this.link(
        item.shares,
        [...value.keeps, ...value.shares].filter((source) => !source.advances && !isCode(source)),
      );
      return [...fieldOf(value, key), item];
    }));
  }

  /** Their items, the items of those that are containers, and so on. */
  contents(node: SyntaxNode, values: Values): Values {
    const found = new Set(this.items(node, values.filter((value) => !isCode(value))));
    for (const item of found) {
      for (const inner of fieldOf(item, ANY_KEY)) if (item.form !== "instance") found.add(inner);
    }
    return [...found];
  }
}

export function fieldOf({ fields }: HeapObject, key: string): Values {
  const sets = key === ANY_KEY ? [...fields.values()] : [fields.get(key), fields.get(ANY_KEY)];
  return sets.flatMap((set) => set ? [...set] : []);
}

/** The values, and all that was put into them, taken from them or captured by them. */
export function reach(values: Iterable<HeapObject>, skips?: ReadonlySet<HeapObject>): Set<HeapObject> {
  const found = new Set<HeapObject>();
  const add = (object: HeapObject) => {
    if (object.form !== "constant" && !skips?.has(object)) found.add(object);
  };
  for (const value of values) add(value);
  for (const object of found) {
    object.shares.forEach(add);
    object.keeps.forEach(add);
    for (const field of object.fields.values()) field.forEach(add);
  }
  return found;
}

/** The values, and what they may be parts or views of. */
export function wholesOf(values: Values): Set<HeapObject> {
  const found = new Set(values.filter(({ form }) => form !== "constant" && form !== "library"));
  for (const object of found) object.shares.forEach((whole) => whole.form !== "library" && found.add(whole));
  return found;
}

/** An array or a frame. */
export function isData({ form, name }: HeapObject): boolean {
  return form === "opaque" && !!valueFactOf(name).isData;
}

export function isCode({ form }: HeapObject): boolean {
  return form === "function" || form === "class" || form === "library" || form === "namespace";
}

/** The name of a value that comes from `name`: `pandas.read_csv()` for `pandas.read_csv().loc`. */
export function valueName(name: string): string {
  return name[0] === UNKNOWN ? UNKNOWN : `${name.split("(", 1)[0]}()`;
}

/** The text of a string or a path, if it has only one. */
export function textOfValues(values: Values): string {
  const [text = "{}", ...others] = unique(values.map((value) => value.text));
  return others.length ? "{}" : text;
}
