import { elementsOf, type Listed } from "../../lock/compare/elements.ts";
import { decodeFile } from "../../lock/compare/formats/decode.ts";
import { show } from "../../lock/compare/show.ts";
import { AbsentBlob, type Blobs } from "../../running/record/blobs.ts";
import { isScalar, type Node, type Scalar } from "../../running/record/node.ts";
import { holdsTree, type Output, type Stored } from "../../running/record/recording.ts";

/** A larger file of the full run is not decoded, and is taken to have varied values. */
const LARGEST_DECODED = 5_000_000;
const DEEPEST = 3;

/** A result, or a part of one, in which a wrong change would not show on the sample. */
export interface Blind {
  output: string;
  /** A table's column, or a mapping's key. */
  column?: string;
  why: "constant" | "zero" | "empty" | "missing";
}

interface Value {
  node: Node;
  blobs: Blobs;
}

/** What is constant, zero, empty or missing in the `sample`'s outputs, and not in the `full` run's. */
export function blindSpots(sample: Stored, full: Stored): Blind[] {
  return full.recording.outputs.flatMap((output): Blind[] => {
    const { name, role } = output;
    const ofSample = sample.recording.outputs.find((one) => one.name === name && one.role === role);
    // A file that the run names after the data has a stand-in's name on the sample, and its own must not be shown.
    if (!ofSample) return role === "file" ? [] : [{ output: name, why: "missing" }];
    if (Object.hasOwn(output.unstable ?? {}, "")) return [];
    try {
      const value = valueOf(ofSample, sample.blobs);
      const spots = value ? spotsIn(value, valueOf(output, full.blobs), []) : [];
      return spots.map(([path, why]) => ({
        output: name,
        ...path.length ? { column: path.join(".") } : {},
        why,
      }));
    } catch (error) {
      if (error instanceof AbsentBlob) return [];
      throw error;
    }
  });
}

export function blindText({ output, column, why }: Blind): string {
  return `${output}${column === undefined ? "" : `.${column}`} (${why})`;
}

function valueOf(output: Output, blobs: Blobs): Value | undefined {
  const { role, data, content } = output;
  if (content || (data && holdsTree(output) && role !== "chart")) {
    return { node: blobs.json(content ?? data!), blobs };
  }
  if (role !== "file" || !data || ("size" in data && data.size > LARGEST_DECODED)) return undefined;
  const bytes = blobs.read(data);
  return { node: bytes.length ? decodeFile(bytes).node : "", blobs };
}

/** `full` is undefined where it was not read. */
function spotsIn(sample: Value, full: Value | undefined, path: string[]): [string[], Blind["why"]][] {
  const why = weaknessOf(sample);
  if (why) return full && weaknessOf(full) ? [] : [[path, why]];
  const [own, others] = [partsOf(sample), full && partsOf(full)];
  if (path.length >= DEEPEST) return [];
  const inside = [...own].flatMap(([name, part]) =>
    others && !others.has(name) ? [] : spotsIn(part, others?.get(name), name ? [...path, name] : path)
  );
  // The keys of a mapping may be masked values, but a table's absent column is one that the code did not make.
  const isTable = !isScalar(sample.node) && sample.node.kind === "table";
  const hasOtherNames = [...own.keys()].some((name) => !others?.has(name));
  const absent = isTable && !hasOtherNames ? [...others?.keys() ?? []].filter((name) => !own.has(name)) : [];
  return [...inside, ...absent.map((name): [string[], "missing"] => [[...path, name], "missing"])];
}

function partsOf({ node, blobs }: Value): Map<string, Value> {
  const entries = isScalar(node)
    ? []
    : node.kind === "table"
    ? node.columns
    : node.kind === "mapping" && !node.model
    ? node.entries
    : [];
  const nameOf = (key: Node) => key === null ? "" : typeof key === "string" ? key : show(key);
  return new Map(entries.map(([key, part]) => [nameOf(key), { node: part, blobs }]));
}

function weaknessOf({ node, blobs }: Value): Blind["why"] | undefined {
  if (isScalar(node)) return weaknessOfScalar(node);
  if (node.kind === "table") return node.rows ? undefined : "empty";
  if (node.kind === "mapping") return node.entries.length ? undefined : "empty";
  return node.kind === "array" || node.kind === "sequence" ? weaknessOfList(node, blobs) : undefined;
}

function weaknessOfList(list: Listed, blobs: Blobs): Blind["why"] | undefined {
  const { length, at } = elementsOf(list, blobs);
  if (!length) return "empty";
  let only: Node | undefined;
  for (let position = 0; position < length; position++) {
    const element = at(position);
    if (isScalar(element) && (element === "" || weaknessOfScalar(element) === "missing")) continue;
    if (only !== undefined && JSON.stringify(element) !== JSON.stringify(only)) return undefined;
    only = element;
  }
  if (only === undefined) return "missing";
  if (isScalar(only) && weaknessOfScalar(only) === "zero") return "zero";
  return length > 1 ? "constant" : undefined;
}

function weaknessOfScalar(node: Scalar): Blind["why"] | undefined {
  if (node === null || (Array.isArray(node) && /^(nan|<NA>|NaT)$/i.test(node[1]))) return "missing";
  if (node === "") return "empty";
  return node === 0 || node === false || (Array.isArray(node) && /^-?0(\.0*)?$/.test(node[1]))
    ? "zero"
    : undefined;
}
