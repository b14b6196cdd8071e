/** An output as format 4 stores it, with every list of lines joined into one string. */
export type CellOutput =
  | { output_type: "stream"; name: string; text: string }
  | { output_type: "error"; ename: string; evalue: string; traceback: string[] }
  | {
    output_type: "display_data" | "execute_result";
    data: Record<string, unknown>;
    metadata: Record<string, unknown>;
    execution_count?: number | null;
  };

export interface Cell {
  /** From 0, counting every cell. */
  index: number;
  /** Absent where the file has none; not always unique. */
  id?: string;
  type: "code" | "markdown" | "raw";
  /** With `\n` line ends, however the file was saved. */
  source: string;
  executionCount: number | null;
  /** nbval's comment markers appear here as Jupyter's `skip-execution` and `raises-exception`. */
  tags: string[];
  outputs: CellOutput[];
  /** Set where several notebooks are joined, and `index` counts through all of them. */
  home?: NotebookStart;
}

/** One of several joined notebooks, with the index of its first cell. */
export interface NotebookStart {
  path: string;
  first_cell: number;
}

export interface Notebook {
  /** Absolute. */
  path: string;
  /** The file's name without its ending. */
  name: string;
  sha256: string;
  /** `percent` is a `.py` file with `# %%` cells; `script` is a `.py` file without, read as one cell. */
  format: "ipynb" | "markdown" | "percent" | "script";
  /** An `.ipynb`'s format, major and minor. */
  version?: [number, number];
  /** Lower case; `python` when the file does not say. */
  language: string;
  kernelName?: string;
  cells: Cell[];
}

/** The part of a notebook that its text alone decides. */
export type Contents = Omit<Notebook, "path" | "name" | "sha256">;

/** Whether the cells run as in Jupyter's kernel. A Python file runs as a script does. */
export function runsInKernel({ format }: Notebook): boolean {
  return format === "ipynb" || format === "markdown";
}

/** The cells that a top-to-bottom run executes. */
export function runnableCells(notebook: Notebook): Cell[] {
  return notebook.cells.filter((cell) =>
    cell.type === "code" && cell.source.trim() !== "" && !cell.tags.includes("skip-execution")
  );
}
