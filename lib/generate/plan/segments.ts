import type { Notebook } from "../../source/notebook/notebook.ts";
import type { Stage, StageName } from "../../source/program/graph.ts";
import { groupBy } from "../../support/collections.ts";
import { importsIn } from "../code/imports.ts";
import { Piece } from "../code/piece.ts";
import { comment, wrapped } from "../code/text.ts";
import { proseAbove, proseFor, type Section, sectionsOf } from "./sections.ts";

/** Cells in a row that become one function. */
export interface Segment {
  stage: StageName;
  cells: number[];
  pieces: Piece[];
  /** That of its first cell that does any work. */
  section?: Section;
  /** The paragraphs of its section that speak of it. */
  prose?: string[];
}

/** A function of more lines than this ends at the next chance. */
const LONG = 40;

/**
 * Keeps the notebook's order, and with it every hidden dependency. So a stage may recur. A function ends with its
 * stage, or with `bySection` with its section.
 */
export function segmentsOf(
  pieces: readonly Piece[],
  { stages, notebook }: { stages: readonly Stage[]; notebook: Notebook },
  bySection: boolean,
): Segment[] {
  const stageOf = new Map(stages.flatMap(({ stage, cells }) => cells.map((cell) => [cell, stage])));
  const sections = sectionsOf(notebook).byCell;
  const segments: Segment[] = [];
  let waiting: Piece[] = [];
  for (const [cell, own] of groupBy(pieces, (piece) => piece.cell)) {
    const [stage, section] = [stageOf.get(cell.index) ?? "load", sections.get(cell.index)];
    const isTagged = cell.tags.includes(`stage:${stage}`);
    const prose = bySection && section && own.some(doesWork) ? wrapped(proseAbove(section, cell.index)) : "";
    waiting.push(...prose ? [new Piece(own[0].parse, cell, comment(prose))] : [], ...own);
    // Imports and definitions go with the work that follows them.
    const works = isTagged || own.some(doesWork);
    if (!works && cell !== pieces.at(-1)?.cell) continue;
    const ends = (last: Segment) =>
      bySection
        ? last.section !== section || lines(last) > LONG ||
          last.stage !== stage && (isTagged || !section?.titles.length && !onlySetsUp(last))
        : last.stage !== stage || waiting[0].heading && lines(last) > LONG;
    let last = segments.at(-1);
    if (!last || works && ends(last)) segments.push(last = { stage, cells: [], pieces: [], section });
    last.cells.push(...new Set(waiting.map((piece) => piece.cell.index)));
    last.pieces.push(...waiting);
    waiting = [];
  }
  return segments.map((segment) => {
    const { section } = segment;
    const peers = segments.filter((other) => other.section === section);
    const isOurs = (cell: number) =>
      (peers.find((one) => Math.max(...one.cells) >= cell) ?? peers.at(-1)) === segment;
    return { ...segment, prose: section && proseFor(section, isOurs) };
  });
}

function doesWork(piece: Piece): boolean {
  return Boolean(piece.node) && !piece.isParameter && !piece.definition && !importsIn(piece.node).length;
}

/** A line or two that read nothing are no function of their own. */
function onlySetsUp(segment: Segment): boolean {
  return lines(segment) < 3 &&
    !segment.pieces.some(({ text }) => /\b(?:read|load|fetch|fit|plot|show)\w*\(/.test(text));
}

function lines({ pieces }: Segment): number {
  return pieces.filter(doesWork).reduce((sum, piece) => sum + piece.text.split("\n").length, 0);
}
