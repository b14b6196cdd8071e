// The statements by which code refuses bad data, and whether a pass still has them.

import type { SyntaxNode } from "../../source/program/mod.ts";
import type { Failure } from "../../running/record/execute.ts";
import { append } from "../../support/collections.ts";
import { shorten } from "../../support/text.ts";
import {
  ancestorsOf,
  type Code,
  functionAround,
  isLiteral,
  literalOf,
  mentionsOf,
  stageModules,
} from "./code.ts";

const CHECKING_CALL = /(^|\.)(assert\w*|validate|exit)$/;
const BUILT_INS = new Set("abs all any bool float int isinstance len max min set sorted sum type".split(" "));

/** An `assert`, a `raise`, or a call such as `assert_allclose`. */
export interface Check {
  module: string;
  firstLine: number;
  lastLine: number;
  /** For people. */
  text: string;
  /** Its condition without the names of variables: as it stands, and with the values of constants filled in. */
  forms: [string, string];
  /** The numbers and texts in its condition. */
  literals: string[];
  /** How many checks of the notebook it can stand for, since a function may be called in several places. */
  uses: number;
}

export interface CheckedCode {
  checks: Check[];
  /** All that the code has, in checks or elsewhere. */
  literals: Set<string>;
}

/** Only those that can stop `run()`: none that is never called, or whose error is caught. */
export function checksIn(code: Code): CheckedCode {
  const [mentions, modules] = [mentionsOf(code), stageModules(code)];
  const nodes = modules.flatMap(([, tree]) => tree.descendants());
  const constants = constantsIn(nodes);
  const checks = modules.flatMap(([module, tree]) =>
    tree.descendants().flatMap((node): Check[] => {
      const [test, uses] = isCheck(node) ? [testOf(node), usesOf(node, mentions)] : [];
      if (!test || !uses) return [];
      const filled = test.condition.descendants().flatMap((part) =>
        isVariable(part) ? constants.get(part.name) ?? [] : part
      );
      const formOf = (parts: SyntaxNode[]) => JSON.stringify([test.stopsIf, ...parts.flatMap(tokenOf)]);
      return [{
        module,
        firstLine: node.line,
        lastLine: node.line + node.text.split("\n").length - 1,
        text: shorten(test.text.replace(/\s+/g, " "), 160),
        forms: [formOf(test.condition.descendants()), formOf(filled)],
        literals: filled.filter(isLiteral).map(literalOf),
        uses,
      }];
    })
  );
  return { checks, literals: new Set(nodes.filter(isLiteral).map(literalOf)) };
}

export function areAlike(one: Check, other: Check): boolean {
  return one.forms.some((form, at) => form === other.forms[at]);
}

/** Whether the code still has the limits that the check compares with. */
export function keepsLimitsOf({ literals }: Check, code: CheckedCode): boolean {
  return literals.every((literal) => code.literals.has(literal));
}

/** The checks of the `draft` that the `pass` does not have in the same form. */
export function lostChecks(draft: CheckedCode, pass: CheckedCode): Check[] {
  const left = new Map(pass.checks.map((check) => [check, check.uses]));
  return draft.checks.filter((check) => {
    const same = keepsLimitsOf(check, pass) &&
      pass.checks.find((one) => left.get(one) && areAlike(one, check));
    if (same) left.set(same, left.get(same)! - 1);
    return !same;
  });
}

/** The check that stopped a run of the package `name`, if one did. */
export function checkThatStopped(
  { traceback }: Failure,
  name: string,
  { checks }: CheckedCode,
): Check | undefined {
  const frames = [...traceback.join("\n").matchAll(/File "(.+)", line (\d+)/g)]
    .map(([, path, line]) => ({ path: path.replaceAll("\\", "/"), line: Number(line) }));
  const last = frames.findLast(({ path }) =>
    checks.some(({ module }) => path.endsWith(`/${name}/${module}`))
  );
  return last &&
    checks.find(({ module, firstLine, lastLine }) =>
      last.path.endsWith(`/${name}/${module}`) && firstLine <= last.line && last.line <= lastLine
    );
}

function isCheck(node: SyntaxNode): boolean {
  if (node.type === "call") return CHECKING_CALL.test(node.part("function").text);
  return node.type === "assert_statement" || node.type === "raise_statement";
}

/** The expression that decides, and the value of it that stops the run. `assert x` and `if not x: raise` agree. */
function testOf(check: SyntaxNode): { condition: SyntaxNode; stopsIf: boolean | null; text: string } {
  const { parent: branch } = check.statement.outer;
  const isUnderIf = check.type === "raise_statement" &&
    /^(if_statement|elif_clause|else_clause)$/.test(branch?.type ?? "");
  const guard = isUnderIf ? branch?.child("condition") ?? branch?.parent?.child("condition") : undefined;
  if (check.type === "call") return { condition: check, stopsIf: null, text: check.text };
  if (check.type === "raise_statement" && !guard) {
    const [raised = check] = check.children;
    return { condition: raised.child("function") ?? raised, stopsIf: null, text: check.text };
  }
  let [condition, stopsIf] = guard ? [guard, branch?.type !== "else_clause"] : [check.children[0], false];
  const text = guard ? `if ${stopsIf ? "" : "not "}${guard.text}: ${check.text}` : check.text;
  while (condition.type === "not_operator" || condition.type === "parenthesized_expression") {
    [condition, stopsIf] = [condition.last, stopsIf !== (condition.type === "not_operator")];
  }
  return { condition, stopsIf, text };
}

function usesOf(check: SyntaxNode, mentions: Map<string, number>): number {
  const definition = functionAround(check);
  const path = [check, ...ancestorsOf(check)];
  const inside = definition ? path.slice(0, path.indexOf(definition)) : path;
  const isCaught = inside.some(({ field, parent }) =>
    field === "body" && parent?.type === "try_statement" &&
    parent.children.some(({ type }) => type === "except_clause")
  );
  const isNeverRun = inside.some(({ field, parent }) =>
    field === "consequence" && /^(False|0|None)$/.test(parent?.child("condition")?.text ?? "")
  );
  const calls = definition ? mentions.get(definition.part("name").name) ?? 0 : 1;
  if (isCaught || isNeverRun || !calls) return 0;
  return inside.some(({ type }) => type === "for_statement") ? Infinity : calls;
}

/** The names that are only ever given one literal, by an assignment or as a parameter's default. */
function constantsIn(nodes: SyntaxNode[]): Map<string, SyntaxNode[]> {
  const values = new Map<string, SyntaxNode[]>();
  for (const node of nodes.filter(({ type }) => /^(assignment|(typed_)?default_parameter)$/.test(type))) {
    const [name, value] = [
      node.child("left") ?? node.child("name"),
      node.child("right") ?? node.child("value"),
    ];
    if (name && value) append(values, name.text, value);
  }
  const isFixed = (value: SyntaxNode) => value.descendants().every(({ type }) => type !== "identifier");
  const fixed = [...values].filter(([, all]) =>
    all.every((value) => isFixed(value) && value.text === all[0].text)
  );
  return new Map(fixed.map(([name, [value]]) => [name, value.descendants()]));
}

function isVariable({ type, field, text }: SyntaxNode): boolean {
  return type === "identifier" && field !== "attribute" && field !== "name" && !BUILT_INS.has(text);
}

/** `df.price` and `orders["price"]` give the same tokens. */
function tokenOf(node: SyntaxNode): string[] {
  if (isLiteral(node)) return [literalOf(node)];
  if (node.type === "not_operator") return ["not"];
  const isKept = node.field?.startsWith("operator") || (node.type === "identifier" && !isVariable(node));
  return isKept ? [node.text] : [];
}
