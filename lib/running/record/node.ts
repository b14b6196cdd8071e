/** Bytes stored under their hash. */
export interface Blob {
  sha256: string;
  size: number;
}

/** A few bytes stay in their node. `bytes` is for a file that was decoded in memory, and is never stored. */
export type Data = Blob | { text: string } | { base64: string } | { bytes: Uint8Array };

/** A Python value as the worker describes it. A number is a float64; any other scalar is its type and its text. */
export type Node = Scalar | Sequence | Mapping | ArrayNode | Table | ObjectNode | Opaque | Digest;

export type Scalar = null | boolean | number | string | [type: string, text: string];

export interface Sequence {
  kind: "sequence";
  type: string;
  items: Node[];
  set?: true;
}

export interface Mapping {
  kind: "mapping";
  type: string;
  entries: [Node, Node][];
  ordered?: true;
  /** Its two entries are `params` and `fitted`. */
  model?: true;
  /** The keys that are a library's private state. */
  private?: string[];
}

export interface ArrayNode {
  kind: "array";
  type: string;
  dtype: string;
  shape: number[];
  /** A little-endian numpy code such as `f8`, or `json`, `utf8`, `nodes`, `records` or `range`. */
  storage: string;
  data?: Data;
  /** For `utf8`: where each string starts, and the last one ends. */
  offsets?: Data;
  /** A byte for each element. */
  missing?: Data;
  /** The categories, of which `data` holds the codes. */
  labels?: ArrayNode;
  /** The ordered categories of an Arrow or polars column, whose `data` holds the values themselves. */
  order?: ArrayNode;
  items?: Node[];
  range?: [start: string, step: string];
  /** For `records`: what each item is. */
  record?: "dict" | "tuple" | "list";
  /** For `records`: each key or position, and the items' values there. */
  columns?: [key: Node, values: ArrayNode][];
  /** For a column of `records`: a byte for each item, set where it lacks this key. */
  absent?: Data;
}

export interface Table {
  kind: "table";
  type: string;
  rows: number;
  columns: [Node, Node][];
  index: [Node, Node][];
  details: Record<string, Node>;
  /** Its one column needs no label. */
  series?: boolean;
}

export interface ObjectNode {
  kind: "object";
  type: string;
  fields: Record<string, Node>;
  /** The fields that are a library's private state. */
  private?: string[];
}

export interface Opaque {
  kind: "opaque";
  type: string;
  /** `opaque` is what is known to be no data. With `error`, reading it failed. */
  why: "opaque" | "timing" | "secret" | "error";
  error?: string;
}

/** Stands for a node whose data the user did not want stored. */
export interface Digest {
  kind: "digest";
  type: string;
  schema: string;
  hash: string;
}

export function isScalar(node: Node): node is Scalar {
  return node === null || typeof node !== "object" || Array.isArray(node);
}

export function typeOf(node: Node): string {
  if (node === null) return "None";
  if (Array.isArray(node)) return node[0].replace(/^(cleaned|escaped|written) /, "");
  if (typeof node === "object") return node.type;
  return typeof node === "number" ? "float" : typeof node === "string" ? "str" : "bool";
}

/** Its type and size, and nothing of its content. */
export function schemaOf(node: Node): string {
  if (isScalar(node)) return typeOf(node);
  switch (node.kind) {
    case "sequence":
      return `${node.type} of ${node.items.length}`;
    case "mapping":
      return node.model ? node.type : `${node.type} of ${node.entries.length}`;
    case "array":
      return isPackedList(node)
        ? `${node.type} of ${node.shape[0]}`
        : `${node.dtype} ${node.type} (${node.shape.join(", ")})`;
    case "table":
      return `${node.type} (${node.series ? node.rows : `${node.rows}, ${node.columns.length}`})`;
    case "digest":
      return node.schema;
    default:
      return node.type;
  }
}

/** A long Python list, stored as an array. */
export function isPackedList(node: ArrayNode): boolean {
  return node.dtype === "object" && !/array|column|matrix/i.test(node.type);
}
