import { literalOf } from "../../source/program/literals.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { Context } from "../code/context.ts";
import { replace } from "../code/insert.ts";
import type { Piece } from "../code/piece.ts";
import type { Value } from "../plan/types.ts";
import { mayBeMutated } from "../plan/work.ts";

/** Marks the statement that gives each parameter its default, and lists the variables that `run()` sets in its place. */
export function withParameters(
  all: Piece[],
  context: Context,
): { pieces: Piece[]; given: Value[]; opening: string[] } {
  const [pieces, opening] = [[...all], [] as string[]];
  const given = context.parameters.map((parameter): Value => {
    const { name, cell } = parameter;
    const at = pieces.findLastIndex(({ cell: { index }, assignment }) =>
      index === cell && assignment?.name === name && literalOf(assignment.value) !== undefined
    );
    const isFirst = !pieces.slice(0, at).some(({ uses }) =>
      uses.some((use) => use.name === name && !use.deferredBy)
    );
    // Code above the parameter's cell keeps its own variable of that name.
    const variable = isFirst ? name : context.names.fresh(`${name}_parameter`);
    if (isFirst) pieces[at].isParameter = true;
    else pieces.splice(at, 1, ...pieces[at].edited([replace(pieces[at].assignment!.value, variable)]));
    const value = mayChange(parameter, context)
      ? `${context.names.imported({ module: "copy", member: "deepcopy" })}(${name})`
      : name;
    if (value !== variable) opening.push(`${variable} = ${value}`);
    return { name: variable, type: parameterType(parameter, context) };
  });
  return { pieces, given, opening };
}

/** A run must not change a default, or the caller's object. */
function mayChange({ name, type }: Parameter, { graph }: Context): boolean {
  return (type === "list" || type === "dict") && mayBeMutated(graph, name);
}

export function parameterType({ name, type, cell }: Parameter, { facts, names }: Context): string {
  if (type === "none") return names.imported({ module: "typing", member: "Any" });
  const seen = facts?.types?.get(cell)?.[name];
  return seen?.startsWith(`${type}[`) && !seen.includes(".") ? seen : type;
}
