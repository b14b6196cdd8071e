import {
  type CellMagic,
  effectsOfStatement,
  type Escape,
  knownTouches,
  type Statement,
} from "../../source/program/mod.ts";
import { optionsLength } from "../../source/program/syntax/magics.ts";
import type { Context } from "../code/context.ts";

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
  const isTimed = ({ node }: Statement) =>
    !("end" in magic) || node.start <= magic.start && magic.start < node.end;
  return !!own?.statements.filter(isTimed).some((statement) => {
    const { mutates, binds } = effectsOfStatement(graph, statement);
    const drawsNumbers = knownTouches(graph, statement, "changes").some(({ kind }) => kind === "stream");
    return mutates.size > 0 || drawsNumbers ||
      [...binds].some((name) => graph.bindings.get(name)?.some(({ via }) => via));
  });
}
