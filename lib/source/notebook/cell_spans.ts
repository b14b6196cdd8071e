import { type Child, childrenOf, member, type Span } from "./json_spans.ts";

/** A list of cells in an `.ipynb`'s text. Format 4 has one; format 3 has one for each worksheet. */
export interface CellList extends Span {
  cells: Child[];
}

/** For text that `parseIpynb` accepted. */
export function cellListsOf(text: string): CellList[] {
  const membersAt = (start: number) => text[start] === "{" ? childrenOf(text, start) : [];
  const listIn = (members: Child[]): CellList[] => {
    const list = member(members, "cells");
    return list && text[list.start] === "[" ? [{ ...list, cells: childrenOf(text, list.start) }] : [];
  };
  const top = membersAt(text.indexOf("{"));
  const own = listIn(top);
  const sheets = member(top, "worksheets");
  if (own.length || !sheets) return own;
  return childrenOf(text, sheets.start).flatMap((sheet) => listIn(membersAt(sheet.start)));
}

export function cellSpansOf(text: string): Child[] {
  return cellListsOf(text).flatMap((list) => list.cells);
}
