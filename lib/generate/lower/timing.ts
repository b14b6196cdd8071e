import type { CellMagic, Escape } from "../../source/program/graph.ts";
import { optionsLength } from "../../source/program/syntax/magics.ts";
import type { Context } from "../code/context.ts";

const DRAWS_OR_ADVANCES =
  /random|^next$|\.(rand\w*|normal|uniform|integers|choice|shuffle|sample|permutation|rvs)$/;

/** The call for a `%timeit` of the function `code`. It runs once, unless the number of runs can matter later. */
export function timedCall(code: string, magic: Escape | CellMagic, context: Context): string {
  const options = magic.argument.slice(0, optionsLength("timeit", magic.argument));
  const [number, repeat] = ["n", "r"].map((letter) => options.match(`-[a-z]*${letter} *(\\d+)`)?.[1]);
  const counts = number || leavesTraces(magic, context)
    ? `, number=${number ? Number(number) : "None"}, repeat=${Number(repeat ?? 7)}`
    : "";
  return `${context.names.helper("timed")}(${code}${counts})`;
}

function leavesTraces(magic: Escape | CellMagic, { graph }: Context): boolean {
  const own = graph.cells.find(({ syntax }) => [...syntax.escapes, ...syntax.cellMagics].includes(magic));
  const end = "end" in magic ? magic.end : Infinity;
  return [
    ...graph.mutations.filter(({ accumulates }) => accumulates),
    ...graph.calls.filter(({ name }) => DRAWS_OR_ADVANCES.test(name)),
    ...[...graph.bindings.values()].flat().filter(({ via, kind }) => via && kind === "augmented"),
  ].some(({ cell, at }) => cell === own?.cell && magic.start <= at.start && at.start < end);
}
