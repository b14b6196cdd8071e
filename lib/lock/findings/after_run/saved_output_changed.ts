import { unmarked } from "../../compare/masks.ts";
import type { Finding } from "../mod.ts";
import type { PrintedLine } from "../../../running/record/recording.ts";
import type { Ran } from "../../../running/record/run.ts";
import { type Notebook, runnableCells } from "../../../source/notebook/notebook.ts";
import { withoutColour } from "../../../support/text.ts";
import { cellNumbers, homesOf } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";

/** Addresses, timings, times of day, and how numpy 2 writes a scalar. */
const NO_RESULT =
  /0x[0-9a-f]{5,}|^(CPU times|Wall time|(Date|Time): ).*|\d[\d.]*(e-\d+)? ?([mµμun]?s|secs?|seconds?|min)\b|\b\d\d?:\d\d:\d\d(\.\d+)?|\bnp\.\w+(?=\()/gim;
const NUMBER = /^-?\d+(\.\d+)?(e[-+]?\d+)?$/i;

/** A clean run prints or shows something other than the notebook has saved. */
export function* savedOutputChanged(ran: Ran, notebook: Notebook): Iterable<Finding> {
  const [printed, unstable] = [ran.transcript.printout.texts(), unstableCells(ran)];
  const changes = runnableCells(notebook).flatMap((cell) => {
    // What magics and shell lines print depends on the machine.
    if (unstable.has(cell.index) || /^\s*(!|%(?!%?time\s|matplotlib))/m.test(cell.source)) return [];
    const stream = cell.outputs.flatMap((output) =>
      output.output_type === "stream" && output.name === "stdout" ? output.text : []
    );
    const result = cell.outputs.flatMap((output) =>
      output.output_type === "execute_result" ? output.data["text/plain"] ?? [] : []
    );
    const shown = ran.transcript.resultTexts.get(cell.index);
    const pairs = [
      ...stream.length ? [[stream.join(""), printed.get(cell.index) ?? ""]] : [],
      ...result.length && shown !== undefined && !shown.startsWith("<")
        ? [[String(result.at(-1)), shown]]
        : [],
    ];
    const change = pairs.map((texts) =>
      firstChange(...texts.map((text) => wordsOf(ran.scrubber.clean(text))) as [string[], string[]])
    ).find(Boolean);
    return change ? [{ index: cell.index, change }] : [];
  });
  if (!changes.length) return;
  const [cells, [saved, now]] = [changes.map(({ index }) => index), changes[0].change];
  const example = [saved, now].every((word) => NUMBER.test(word)) ? ` (first: ${saved} is now ${now})` : "";
  yield {
    kind: "saved_output_changed",
    severity: "warning",
    cells,
    names: [],
    message: prose(
      "A clean run does not give the output saved in ",
      cellNumbers(cells, homesOf(notebook)),
      `${example}. The clean run is what is locked: check it, then run all cells and save.`,
    ),
  };
}

function wordsOf(text: string): string[] {
  return withoutColour(text).replace(/^.*\r(?!\n)/gm, "").replace(NO_RESULT, "").match(
    /-?\d+(\.\d+)?(e[-+]?\d+)?|[\p{L}_]+/giu,
  ) ?? [];
}

function firstChange(saved: string[], now: string[]): [string, string] | undefined {
  const areClose = (left: string, right: string) =>
    left === right ||
    (left.includes(".") && Math.abs(Number(left) - Number(right)) <= 1e-7 * Math.abs(Number(left)) + 1e-10);
  const at = (saved.length > now.length ? saved : now).findIndex((_, at) =>
    !areClose(saved[at] ?? "", now[at] ?? "")
  );
  return at === -1 ? undefined : [saved[at] ?? "", now[at] ?? ""];
}

function unstableCells({ recording, blobs }: Ran): Set<number | null | undefined> {
  return new Set(recording.outputs.flatMap(({ role, data, unstable = {}, cell }) => {
    const lines = role === "printed" && data ? blobs.json<PrintedLine[]>(data) : undefined;
    return Object.keys(unstable).map((mask) => lines ? lines[Number(unmarked(mask))]?.[1] : cell?.index);
  }));
}
