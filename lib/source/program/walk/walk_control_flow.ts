import type { SyntaxNode } from "../syntax_node.ts";
import type { Walk } from "./listener.ts";
import { openingNames } from "./opening_names.ts";
import { captures, ownerOf } from "./scope.ts";

const ASKS_FOR_NAMES = /\b(?:globals|locals|vars|dir)\(\)/;
const CATCHES_NAME_ERROR = /\b(?:NameError|Exception|BaseException)\b/;
const NAMES_ERRORS = /^\(?(?:[\w.]+(?:Error|Interrupt|Iteration)[\s,]*)+\)?(?:\s+as\s+\w+)?$/;
const IS_MAIN = /^(?:__name__\s*==\s*(['"])__main__\1|(['"])__main__\2\s*==\s*__name__)$/;

/** The truth of a condition that is the same in every run. */
function constant(walker: Walk, condition: SyntaxNode): boolean | undefined {
  if (IS_MAIN.test(condition.text)) return ownerOf(walker.scope, "__name__") === undefined;
  return condition.type === "true" || undefined;
}

function either(walker: Walk, condition: SyntaxNode, then: () => void, otherwise: () => void): void {
  walker.visit(condition);
  const truth = constant(walker, condition);
  if (truth !== undefined) return truth ? then() : otherwise();
  walker.listener.branch([then, otherwise], {
    complete: true,
    condition,
    guarded: ASKS_FOR_NAMES.test(condition.text),
  });
}

function ifStatement(walker: Walk, node: SyntaxNode): void {
  const clauses = [node, ...node.childrenOf("alternative")];
  const from = (at: number): void => {
    const condition = clauses[at]?.child("condition");
    if (!condition) return walker.visit(clauses[at]);
    either(walker, condition, () => walker.visit(clauses[at].child("consequence")), () => from(at + 1));
  };
  from(0);
}

function tryStatement(walker: Walk, node: SyntaxNode): void {
  const clauses = (type: string) => node.children.filter((child) => child.type === type);
  const handlers = clauses("except_clause");
  const body = () => walker.visitAll([node.part("body"), ...clauses("else_clause")]);
  const guarded = handlers.some((handler) =>
    CATCHES_NAME_ERROR.test(handler.child("value")?.text ?? "Exception")
  );
  const attempt = () => walker.listener.branch([body], { complete: true, guarded });
  const dropsErrors = clauses("finally_clause").some((clause) =>
    /\b(?:return|break|continue)\b/.test(clause.text)
  );
  if (!handlers.length) {
    dropsErrors ? walker.listener.branch([body], { complete: true, guarded: true }) : body();
  } else {
    const namesErrors = handlers.every((handler) => NAMES_ERRORS.test(handler.child("value")?.text ?? ""));
    const opening = namesErrors && !guarded && !dropsErrors ? openingNames(node.part("body")) : undefined;
    const paths = [attempt, ...handlers.map((handler) => () => handle(walker, handler))];
    walker.listener.branch(paths, { complete: true, interrupted: true, opening });
  }
  walker.visitAll(clauses("finally_clause"));
}

function handle(walker: Walk, handler: SyntaxNode): void {
  const value = handler.child("value");
  const name = value?.child("alias")?.children[0];
  walker.visit(name ? value.children[0] : value);
  if (name) walker.assign(name, { kind: "other" });
  walker.visit(handler.children.at(-1));
  if (name) walker.listener.unbind(name, ownerOf(walker.scope, name.name));
}

function matchCase(walker: Walk, clause: SyntaxNode): void {
  for (const part of clause.children) {
    if (part.type !== "case_pattern") {
      walker.visit(part);
      continue;
    }
    const captured = captures(part);
    const heads = part.descendants().flatMap((node) => node.type === "dotted_name" ? [node.children[0]] : []);
    walker.visitAll(heads.filter((name) => !captured.includes(name) && name.text !== "_"));
    for (const name of captured) walker.assign(name, { kind: "other" });
  }
}

function leave(walker: Walk, node: SyntaxNode): void {
  walker.visitAll(node.children);
  if (node.type === "raise_statement") walker.listener.check?.(node);
  walker.listener.leave?.(node);
}

/** The syntax that decides whether code runs. */
export const CONTROL_FLOW: Record<string, (walker: Walk, node: SyntaxNode) => void> = {
  if_statement: ifStatement,
  conditional_expression(walker, { children: [then, condition, otherwise] }) {
    either(walker, condition, () => walker.visit(then), () => walker.visit(otherwise));
  },
  boolean_operator(walker, node) {
    walker.visit(node.child("left"));
    const [condition, operator, right] = node.children;
    walker.listener.branch([() => walker.visit(right)], {
      condition,
      negated: operator.text === "or",
      guarded: ASKS_FOR_NAMES.test(condition.text),
    });
  },
  comparison_operator(walker, { children }) {
    const operands = children.filter((child) => child.field !== "operators");
    operands.forEach((operand, at) => at < 2 ? walker.visit(operand) : walker.maybeVisit(operand));
  },
  assert_statement(walker, node) {
    walker.listener.check?.(node);
    walker.visit(node.children[0]);
    walker.maybeVisit(node.children[1]);
  },
  for_statement(walker, node) {
    const over = node.child("right");
    walker.visit(over);
    walker.listener.branch([() => {
      walker.assign(node.part("left"), { kind: "for", itemOf: over });
      walker.visit(node.child("body"));
    }], { over, loop: node });
    walker.maybeVisit(node.child("alternative"));
  },
  while_statement(walker, node) {
    const condition = node.part("condition");
    walker.visit(condition);
    walker.listener.branch([() => walker.visit(node.child("body"))], {
      complete: constant(walker, condition),
      condition,
      loop: node,
    });
    walker.maybeVisit(node.child("alternative"));
  },
  try_statement: tryStatement,
  with_statement(walker, node) {
    const clause = node.children[node.children[0].type === "async" ? 1 : 0];
    walker.visit(clause);
    const expectsErrors = /\b(?:suppress|\w*[rR]aises\w*|Expect\w*)\(/.test(clause.text);
    if (expectsErrors) return walker.maybeVisit(node.child("body"), true);
    walker.listener.branch([() => walker.visit(node.child("body"))], { complete: true, managers: clause });
  },
  as_pattern(walker, node) {
    walker.visit(node.children[0]);
    walker.assign(node.part("alias"), { kind: "with", value: node.children[0] });
  },
  match_statement(walker, node) {
    walker.visitAll(node.childrenOf("subject"));
    const cases = node.part("body").children;
    const complete = /^case\s+_\s*:/.test(cases.at(-1)?.text ?? "");
    walker.listener.branch(cases.map((clause) => () => matchCase(walker, clause)), { complete });
  },
  // The caller may never resume the generator, so the code after a `yield` may not run.
  yield: leave,
  return_statement: leave,
  raise_statement: leave,
  break_statement: leave,
  continue_statement: leave,
};
