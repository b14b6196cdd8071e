import { runnableCells } from "../lib/source/notebook/notebook.ts";
import { readNotebook } from "../lib/source/notebook/read.ts";

const OPENING = `import io as _io, sys as _sys
display = print

def _save_figures():
    pyplot = _sys.modules.get("matplotlib.pyplot")
    for number in pyplot.get_fignums() if pyplot else []:
        pyplot.figure(number).savefig(_io.BytesIO(), format="png", dpi=72, bbox_inches="tight")
        pyplot.close(number)
`;

/** The least that any tool must do with a notebook: its code as a bare script, saving the figures of each cell. */
export function floorScript(notebook: string): string {
  const cells = runnableCells(readNotebook(notebook)).map(({ source }) =>
    source.replace(/^(\s*)%%?time(?:it)?\b */gm, "$1").replace(/^(\s*)(?:%%?[a-z]|![^=]).*/gm, "$1pass")
  );
  return [OPENING, ...cells.map((code) => `${code}\n_save_figures()\n`)].join("\n");
}
