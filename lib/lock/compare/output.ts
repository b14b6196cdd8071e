import { AbsentBlob, keyOf } from "../../running/record/blobs.ts";
import type { Data, Opaque } from "../../running/record/node.ts";
import { holdsTree, type Output, type PrintedLine } from "../../running/record/recording.ts";
import { byteSize, count } from "../../support/text.ts";
import { decoderOf } from "./decoded_files.ts";
import { NAME_MOVES, PIXELS_MOVE } from "./masks.ts";
import { ABSENT, compareNodes } from "./nodes.ts";
import type { Place } from "./place.ts";
import { comparePrinted, type PrintedExtras } from "./printed.ts";
import type { Retelling, Tally } from "./tally.ts";
import { mayHoldToday } from "./texts.ts";
import { unstableLines } from "./unstable_lines.ts";

/** What the comparison of an output gives beside its tally. */
export interface Extras extends Partial<PrintedExtras> {
  /** Draws where two figures differ. */
  diff?: () => Uint8Array;
}

type Sides = [reference: Data, candidate: Data];

const LARGEST_STAMPED = 1 << 20;

/** Compares two outputs of one role. Decoders are loaded only when hashes differ. */
export async function compareOutput(
  reference: Output,
  candidate: Output,
  place: Place,
  tally: Tally,
): Promise<Extras> {
  const both = (part: "data" | "content" | "plotted"): Sides | undefined => {
    const [mine, theirs] = [reference[part], candidate[part]];
    return mine && theirs ? [mine, theirs] : undefined;
  };
  const [data, content, plotted] = [both("data"), both("content"), both("plotted")];
  const isSame = !!data && keyOf(data[0]) === keyOf(data[1]);
  const isWhole = !reference.unstable && !reference.unread;
  const { now } = tally.rules;
  if (reference.role === "file" && (now ? reference.name !== candidate.name : tally.masks[NAME_MOVES])) {
    tally.moved[NAME_MOVES] = "type";
    tally.leaveOut(place, { why: "unstable", part: "the id in its name" });
  }
  try {
    if (data && reference.role === "printed") {
      const [lines, others] = data.map((side) => tally.blobs.json<PrintedLine[]>(side));
      if (!now) return comparePrinted([lines, others], place, tally);
      Object.assign(tally.moved, unstableLines([lines, others], place, tally, now));
    } else if (data && holdsTree(reference)) {
      if (isSame && isWhole && !place.mayHaveExceptions) tally.compared++;
      else compareTrees(data, place, tally);
      noteUnreadParts([reference, candidate], place, tally);
    } else if (!data) tally.unread(place, whyNotDrawn(reference, candidate, tally));
    else if (tally.masks[""]) tally.leaveOut(place, { why: "unstable" });
    else if (plotted && (tally.rules.byValue || tally.masks[PIXELS_MOVE])) {
      if (tally.masks[PIXELS_MOVE]) tally.leaveOut(place, { why: "unstable", part: "its pixels" });
      compareTrees(plotted, place, tally);
      if (tally.differenceCount && reference.role === "figure") {
        return await drawnDifference(data, tally);
      }
    } else if (isSame && isWhole && !mayBeStamped(reference, tally)) tally.compared++;
    else if (plotted && now && marksOnlyText(plotted, place, tally)) return {};
    else return await compareWritten(reference, { data, content, plotted }, place, tally);
  } catch (error) {
    if (!(error instanceof AbsentBlob)) throw error;
    const isDigest = !reference.blobs.length;
    if (isSame) tally.compared++;
    else {
      const detail = isDigest ? "its hash differs, and only a digest of it is stored" : ABSENT;
      tally.undecided = { detail };
      tally.moved[""] = "type";
    }
  }
  return {};
}

/** Figures or files whose bytes may differ. */
async function compareWritten(
  { role, name }: Output,
  { data, content, plotted }: { data: Sides; content?: Sides; plotted?: Sides },
  place: Place,
  tally: Tally,
): Promise<Extras> {
  const retell = tally.bookmark();
  let extras: Extras = {};
  if (role === "figure") extras = await compareFigures(data, place, tally);
  else if (content) compareTrees(content, place, tally);
  else await compareFiles(name, data, place, tally);
  if (plotted && tally.rules.now) keepPlotLocked(plotted, place, tally);
  if (plotted && role === "file") retell(() => plotChanges(plotted, place, tally));
  return extras;
}

/** For an error that the walk did not come by, as in a key or in a library's private state. */
function noteUnreadParts(sides: Output[], place: Place, tally: Tally): void {
  const [, type] = sides.flatMap(({ unread = [] }) => unread).find(([why]) => why === "error") ?? [];
  const mayBeLeftOut = [...tally.leftOut.values()].some(({ why }) => why === "ignored" || why === "unstable");
  if (type && !mayBeLeftOut) tally.unread(place, `holds a ${type} that could not be read`);
}

function whyNotDrawn(reference: Output, candidate: Output, { blobs }: Tally): string {
  const { plotted } = candidate.data ? reference : candidate;
  const error = plotted && blobs.json<Opaque>(plotted).error;
  return `could not be drawn${candidate.data ? " at the capture" : ""}${error ? `: ${error}` : ""}`;
}

/** Two runs agree on a date in a file, and tomorrow's run will not. */
function mayBeStamped({ role, data, plotted }: Output, { rules: { now }, blobs }: Tally): boolean {
  return !!now && role === "file" && !plotted && !!data && !("size" in data && data.size > LARGEST_STAMPED) &&
    mayHoldToday(blobs.text(data), now);
}

function compareTrees([mine, theirs]: Sides, place: Place, tally: Tally): void {
  compareNodes(tally.blobs.json(mine), tally.blobs.json(theirs), place, tally);
}

/** If two runs plotted the same but for a field of a text, such as a time in the title, the figure is locked by that. */
function marksOnlyText(plotted: Sides, place: Place, tally: Tally): boolean {
  const scratch = tally.scratch();
  compareTrees(plotted, place, scratch);
  const masks = Object.keys(scratch.moved);
  if (!masks.length || !masks.every((mask) => /<(fields|ends) [\d,]+>$/.test(mask))) return false;
  Object.assign(tally.moved, scratch.moved, { [PIXELS_MOVE]: "type" });
  return true;
}

/** Two runs may write other bytes for one plot, as when a PDF holds the time. Then what it plots stays locked. */
function keepPlotLocked(plotted: Sides, place: Place, tally: Tally): void {
  const scratch = tally.scratch();
  if (tally.moved[""]) compareTrees(plotted, place, scratch);
  if (!scratch.compared || !scratch.agrees) return;
  delete tally.moved[""];
  tally.moved[PIXELS_MOVE] = "type";
}

/** A saved figure's bytes or pixels tell a reader nothing, and what it plots does. */
function plotChanges(plotted: Sides, place: Place, tally: Tally): Retelling | undefined {
  if (plotted.some((tree) => "sha256" in tree && !tally.blobs.pathOf(tree))) return undefined;
  const scratch = tally.scratch();
  compareTrees(plotted, place, scratch);
  if (scratch.undecided) return undefined;
  if (scratch.differenceCount) return { differences: scratch.differences, count: scratch.differenceCount };
  const candidate = "the same plot with another look: its size, fonts, line widths or metadata";
  return { differences: [{ path: place.path, reference: "a figure", candidate }], count: 1 };
}

async function compareFiles(name: string, sides: Sides, place: Place, tally: Tally): Promise<void> {
  const { LARGEST_DECODED } = await import("./formats/decode.ts");
  const sizes = sides.map((data) => "size" in data ? data.size : 0);
  if (Math.max(...sizes) <= LARGEST_DECODED) {
    const decode = await decoderOf(tally.rules.format);
    const [left, right] = sides.map((data) => decode(tally.blobs.read(data), name));
    if (left.format === right.format) return compareNodes(left.node, right.node, place, tally);
    const [reference, candidate] = [left, right].map(({ format }) => `a ${format} file`);
    return tally.differ("", () => ({ path: place.path, reference, candidate }));
  }
  const [reference, candidate] = sizes.map(byteSize);
  tally.differ("", () => ({ path: place.path, reference, candidate: `${candidate} of other bytes` }));
}

async function compareFigures(sides: Sides, place: Place, tally: Tally): Promise<Extras> {
  const { pixels, sizes: [reference, otherSize], diff } = await drawnDifference(sides, tally);
  tally.compared++;
  if (pixels <= (place.leeway.pixels ?? 0)) {
    if (pixels) tally.tolerate(place);
    return {};
  }
  const candidate = otherSize === reference ? `${count(pixels, "pixel")} of them changed` : otherSize;
  tally.drifted("", () => ({ path: place.path, reference, candidate }));
  tally.drift = { pixels };
  return { diff };
}

async function drawnDifference(sides: Sides, { blobs }: Tally) {
  const { decodePng, pixelDifference } = await import("./pictures.ts");
  const [left, right] = sides.map((data) => decodePng(blobs.read(data)));
  const sizes = [left, right].map(({ width, height }) => `${width} x ${height} pixels`);
  return { ...pixelDifference(left, right), sizes };
}
