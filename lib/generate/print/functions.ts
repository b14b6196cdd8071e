// The text of a stage's function, and of `run()`.
import type { Graph } from "../../source/program/graph.ts";
import { ownerNode } from "../../source/program/uses.ts";
import { factsOfCall } from "../code/calls.ts";
import type { Context } from "../code/context.ts";
import { joinPieces, type Piece } from "../code/piece.ts";
import { bracketed, docstring, INDENT, quote, wrapped } from "../code/text.ts";
import type { Plan, Stage } from "../plan/types.ts";

export function stageText(stage: Stage, { names, graph }: Context): string {
  const { name, inputs, outputs, prose } = stage;
  const types = outputs.map(({ type }) => type);
  const returns = types.length > 1 ? `tuple[${types.join(", ")}]` : types[0] ?? "None";
  const parameters = inputs.map((input) => `${input.name}: ${input.type}`);
  const startsUnset = outputs.filter(({ name, unset }) =>
    unset === "None" && !inputs.some((input) => input.name === name)
  );
  const opening = [
    ...startsUnset.map(({ name }) => `${name} = None`),
    ...inputs.filter(({ unset }) => unset === "UNBOUND")
      .flatMap(({ name }) => [`if ${name} is ${names.helper("UNBOUND")}:`, `${INDENT}del ${name}`]),
  ];
  const { statements, returned } = returning(stage);
  const keepsDocstrings = graph.cells.some(({ cell }) => /__doc__|getsource/.test(cell.source));
  const body = joinPieces(statements, INDENT, !keepsDocstrings);
  return [
    bracketed(`${awaits(stage, graph) ? "async " : ""}def ${name}(`, parameters, `) -> ${returns}:`),
    prose.length ? docstring(wrapped(prose), INDENT) : "",
    ...opening.map((line) => INDENT + line),
    body + (returned && body.includes("\n\n") ? "\n" : ""),
    returned && `${INDENT}return ${returned}`,
  ].filter(Boolean).join("\n");
}

/** A function's statements and what it returns. `x = f()` and then `return x` is `return f()`. */
function returning({ statements, outputs }: Stage): { statements: Piece[]; returned: string } {
  const returned = outputs.map(({ name, expression = name }) => expression).join(", ");
  const last = statements[statements.length - 1];
  const { name, left, value } = last.assignment ?? {};
  const isCaptured = statements.some(({ uses }) => uses.some((use) => use.deferredBy && use.name === name));
  if (!left || !value || name !== returned || isCaptured) return { statements, returned };
  const returns = last.edited([{ start: left.start, end: value.start, text: "return " }]);
  return { statements: [...statements.slice(0, -1), ...returns], returned: "" };
}

/** `run()`, below the class that it returns if the package is lean. */
export function runText(plan: Plan, context: Context): string {
  const { names, lean, graph } = context;
  const isAsync = plan.stages.some((stage) => awaits(stage, graph));
  const keywords = plan.keywords.map(({ name, type, default: value, comments = "" }) =>
    `${comments.replaceAll("\n", `\n${INDENT}`)}${name}: ${type} = ${value}`
  );
  const returns = lean
    ? names.fresh("Results")
    : `dict[str, ${names.imported({ module: "typing", member: "Any" })}]`;
  const start = plan.root ? `\`${plan.root}\`` : "the working directory";
  const run = [
    ...[...plan.decorators, ...isAsync ? [names.helper("blocking")] : []].map((one) => `@${one}`),
    bracketed(
      `${isAsync ? "async " : ""}def run(`,
      keywords.length ? ["*", ...keywords] : [],
      `) -> ${returns}:`,
    ),
    docstring(`Run the pipeline. Paths start at ${start}.`, INDENT),
    ...[...plan.opening, ...bodyOfRun(plan, context)].map((line) => INDENT + line),
  ].join("\n");
  return lean ? `${resultsClass(plan, context)}\n\n\n${run}` : run;
}

function bodyOfRun(plan: Plan, context: Context): string[] {
  const { stages, scripts } = plan;
  const { names, graph } = context;
  const returned = `return ${resultsOf(plan, context)}`;
  if (!scripts) return [...stages.flatMap((stage) => callOf(stage, graph)), returned];
  const { namespace, given } = scripts;
  const items = given.map(({ name, expression = name }) => `${quote(name)}: ${expression}`);
  const calls = stages.map((stage) =>
    `${awaits(stage, graph) ? "await " : ""}${names.helper("run_script")}(${quote(stage.name)}, ${namespace})`
  );
  return [
    `with ${names.helper("main_namespace")}({${items.join(", ")}}) as ${namespace}:`,
    ...[...calls, returned].map((line) => INDENT + line),
  ];
}

/** The statements of `run()` for one stage. */
export function callOf(stage: Stage, graph: Graph): string[] {
  const { name, inputs, outputs, deletes } = stage;
  const targets = outputs.length ? `${outputs.map(({ name }) => name).join(", ")} = ` : "";
  const given = inputs.map(({ name, expression = name }) => expression).join(", ");
  return [
    `${targets}${awaits(stage, graph) ? "await " : ""}${name}(${given})`,
    ...deletes.length ? [`del ${deletes.join(", ")}`] : [],
  ];
}

function resultsOf({ results, moreResults = [] }: Plan, { names, lean }: Context): string {
  if (lean) {
    return `${names.fresh("Results")}(${
      results.map(({ name, expression = name }) => `${name}=${expression}`).join(", ")
    })`;
  }
  if (!results.length && moreResults.length === 1) return moreResults[0];
  const items = [
    ...results.map(({ name, expression = name }) => `${quote(name)}: ${expression}`),
    ...moreResults.map((one) => `**${one}`),
  ];
  const all = `{${items.join(", ")}}`;
  return results.some(({ unset }) => unset === "UNBOUND") ? `${names.helper("only_bound")}(${all})` : all;
}

function resultsClass({ results }: Plan, { names }: Context): string {
  return [
    `@${names.imported({ module: "dataclasses", member: "dataclass" })}`,
    `class ${names.fresh("Results")}:`,
    docstring("What the pipeline computes.", INDENT),
    ...results.map((result) => `${INDENT}${result.name}: ${result.type}`),
  ].join("\n");
}

/** Whether it awaits, or counts on the event loop that is always running in Jupyter. */
export function awaits({ statements }: Stage, graph: Graph): boolean {
  const nodes = statements.flatMap((piece) => piece.nodes("await", "async", "call")).filter((node) =>
    !ownerNode(node)
  );
  const loopUses = nodes.filter(({ type }) => type === "call").flatMap((call) => factsOfCall(graph, call))
    .flatMap(({ eventLoop }) => eventLoop ?? []);
  return nodes.some((node) => node.type !== "call" && node.outer.type !== "function_definition") ||
    loopUses.length > 0 && !loopUses.includes("turns");
}
