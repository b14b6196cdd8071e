import { unique } from "../../../support/collections.ts";
import { factOf, valueFactOf } from "../library/lookup.ts";
import type { LibraryCall } from "./call.ts";
import { runMethods, runSpecialMethods } from "./classes.ts";
import { allOf, anyOf, type Context, once } from "./context.ts";
import { type HeapObject, isCode, isData, reach, type Values } from "./heap.ts";

/** Runs the code that a library may call, with any of the data that it was given, and gives what that returns. */
export function runCallbacks(context: Context, { name, fact, role, given, inputs }: LibraryCall): Values {
  if (fact.stores && role !== "unknown") return [];
  const { node } = given;
  // Python's own functions call only what they are handed, and never what lies in a list.
  const isShallow = role !== "unknown" &&
    (valueFactOf(name).isBuiltinType || fact.returns === "items" || role === "prints");
  const reached = [...reach(inputs)];
  const handed = [...given.positional[fact.callback ?? -1] ?? [], ...given.keywords.get("key") ?? []];
  const foreign = unique([
    ...handed.filter(isForeignCallable),
    ...role === "prints" ? [] : allOf(given).filter(isMutator),
  ]);
  const direct = role === "prints" ? [] : allOf(given).filter(isOwnCallable);
  const classes = (isShallow ? handed : inputs).filter(({ form }) => form === "class");
  const inside = reached.filter((one) =>
    one.form === "instance" || !isShallow && isOwnCallable(one) && !direct.includes(one)
  );
  // Code that lies inside the inputs runs once in a statement. After that, it may do anything to the arguments.
  const fresh = isShallow ? inside : inside.filter((one) => context.ledger.isFirstCallOf(one));
  if (fresh.length < inside.length) context.ledger.mayMutateAll(allOf(given));
  const own = [...direct, ...fresh.filter(isOwnCallable)];
  if (!own.length && !foreign.length && !classes.length && !fresh.length) return [];

  const data = inputs.filter((input) => !isCode(input) && !handed.includes(input));
  const offered = unique([
    ...data,
    ...context.heap.contents(node, data),
    ...isShallow ? [] : reached.filter(isData),
  ]);
  return unique([
    ...once(context, [...own, ...classes], (callee) => context.invoke([callee], anyOf(node, offered))),
    ...context.invoke(foreign, { ...anyOf(node, []), positional: [offered] }),
    ...isShallow
      ? runSpecialMethods(context, fresh, node, offered)
      : runMethods(context, fresh, anyOf(node, offered), () => true),
  ]);
}

/** A function, but not a method that lacks its object. */
function isOwnCallable({ code }: HeapObject): boolean {
  return !!code && (!!code.self || code.scope?.kind !== "class");
}

/** A library's function, a method such as `rows.append`, or an object that may be callable. */
function isForeignCallable(object: HeapObject): boolean {
  const { form, name } = object;
  return form === "library" || form === "instance" ||
    form === "opaque" && !(name.endsWith(")") && isData(object));
}

/** A method such as `rows.append`, which is handed on only to be called. */
function isMutator({ form, name }: HeapObject): boolean {
  if (form !== "opaque" || name.endsWith(")")) return false;
  return factOf(name).mutates === "self" && !!factOf(name).isBuiltinType;
}
