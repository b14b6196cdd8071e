// What a name or another target gets from an assignment, a loop, a `with`, a `case` or a definition.
import { unique } from "../../../support/collections.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Bound } from "../walk/listener.ts";
import { decoratorsOf } from "../walk/methods.ts";
import { accessByDecorator, defineClass } from "./classes.ts";
import { anyOf, type Context } from "./context.ts";
import { ANY_KEY, type HeapObject, UNKNOWN, type Values } from "./heap.ts";
import { augment, itemsOf, iterate } from "./values.ts";

export function valuesBoundTo(context: Context, name: SyntaxNode, { kind, value, itemOf }: Bound): Values {
  if (kind === "augmented") return augment(context, name, name.outer.part("right"));
  if (kind === "function" && value) return decorated(context, value, context.valuesOf(value));
  if (kind === "class" && value) return decorated(context, value, [defineClass(context, value)]);
  if (itemOf) return unpacked(context, name, context.valuesOf(itemOf));
  const values = context.valuesOf(value ?? subjectOfCase(name));
  if (kind === "assignment") return values;
  // `with` and `case` give the object itself, or something that it holds or makes.
  const isOwnManager = ({ form, resume }: HeapObject) =>
    form === "instance" || !!resume && form === "container";
  const wholes = kind === "with" ? values.filter(isOwnManager) : values;
  const parts = [...itemsOf(context, wholes, name), ...context.heap.contents(name, wholes)];
  return values.length ? unique([...values, ...parts]) : [context.heap.view(name, context.raised, UNKNOWN)];
}

/** What an item or an attribute is given. There is no `value` in a `del`, or in `a.x, a.y = pair`. */
export function valuesStoredIn(context: Context, target: SyntaxNode, value: SyntaxNode | undefined): Values {
  if (value) {
    return target.outer.type === "augmented_assignment"
      ? augment(context, target, value)
      : context.valuesOf(value);
  }
  let pattern = target;
  while (pattern.parent && pattern.field !== "left") pattern = pattern.parent;
  return context.heap.contents(target, context.valuesOf(pattern.parent?.child("right")));
}

function decorated(context: Context, definition: SyntaxNode, values: Values): Values {
  return decoratorsOf(definition).filter((one) => accessByDecorator(one) === "method").reduceRight(
    (inner, decorator) =>
      context.invoke(context.valuesOf(decorator.children[0]), {
        ...anyOf(decorator, []),
        positional: [inner],
      }),
    values,
  );
}

function unpacked(context: Context, target: SyntaxNode, values: Values): Values {
  const [{ heap }, { outer: pattern }] = [context, target];
  iterate(context, values);
  if (target.field === "left") return itemsOf(context, values, target);
  const isFlat = pattern.field === "left" && pattern.outer.type === "assignment" &&
    pattern.children.every(({ type }) => type !== "list_splat_pattern");
  if (isFlat) {
    const place = String(pattern.children.indexOf(target));
    return unique(
      values.flatMap((one) => itemsOf(context, [one], target, one.fields.has(place) ? place : ANY_KEY)),
    );
  }
  // A deeper pattern may take from any depth.
  const items = itemsOf(context, values, target);
  const instances = items.filter(({ form }) => form === "instance");
  const parts = unique([...items, ...heap.contents(target, [...values, ...instances])]);
  return pattern.type === "list_splat_pattern" ? [heap.container(target, parts)] : parts;
}

/** The subject of the `match` statement whose pattern binds a name. */
function subjectOfCase({ statement }: SyntaxNode): SyntaxNode | undefined {
  return statement.type === "case_clause" ? statement.outer.outer.child("subject") : undefined;
}
