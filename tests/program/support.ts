import { analyzeNotebook } from "../../lib/lock/findings/mod.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { type CellSpec, Project } from "../support/project.ts";

export async function analysisOf(cells: CellSpec[], files: Record<string, string> = {}) {
  using project = new Project(files);
  return await analyzeNotebook(readNotebook(project.notebook(cells)));
}

/** Cells written on one line, with ` | ` between them. */
export function cellsOf(text: string): string[] {
  return text.split(" | ");
}
