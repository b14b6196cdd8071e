// A lean package's functions hand plain variables to one another, and `run()` returns a dataclass.
import { unique } from "../../support/collections.ts";
import { listed } from "../../support/text.ts";
import type { SyntaxNode } from "../../source/program/syntax_node.ts";
import type { Draft } from "../code/draft.ts";
import type { Piece } from "../code/piece.ts";
import { bracketed, docstring, INDENT, wrapped } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import type { Plan, StageFunction } from "../plan/plan.ts";
import type { Form } from "../print/form.ts";
import { awaits } from "../print/naming.ts";
import { ownValue } from "../print/run.ts";
import { annotator } from "./annotations.ts";

export function leanForm(plan: Plan, { variables }: Lowered, draft: Draft): Form {
  const { functions, shared, holder, definitions } = plan;
  const ownClasses = definitions.map(({ name }) => name);
  const typeOf = annotator(draft, { imports: plan.imports, ownClasses });
  const namesOf = (passed: { name: string }[]) => passed.map(({ name }) => name);
  const held = (name: string) => shared.has(name) ? `${holder}.${name}` : name;
  return {
    frame(stage, name) {
      const { inputs, outputs, cells, prose = [] } = stage;
      const types = outputs.map((output) => typeOf(output.name, Math.max(...cells)));
      const returns = types.length > 1 ? `tuple[${types.join(", ")}]` : types[0] ?? "None";
      const parameters = inputs.map((input) => `${input.name}: ${typeOf(input.name, cells[0] - 1)}`);
      const signature = bracketed(
        `${awaits(stage) ? "async " : ""}def ${name}(`,
        parameters,
        `) -> ${returns}:`,
      );
      return {
        signature,
        opening: [
          ...prose.length ? [docstring(wrapped(prose), INDENT)] : [],
          ...unset(stage).map((name) => `${INDENT}${name} = None`),
        ],
        ...returning(stage),
      };
    },
    run(names) {
      const given = draft.parameters.map((
        one,
      ) => [held(variables.get(one.name) ?? one.name), ownValue(one, draft)]);
      const calls = functions.map((stage, at) => {
        const targets = stage.outputs.length ? `${namesOf(stage.outputs).join(", ")} = ` : "";
        return `${targets}${awaits(stage) ? "await " : ""}${names[at]}(${namesOf(stage.inputs).join(", ")})`;
      });
      const { definition, returned } = resultsClass(draft, (name) => typeOf(name, Infinity), held);
      const lines = [
        ...given.filter(([variable, value]) => variable !== value).map((sides) => sides.join(" = ")),
        ...calls,
        returned,
      ];
      return { lines: lines.map((line) => INDENT + line), definition };
    },
  };
}

/** The class of what `run()` returns, and the statement that returns it. */
export function resultsClass(
  { names, lean }: Draft,
  typeOf: (name: string) => string,
  valueOf: (name: string) => string,
): { definition: string; returned: string } {
  const [name, fields] = [names.fresh("Results"), unique(lean?.fields ?? [])];
  const others = unique(lean?.results.map(({ kind }) => kind) ?? []).flatMap((kind) => ELSEWHERE[kind] ?? []);
  const about = `What the pipeline computes.${others.length ? ` It also ${listed(others)}.` : ""}`;
  const definition = [
    `@${names.imported({ module: "dataclasses", member: "dataclass" })}`,
    `class ${name}:`,
    docstring(wrapped([about]), INDENT),
    ...fields.map((field) => `${INDENT}${field}: ${typeOf(field)}`),
  ].join("\n");
  return {
    definition,
    returned: `return ${name}(${fields.map((one) => `${one}=${valueOf(one)}`).join(", ")})`,
  };
}

const ELSEWHERE: Record<string, string | undefined> = {
  file: "writes files",
  figure: "shows figures",
  printed: "prints results",
};

/** A function's statements and its `return`. `x = f()` and then `return x` is `return f()`. */
function returning({ pieces, outputs }: StageFunction): { pieces: Piece[]; result: string } {
  const names = outputs.map(({ name }) => name).join(", ");
  const last = pieces[pieces.length - 1];
  const [left, right] = ["left", "right"].map((side) => last.node?.children[0]?.child(side));
  const isLast = left?.text === names && left.outer.type === "assignment" && right &&
    right.type !== "assignment" &&
    outputs.length === 1 &&
    !pieces.some(({ uses }) => uses.some((use) => use.deferredBy && use.name === names));
  if (!isLast) return { pieces, result: names && `${INDENT}return ${names}` };
  const returned = last.edited([{ start: left.start, end: right.start, text: "return " }]);
  return { pieces: [...pieces.slice(0, -1), ...returned], result: "" };
}

/** The outputs that only some branches set. They start as None, which the notebook then never read. */
function unset({ inputs, outputs, pieces }: StageFunction): string[] {
  const isInBranch = ({ parent }: SyntaxNode): boolean =>
    !!parent && (/^(?:if|try|match)_statement$/.test(parent.type) || isInBranch(parent));
  const uses = pieces.flatMap((piece) => piece.uses).filter(({ action }) => action === "bind");
  return outputs.filter(({ name, optional }) =>
    optional && !inputs.some((input) => input.name === name) &&
    uses.every((use) => use.name !== name || isInBranch(use.node))
  ).map(({ name }) => name);
}
