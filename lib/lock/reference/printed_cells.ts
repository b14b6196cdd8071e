import { formOfText } from "../compare/fields.ts";
import { marked, unmarked } from "../compare/masks.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import type { Output, PrintedLine } from "../../running/record/recording.ts";
import { groupBy } from "../../support/collections.ts";

/** The lines that these cells printed, with their masks. */
export function printedBy(cells: (number | null)[], printed: Output, blobs: Blobs): Output | undefined {
  const all = linesOf(printed, blobs);
  const positions = all.flatMap(([, cell], at) => cells.includes(cell) ? at : []);
  if (!positions.length) return undefined;
  const masks = groupBy(Object.entries(printed.unstable ?? {}), ([key]) => Number(unmarked(key)));
  const dropped = new Set(all.filter(([, cell]) => !cells.includes(cell)).map(([text]) => formOfText(text)));
  const moved = positions.flatMap((was, at) => [
    ...(masks.get(was) ?? []).map(([key, keeps]) => [key.replace(/^\d+/, `${at}`), keeps]),
    // Dropped cells print lines of this form too, so further such lines are allowed.
    ...dropped.has(formOfText(all[was][0])) ? [[marked(at, "more"), "type"]] : [],
  ]);
  const data = blobs.put(new TextEncoder().encode(JSON.stringify(positions.map((at) => all[at]))));
  return { ...printed, data, blobs: [data], unstable: moved.length ? Object.fromEntries(moved) : undefined };
}

/** Of a notebook's printout, the cells that print what `locked` holds. They are found by form, as cells may have moved. */
export function printedLike(locked: Output, printed: Output, blobs: Blobs): Output | undefined {
  const forms = new Set(linesOf(locked, blobs).map(([text]) => formOfText(text)));
  const cells = linesOf(printed, blobs).filter(([text]) => forms.has(formOfText(text))).map(([, cell]) =>
    cell
  );
  return printedBy([...new Set(cells)], printed, blobs);
}

function linesOf({ data }: Output, blobs: Blobs): PrintedLine[] {
  return data ? blobs.json<PrintedLine[]>(data) : [];
}
