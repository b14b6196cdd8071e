// A Plotly, Altair or Bokeh chart that a cell only shows is returned instead, so that it is a result like any figure.
import { isNumberedName } from "../../../running/record/output_names.ts";
import type { Context } from "../../code/context.ts";
import { replace } from "../../code/insert.ts";
import type { Unit } from "./units.ts";

/** The units, with `chart = ...` for each such showing. Those are in `assigning` too. */
export function withChartsAssigned(
  units: readonly Unit[],
  live: Map<Unit, Set<string>>,
  { lean, names, facts }: Context,
): { units: Unit[]; assigning: Set<Unit> } {
  const assigning = new Set<Unit>();
  const all = units.map((unit, at) => {
    const charts = lean?.results.filter(({ kind, cell }) => kind === "chart" && cell === unit.cell) ?? [];
    const isLastOfCell = units[at + 1]?.cell !== unit.cell;
    const chart = isLastOfCell && charts.length === 1 && !facts?.figures?.has(unit.cell) &&
      isNumberedName(charts[0].name) && shownBy(unit);
    // Later code could change the chart, which was shown as it is now.
    if (!chart || live.get(unit)?.has(chart.text)) return unit;
    const [code] = unit.code.edited([replace(unit.code.node!, `${names.fresh("chart")} = ${chart.text}`)]);
    const pieces = unit.pieces.map((piece) => piece === unit.code ? code : piece);
    const changed = { ...unit, code, pieces, work: { ...unit.work, draws: true } };
    assigning.add(changed);
    return changed;
  });
  return { units: all, assigning };
}

/** `fig` of `fig.show()` and of `display(fig)`. */
function shownBy({ code }: Unit) {
  const call = code.node?.children[0];
  if (call?.type !== "call" || code.node?.type !== "expression_statement") return undefined;
  const [callee, { children: given }] = call.children;
  if (/^display_*$/.test(callee.text) && given.length === 1) return given[0];
  return callee.child("attribute")?.text === "show" && !given.length ? callee.child("object") : undefined;
}
