import { Buffer } from "node:buffer";
import {
  type ArrayNode,
  type Data,
  isScalar,
  type Mapping,
  type Node,
  type ObjectNode,
  type Sequence,
} from "../../../running/record/node.ts";
import { isNumericStorage } from "../elements.ts";
import { show } from "../show.ts";
import { bytesNode, floatNode, littleEndian } from "./plain.ts";

const MOST_NODES = 2_000_000;
const DEEPEST = 200;

/**
 * Reads the pickles in a file as plain data. Nothing is imported or called: a call
 * becomes a node with its arguments, and a class is known by its bare name.
 */
export function decodePickle(bytes: Uint8Array, { readsOldBytes = true } = {}): Node {
  const reader = new Reader(Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length), readsOldBytes);
  const items: Node[] = [];
  while (reader.at < bytes.length) items.push(asTree(readOne(reader), [], { nodes: 0 }));
  return items.length === 1 ? items[0] : sequence("pickles", items);
}

class Reader {
  at = 0;
  constructor(private readonly bytes: Buffer, readonly readsOldBytes: boolean) {}

  take(length: number): Buffer {
    if (this.at + length > this.bytes.length) throw new Error("it is cut off");
    return this.bytes.subarray(this.at, this.at += length);
  }

  count(width: number): number {
    return width === 8 ? Number(this.take(8).readBigUInt64LE()) : this.take(width).readUIntLE(0, width);
  }

  counted(width: number): Buffer {
    return this.take(this.count(width));
  }

  line(): string {
    const end = this.bytes.indexOf(10, this.at);
    if (end < 0) throw new Error("a line with no end");
    return this.take(end + 1 - this.at).toString("latin1").slice(0, -1);
  }
}

function readOne(input: Reader): Node {
  const [stack, marks, memo]: [Node[], number[], Node[]] = [[], [], []];
  const last = (count: number) => stack.splice(-count);
  const top = () => stack[stack.length - 1];
  const sinceMark = () => stack.splice(marks.pop() ?? 0);
  const int = (value: number | bigint): Node => ["int", String(value)];
  const long = (digits: Buffer) =>
    int(BigInt.asIntN(digits.length * 8, BigInt(`0x0${Buffer.from(digits).reverse().toString("hex")}`)));
  const text = (width: number) =>
    new TextDecoder("utf-8", { fatal: true, ignoreBOM: true }).decode(input.counted(width));
  const named = (name: Node): Node => ["class", String(name).replace(/.*\./, "")];
  /** Adds to the list, set or dict on top, or to that part of the object on top. */
  const extend = (part: "items" | "pairs" | "state", added: Node[]) => {
    const owner = top() as Sequence | Mapping | ObjectNode;
    const target = owner.kind === "object"
      ? (owner.fields[part] ??= sequence("tuple", [])) as Sequence
      : owner;
    added.forEach((item, at) =>
      target.kind === "sequence"
        ? target.items.push(item)
        : at % 2 && target.entries.push([added[at - 1], item])
    );
  };

  // By opcode, as pickletools lists them. What one returns is pushed.
  const operations: Record<string, () => Node | void> = {
    // Protocol 0 writes numbers and text as lines.
    I: () => {
      const digits = input.line();
      return /^0[01]$/.test(digits) ? digits === "01" : int(BigInt(digits));
    },
    L: () => int(BigInt(input.line().replace(/L$/, ""))),
    F: () => floatNode(floatOf(input.line())),
    V: () =>
      input.line().replace(
        /\\(?:u(\w{4})|U(\w{8}))/g,
        (_, short, long) => String.fromCodePoint(parseInt(short ?? long, 16)),
      ),
    l: () => sequence("list", sinceMark()),
    d: () => {
      const added = sinceMark();
      stack.push({ kind: "mapping", type: "dict", entries: [] });
      extend("pairs", added);
    },
    p: () => void (memo[Number(input.line())] = top()),
    g: () => memo[Number(input.line())],
    "\x80": () => void input.take(1),
    "\x95": () => void input.take(8),
    "(": () => void marks.push(stack.length),
    "0": () => void stack.pop(),
    "1": () => void sinceMark(),
    N: () => null,
    "\x88": () => true,
    "\x89": () => false,
    J: () => int(input.take(4).readInt32LE()),
    K: () => int(input.count(1)),
    M: () => int(input.count(2)),
    "\x8a": () => long(input.counted(1)),
    "\x8b": () => long(input.counted(4)),
    G: () => floatNode(input.take(8).readDoubleBE()),
    "\x8c": () => text(1),
    X: () => text(4),
    "\x8d": () => text(8),
    C: () => bytesNode(input.counted(1)),
    B: () => bytesNode(input.counted(4)),
    "\x8e": () => bytesNode(input.counted(8)),
    "\x96": () => ({ ...bytesNode(input.counted(8)), type: "bytearray" }),
    "\x98": () => {},
    ")": () => sequence("tuple", []),
    t: () => sequence("tuple", sinceMark()),
    "\x85": () => sequence("tuple", last(1)),
    "\x86": () => sequence("tuple", last(2)),
    "\x87": () => sequence("tuple", last(3)),
    "]": () => sequence("list", []),
    "}": () => ({ kind: "mapping", type: "dict", entries: [] }),
    "\x8f": () => ({ ...sequence("set", []), set: true }),
    "\x91": () => ({ ...sequence("frozenset", sinceMark()), set: true }),
    a: () => extend("items", last(1)),
    e: () => extend("items", sinceMark()),
    "\x90": () => extend("items", sinceMark()),
    s: () => extend("pairs", last(2)),
    u: () => extend("pairs", sinceMark()),
    b: () => {
      const [state] = last(1);
      extend("state", [state]);
      if (isCallOf("NumpyArrayWrapper", top())) {
        extend("items", [joblibArray(state as Mapping, input)]);
      }
    },
    c: () => named([input.line(), input.line()][1]),
    "\x93": () => named(last(2)[1]),
    R: () => {
      const parts = last(2);
      return input.readsOldBytes && oldBytes(parts) || call(parts);
    },
    "\x81": () => call(last(2)),
    "\x92": () => call(last(3)),
    Q: () => call([named("persistent id"), ...last(1)]),
    "\x94": () => void memo.push(top()),
    q: () => void (memo[input.count(1)] = top()),
    r: () => void (memo[input.count(4)] = top()),
    h: () => memo[input.count(1)],
    j: () => memo[input.count(4)],
  };
  for (let code; (code = String.fromCharCode(input.count(1))) !== ".";) {
    const made = operations[code]();
    if (made !== undefined) stack.push(made);
  }
  if (stack.length !== 1) throw new Error("it is no pickle");
  return stack[0];
}

function floatOf(text: string): number {
  const value = Number(text.replace("inf", "Infinity"));
  if (Number.isNaN(value) && text !== "nan") throw new Error("it is no number");
  return value;
}

function call([callee, ...rest]: Node[]): Node {
  const type = Array.isArray(callee) ? callee[1] : "call";
  return { kind: "object", type, fields: { callee, arguments: sequence("tuple", rest) } };
}

/** Before protocol 3, bytes are written as a call of `codecs.encode(text, "latin1")`. */
function oldBytes([callee, given]: Node[]): Node | undefined {
  const [text, encoding] = String(callee) === "class,encode" ? (given as Sequence).items : [];
  return typeof text === "string" && encoding === "latin1"
    ? bytesNode(Buffer.from(text, "latin1"))
    : undefined;
}

/** joblib writes an array's content between the opcodes, right after the object that describes it. */
function joblibArray({ entries }: Mapping, input: Reader): Node {
  const { shape, dtype, numpy_array_alignment_bytes: alignment } = Object.fromEntries(entries);
  const { size, holdsObjects } = layoutOf(dtype);
  if (holdsObjects) return readOne(input);
  if (alignment) input.counted(1);
  const length = (shape as Sequence).items.reduce((all: number, side) => all * Number(show(side)), size);
  return sequence("tuple", [dtype, bytesNode(input.take(length))]);
}

function isCallOf(name: string, node: Node): node is ObjectNode {
  return !isScalar(node) && node.kind === "object" && node.type === name;
}

/** What numpy pickles of a dtype. `storage` is a code such as `f8`. */
function layoutOf(
  { fields }: ObjectNode,
): { storage: string; isBigEndian: boolean; size: number; holdsObjects: boolean } {
  const [[code], [, order, , , , size, , flags]] = [fields.arguments, fields.state].map((part) =>
    ((part as Sequence).items[0] as Sequence).items.map((item) =>
      typeof item === "string" ? item : isScalar(item) ? show(item) : ""
    )
  );
  return {
    storage: code,
    isBigEndian: order === ">",
    size: Number(size === "-1" ? code.slice(1) : size),
    holdsObjects: !!(Number(flags) & 1),
  };
}

/** Bytes beside a dtype are an array's numbers, which get the tolerance. */
function withNumbers(items: Node[]): Node[] {
  const dtype = items.find((item) => isCallOf("dtype", item));
  const isBytes = (item: Node): item is ArrayNode => !isScalar(item) && item.kind === "array";
  if (!dtype || !items.some(isBytes)) return items;
  const { storage, size, isBigEndian } = layoutOf(dtype);
  const ordered = (data?: Data) =>
    isBigEndian && data && "bytes" in data ? { bytes: littleEndian(data.bytes, storage) } : data;
  return items.map((item) =>
    isBytes(item) && isNumericStorage(storage) && item.shape[0] % size === 0
      ? {
        ...item,
        type: "ndarray",
        dtype: storage,
        storage,
        shape: [item.shape[0] / size],
        data: ordered(item.data),
      }
      : item
  );
}

function sequence(type: string, items: Node[]): Sequence {
  return { kind: "sequence", type, items };
}

/** Shared parts are written out and cycles cut, since which equal objects were one is an accident. */
function asTree(node: Node, open: Node[], size: { nodes: number }): Node {
  if (node === undefined || ++size.nodes > MOST_NODES || open.length > DEEPEST) {
    throw new Error("it is too large");
  }
  if (node === null || typeof node !== "object" || Array.isArray(node)) return node;
  if (open.includes(node)) return ["cycle", `${open.length - open.indexOf(node)} up`];
  const above = [...open, node];
  const inner = (part: Node) => asTree(part, above, size);
  if (node.kind === "sequence") {
    return { ...node, items: (node.type === "tuple" ? withNumbers(node.items) : node.items).map(inner) };
  }
  if (node.kind === "mapping") {
    return { ...node, entries: node.entries.map(([key, value]) => [inner(key), inner(value)]) };
  }
  if (node.kind !== "object") return node;
  return {
    ...node,
    fields: Object.fromEntries(Object.entries(node.fields).map(([name, part]) => [name, inner(part)])),
  };
}
