import { Buffer } from "node:buffer";
import { elementsOf, isListed } from "../../lock/compare/elements.ts";
import { numberOf } from "../../lock/compare/scalars.ts";
import { show } from "../../lock/compare/show.ts";
import { AbsentBlob, type Blobs, keyOf } from "../../running/record/blobs.ts";
import { isScalar, type Node, schemaOf, type Table } from "../../running/record/node.ts";
import { holdsTree, type Output } from "../../running/record/recording.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { shorten } from "../../support/text.ts";
import type { Block, Picture } from "./document.ts";

const MOST = { values: 24, pictures: 12, tables: 4, rows: 5, columns: 10, rowsOfResult: 30 };
/** A larger tree, table or picture is not read just to be shown. */
const LARGEST = 4 << 20;

/** What a reviewer looks at first: the numbers, the figures and the heads of the tables. The latest are kept. */
export async function previewsOf(reference: Reference, changed: Set<string>): Promise<Block[]> {
  const { recording, blobs, literals = [], lean } = reference;
  const [values, pictures, tables]: [string[][], Picture[], Block[]] = [[], [], []];
  const seen = new Set<string>();
  const byCell = (output: Output) => output.cell?.index ?? Number.MAX_VALUE;
  for (const output of [...recording.outputs].sort((a, b) => byCell(a) - byCell(b))) {
    const { name, role, data, plotted, unstable } = output;
    // A file or figure under `digest` has a hash and no blobs.
    const isStored = data && (holdsTree(output) || output.blobs.length > 0);
    if (!isStored || unstable?.[""] || literals.includes(name) || ("size" in data && data.size > LARGEST)) {
      continue;
    }
    const caption = changed.has(name) ? `${name} (now differs)` : name;
    const isNew = !seen.has(keyOf(plotted ?? data));
    seen.add(keyOf(plotted ?? data));
    try {
      if (role === "figure" || (role === "file" && name.endsWith(".png"))) {
        if (isNew) pictures.push({ caption, png: Buffer.from(blobs.read(data)).toString("base64") });
        continue;
      }
      const node = await nodeOf(output, blobs);
      if (!isScalar(node) && node.kind === "table") {
        // A long table in a variable is more likely a step on the way than a result.
        const isStep = !lean && role === "variable" && node.rows > MOST.rowsOfResult;
        if (isNew && !isStep) tables.push(headOf(node, `${caption}: ${schemaOf(node)}`, blobs));
      } else if (holdsTree(output) ? lean || isMetric(node) : isMetric(node)) {
        values.push([caption, brief(node)]);
      }
    } catch (error) {
      if (!(error instanceof AbsentBlob)) throw error;
    }
  }
  return [
    ...values.length ? [{ columns: ["name", "value"], rows: values.slice(-MOST.values) }] : [],
    ...pictures.length ? [{ pictures: pictures.slice(-MOST.pictures) }] : [],
    ...tables.slice(-MOST.tables),
  ];
}

async function nodeOf(output: Output, blobs: Blobs): Promise<Node> {
  const tree = holdsTree(output) ? output.data : output.content;
  if (tree) return blobs.json(tree);
  const { decodeFile } = await import("../../lock/compare/formats/decode.ts");
  return output.data && /\.([ct]sv|json)$/.test(output.name)
    ? decodeFile(blobs.read(output.data)).node
    : null;
}

/** A number, or a few of them by name. */
function isMetric(node: Node): boolean {
  if (isScalar(node)) return typeof node !== "boolean" && numberOf(node) !== undefined;
  return node.kind === "mapping" && node.entries.length <= 8 &&
    node.entries.some(([, part]) => isScalar(part) && isMetric(part));
}

function headOf({ index, columns, rows }: Table, caption: string, blobs: Blobs): Block {
  const labelled = index.filter(([, level]) => isScalar(level) || level.kind !== "array" || !level.range);
  const shown = [...labelled, ...columns].slice(0, MOST.columns);
  // A column that is secret, or under `digest`, is no array and shows nothing.
  const cells = shown.map(([, column]) => isListed(column) ? elementsOf(column, blobs) : undefined);
  return {
    caption,
    columns: shown.map(([label]) => label === null ? "" : brief(label)),
    rows: Array.from(
      { length: Math.min(rows, MOST.rows) },
      (_, row) => cells.map((cell) => cell ? brief(cell.at(row)) : "(hidden)"),
    ),
  };
}

function brief(node: Node): string {
  if (typeof node === "string") return shorten(node, 60);
  return show(node, 200).replace(
    /(?<![\w:'])\d+\.\d{7,}(e[-+]?\d+)?/g,
    (float) => `${Number(Number(float).toPrecision(6))}`,
  )
    .replace(/T00:00:00$/, "");
}
