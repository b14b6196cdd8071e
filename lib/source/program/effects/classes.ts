// The project's own classes: making instances, finding their methods, and the methods that Python calls unasked.
import { unique } from "../../../support/collections.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { decoratorsOf } from "../walk/methods.ts";
import { allOf, anyOf, type Arguments, type Context, once } from "./context.ts";
import { ANY_KEY, fieldOf, type HeapObject, UNKNOWN, type Values } from "./heap.ts";

/** How a method is reached, by its decorator. */
type Access = "staticmethod" | "classmethod" | "property" | "setter" | "method";

const CONSTRUCTORS = ["__new__", "__init__", "__post_init__"];
/** The special methods that only a call, an assignment or a `del` runs. */
const RUN_ON_DEMAND = /^__(?:call|(?:set|del)(?:item|attr)|i(?:add|sub|mul|truediv|or|and))__$/;

export function accessByDecorator(decorator: SyntaxNode): Access {
  const name = /\w*$/.exec(decorator.text)?.[0];
  if (name === "staticmethod" || name === "classmethod") return name;
  if (name === "property" || name === "cached_property") return "property";
  return name === "setter" || name === "deleter" ? "setter" : "method";
}

function accessOf({ code }: HeapObject): Access {
  const decorators = code ? decoratorsOf(code.node) : [];
  return decorators.map(accessByDecorator).find((access) => access !== "method") ?? "method";
}

/** The classes of an instance or a class, with all their bases. */
function lineageOf(object: HeapObject): HeapObject[] {
  const found = new Set(object.form === "class" ? [object] : object.classes);
  for (const one of found) one.classes.forEach((base) => found.add(base));
  return [...found];
}

export function hasLibraryBase(object: HeapObject): boolean {
  return lineageOf(object).some(({ form, name }) => form !== "class" && name !== "object");
}

/** The class in whose body `member` is bound. */
export function classAround({ heap }: Context, member: SyntaxNode): HeapObject {
  let node = member.outer.type === "class_definition" ? member.outer.outer : member.outer;
  while (node.parent && node.type !== "class_definition") node = node.parent;
  return heap.make(node, "class", UNKNOWN);
}

/** Completes a class whose body has run. */
export function defineClass(context: Context, node: SyntaxNode): HeapObject {
  const { heap, ledger } = context;
  const type = heap.make(node, "class", UNKNOWN);
  const bases = node.child("superclasses")?.children.flatMap((base) => context.valuesOf(base)) ?? [];
  type.classes = unique([...type.classes, ...bases]);
  // A base or a metaclass may register its subclasses, and `__subclasses__()` finds them in any case.
  const own = lineageOf(type).filter((base) => base.form === "class" && base !== type);
  for (const base of own) heap.link(base.keeps, [type]);
  heap.link(type.keeps, own);
  ledger.mutate(own, false);
  const isMetaclass = (base: HeapObject) =>
    lineageOf(base).some(({ name }) => name === "type" || name === "abc.ABCMeta");
  const hooks = own.flatMap((base) =>
    (isMetaclass(base) ? CONSTRUCTORS : ["__init_subclass__"]).flatMap((
      name,
    ) => [...base.fields.get(name) ?? []])
  );
  context.invoke(hooks, anyOf(node, [type]));
  return type;
}

export function instantiate(context: Context, type: HeapObject, given: Arguments): Values {
  const { heap } = context;
  const instance = heap.make(given.node, "instance", UNKNOWN);
  instance.classes = unique([...instance.classes, type]);
  heap.link(instance.keeps, [type]);
  const hasInit = lineageOf(type).some(({ fields }) => fields.has("__init__"));
  // A dataclass, or a library's base class, keeps the arguments.
  if (!hasInit) {
    heap.put(instance, ANY_KEY, [...given.positional.flat(), ...given.spread]);
    for (const [name, values] of given.keywords) heap.put(instance, name, values);
    // `field(default_factory=make)` keeps the function, which runs now.
    for (const [name, members] of lineageOf(type).flatMap(({ fields }) => [...fields])) {
      const factories = [...members].flatMap(({ form, keeps }) => form === "opaque" ? [...keeps] : [])
        .filter(({ code, form }) =>
          form === "class" || code && (code.node.type === "lambda" || code.scope?.kind !== "class")
        );
      if (factories.length) {
        heap.put(
          instance,
          name,
          once(context, factories, (factory) => context.invoke([factory], anyOf(given.node, []))),
        );
      }
    }
  }
  const made = CONSTRUCTORS.flatMap((name) =>
    context.invoke(membersOf(context, instance, name, given.node), given)
  );
  return unique([instance, ...made.filter(({ form }) => form !== "constant")]);
}

/** What the classes of `owner` hold under a name, with functions bound to it. A method hides none of its bases'. */
export function membersOf(context: Context, owner: HeapObject, name: string, node: SyntaxNode): Values {
  const { ledger } = context;
  const classes = lineageOf(owner).filter(({ form }) => form === "class");
  for (const type of classes) ledger.touch(type, "reads");
  return classes.flatMap((type) => [...type.fields.get(name) ?? []]).map((member) => {
    const access = accessOf(member);
    const takesSelf = access === "classmethod" || access !== "staticmethod" && owner.form === "instance";
    if (!member.code || !takesSelf) return member;
    return boundMethod(context, member, access === "classmethod" ? classes[0] : owner, node);
  });
}

export function boundMethod(
  { heap }: Context,
  member: HeapObject,
  self: HeapObject,
  node: SyntaxNode,
): HeapObject {
  const method = heap.make(node, "function", UNKNOWN, `${member.id} ${self.id}`);
  method.code = member.code && { ...member.code, self };
  heap.link(method.keeps, [member, self]);
  for (const [parameter, defaults] of member.fields) method.fields.set(parameter, defaults);
  return method;
}

/** `owner.name`, for an instance or a class. */
export function attributeOf(context: Context, owner: HeapObject, name: string, node: SyntaxNode): Values {
  const members = membersOf(context, owner, name, node).filter((member) => accessOf(member) !== "setter");
  const values = members.flatMap((member) =>
    accessOf(member) === "property" ? context.invoke([member], anyOf(node, [])) : member
  );
  context.ledger.use(values);
  // A method that a library has wrapped gets its object in a way that is not known.
  const isWrapped = node.field === "function" && values.some(({ form }) => form === "opaque");
  const isFound = members.length > 0 && !isWrapped || owner.fields.has(name);
  const isMethod = members.some(({ code }) => code);
  if (isFound) return [...values, ...isMethod ? owner.fields.get(name) ?? [] : fieldOf(owner, name)];
  const computed = context.invoke(membersOf(context, owner, "__getattr__", node), anyOf(node, []));
  const given = [...owner.fields.get(ANY_KEY) ?? []];
  const isArgument = given.length > 0 && node.field !== "function" && !name.startsWith("__") &&
    !hasLibraryBase(owner);
  const rest = isArgument ? [] : [context.heap.view(node, owner, `${UNKNOWN}.${name}`)];
  return [...values, ...given, ...computed, ...rest];
}

/** Runs the methods that `picks` chooses of each instance among the values, and gives what they return. */
export function runMethods(
  context: Context,
  values: Iterable<HeapObject>,
  given: Arguments,
  picks: (name: string, method: HeapObject) => boolean,
): Values {
  return once(context, [...values].filter(({ form }) => form === "instance"), (instance) => {
    const names = unique(lineageOf(instance).flatMap(({ fields }) => [...fields.keys()]));
    const others = anyOf(given.node, allOf(given).filter((value) => value !== instance));
    return names.filter((name) => !CONSTRUCTORS.includes(name)).flatMap((name) =>
      membersOf(context, instance, name, given.node).filter((method) => method.code && picks(name, method))
        .flatMap((method) => context.invoke([method], others))
    );
  });
}

/** The special methods that an operator, an index, a loop or a builtin may run. */
export function runSpecialMethods(
  context: Context,
  values: Values,
  node: SyntaxNode,
  operands: Values = [],
): Values {
  const isSpecial = (name: string) => name.startsWith("__") && !RUN_ON_DEMAND.test(name);
  return runMethods(context, values, anyOf(node, operands), isSpecial);
}

/** The methods that assigning to an item or attribute of the values may run. */
export function runSetters(
  context: Context,
  values: Values,
  key: string,
  node: SyntaxNode,
  stored: Values,
): void {
  const sets = (name: string, method: HeapObject) =>
    RUN_ON_DEMAND.test(name) && name !== "__call__" || name === key && accessOf(method) === "setter";
  runMethods(context, values, anyOf(node, stored), sets);
}
