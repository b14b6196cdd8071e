/** The names of the outputs that the notebook does not name itself. Cells are counted from 1 in them. */

export const PRINTED = "printed";

/** The name of what a cell's last expression showed. */
export function displayedName(cellIndex: number): string {
  return `displayed_cell_${cellIndex + 1}`;
}

/** The name of the type of the error that a cell was allowed to raise. */
export function errorName(cellIndex: number): string {
  return `error_cell_${cellIndex + 1}`;
}

/** The name of the run's first, second or later figure, chart or call of `display()`. */
export function numberedName(role: "figure" | "chart" | "display", number: number): string {
  return `${role}_${number}`;
}

export function isDisplayedName(name: string): boolean {
  return /^displayed_cell_\d+$/.test(name);
}

export function isErrorName(name: string): boolean {
  return /^error_cell_\d+$/.test(name);
}

/** A chart that no variable holds has such a name. */
export function isNumberedName(name: string): boolean {
  return /^(figure|chart|display)_\d+$/.test(name);
}
