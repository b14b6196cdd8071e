// What each kind of expression stands for, given the values of its parts, and what assigning to one does.
import { unique } from "../../../support/collections.ts";
import { factOf, isKnownLibrary, isKnownValue, libraryOf, valueFactOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import { attributeOf, runSetters, runSpecialMethods } from "./classes.ts";
import { anyOf, type Arguments, type Context } from "./context.ts";
import {
  ANY_KEY,
  BUILTIN,
  CONSTANT,
  constantFrom,
  fieldOf,
  HeapObject,
  isData,
  reach,
  textOfValues,
  UNKNOWN,
  valueName,
  type Values,
  wholesOf,
} from "./heap.ts";
import { subjects } from "./subjects.ts";

const MAX_TEXT = 300;

/** Undefined for what is no expression, and for the expressions that the interpreter evaluates itself. */
export function evaluate(context: Context, node: SyntaxNode): Values | undefined {
  const inner = (parts = node.children) => unique(parts.flatMap((part) => context.valuesOf(part)));
  switch (node.type) {
    case "integer":
    case "float":
    case "true":
    case "false":
    case "none":
    case "not_operator":
      return [CONSTANT];
    case "string":
    case "concatenated_string":
      return [stringOf(context, node)];
    case "parenthesized_expression":
    case "boolean_operator":
    case "pair":
      return inner();
    case "conditional_expression":
      return inner([node.children[0], node.last]);
    case "named_expression":
    case "keyword_argument":
      return context.valuesOf(node.last);
    case "await":
      return [...inner(), ...context.heap.items(node, inner())];
    case "list_splat":
    case "dictionary_splat":
      iterate(context, inner());
      return itemsOf(context, inner(), node);
    case "list":
    case "set":
    case "tuple":
    case "expression_list":
    case "dictionary":
      return [containerOf(context, node)];
    case "list_comprehension":
    case "set_comprehension":
    case "dictionary_comprehension": {
      const container = context.heap.container(node, context.valuesOf(node.child("body")));
      return [Object.assign(container, { selectsCopy: true })];
    }
    case "attribute":
      return attribute(context, context.valuesOf(node.children[0]), node.last.name, node);
    case "subscript":
      return subscript(context, node);
    case "unary_operator":
    case "binary_operator":
    case "comparison_operator":
      return operation(context, node, node.children.filter(({ field }) => !field?.startsWith("operator")));
    case "call":
      return context.invoke(context.valuesOf(node.children[0]), argumentsOf(context, node));
  }
}

/** Going through an object that the table does not know may use it up, as it does a cursor. */
export function iterate({ ledger }: Context, values: Values): void {
  ledger.useFits(values);
  ledger.mayMutateAll(values.filter(({ form, name }) => form === "opaque" && !isKnownValue(name)));
}

/** What indexing the values, or looping over them, may give. */
export function itemsOf(context: Context, values: Values, node: SyntaxNode, key = ANY_KEY): Values {
  const computed = runSpecialMethods(context, values, node);
  return unique([
    ...context.heap.items(node, values, key),
    ...computed,
    ...context.heap.contents(node, computed),
  ]);
}

function argumentsOf(context: Context, node: SyntaxNode): Arguments {
  const list = node.children[1];
  const given: Arguments = { ...anyOf(node, []), isSpelledOut: true };
  for (const argument of list.type === "argument_list" ? list.children : [list]) {
    const values = context.valuesOf(argument);
    if (argument.type === "keyword_argument") given.keywords.set(argument.children[0].name, values);
    else if (argument.type.endsWith("_splat") || given.spread.length) {
      given.spread = [...given.spread, ...values];
    } else given.positional.push(values);
  }
  return given;
}

function attribute(context: Context, owners: Values, name: string, node: SyntaxNode): Values {
  const { heap, ledger } = context;
  if (node.field !== "function") {
    ledger.useFits(owners);
    context.facts.set(node, new Set(owners.map((owner) => factOf(`${owner.name}.${name}`))));
  }
  return unique(owners.flatMap((owner) => {
    if (owner.form === "instance" || owner.form === "class") return attributeOf(context, owner, name, node);
    const own = owner.form === "namespace" ? context.variables.read(name, owner) : [];
    if (own.length) return own;
    const stored = owner.form === "container" ? [] : owner.fields.get(name) ?? [];
    const view = heap.view(node, owner, shortened(`${owner.name}.${name}`));
    view.isItem ||= factOf(view.name).isSharedByCopies;
    return [...stored, view];
  }));
}

function shortened(name: string): string {
  return name.length > MAX_TEXT ? `${valueName(name)}${name.slice(name.lastIndexOf("."))}` : name;
}

/** `target = stored` or `del target`, for an item or an attribute. */
export function store(context: Context, target: SyntaxNode, stored: Values): void {
  const holders = context.valuesOf(target.children[0]);
  const key = target.type === "attribute" ? target.last.name : keyOf(target.children[1]);
  const keys = target.childrenOf("subscript").flatMap((index) => context.valuesOf(index));
  const items = target.last.type === "slice" ? [...stored, ...context.heap.contents(target, stored)] : stored;
  runSetters(context, holders, key, target, [...stored, ...keys]);
  context.ledger.mutate(holders, true);
  putInto(context, holders, key, items);
}

/** The holders keep `items` from now on, and so does whatever they may be a part of. */
export function putInto({ heap }: Context, holders: Values, key: string, items: Values): void {
  for (const holder of holders.filter(({ form }) => form !== "constant")) {
    // An array or a frame copies the numbers that it is given.
    const kept = isData(holder) ? items.filter(isPythonObject) : items;
    if (isData(holder)) heap.link(holder.keeps, kept);
    else heap.put(holder, key, kept);
    const wholes = wholesOf([...holder.shares]);
    for (const whole of wholes) heap.link(whole.keeps, kept);
    if (!kept.some(isPythonObject) && !kept.some(isData)) continue;
    // The holder may be any container that lies inside those.
    const inner = [...reach(wholes)].filter(({ form }) => form === "container" || form === "instance");
    for (const one of inner) if (!items.includes(one)) heap.put(one, ANY_KEY, kept);
  }
}

function isPythonObject(object: HeapObject): boolean {
  return object.form !== "constant" && object.form !== "library" && !isData(object);
}

/** `target += operand` and its like. Gives what the target holds afterwards. */
export function augment(context: Context, target: SyntaxNode, operand: SyntaxNode): Values {
  const [old, added] = [context.valuesOf(target), context.valuesOf(operand)];
  iterate(context, added.filter(() => old.some(({ form }) => form === "container")));
  const mutable = old.filter(({ form }) => form !== "constant");
  runSetters(context, mutable, ANY_KEY, target, added);
  context.ledger.mutate(mutable, false);
  putInto(context, mutable, ANY_KEY, context.heap.items(operand, added.filter(isPythonObject)));
  return unique([...mutable, ...operation(context, target.outer, [target, operand])]);
}

function keyOf(index: SyntaxNode): string {
  const isPlainString = index.type === "string" && index.children.length === 3 &&
    /^[\w -]+$/.test(index.children[1].text);
  return isPlainString ? `'${index.children[1].text}` : ANY_KEY;
}

function containerOf(context: Context, node: SyntaxNode): HeapObject {
  const { heap } = context;
  const container = heap.container(node, []);
  const isTuple = node.type === "tuple" || node.type === "expression_list";
  const hasPlaces = isTuple && node.children.every(({ type }) => type !== "list_splat");
  node.children.forEach((item, at) => {
    const key = item.type === "pair" ? keyOf(item.children[0]) : hasPlaces ? String(at) : ANY_KEY;
    heap.put(container, key, context.valuesOf(item.type === "pair" && key !== ANY_KEY ? item.last : item));
  });
  container.selectsCopy = node.type === "list";
  return container;
}

function subscript(context: Context, node: SyntaxNode): Values {
  const { heap } = context;
  const [whole, index] = node.children;
  const [values, indices] = [
    context.valuesOf(whole),
    node.childrenOf("subscript").map((one) => context.valuesOf(one)),
  ];
  const selectsCopy = indices.some((all) => all.length && all.every((one) => one.selectsCopy));
  const key = index.type === "integer" ? index.text : keyOf(index);
  context.ledger.useFits(values);
  context.ledger.mutate(values.filter(({ name }) => valueFactOf(name).addsMissingKeys), false);
  return unique(values.flatMap((value) => {
    if (isData(value) && selectsCopy) return copyOfData(context, node, valueName(value.name), [value]);
    if (value.form === "container" && index.type === "slice") {
      return Object.assign(heap.container(node, fieldOf(value, ANY_KEY)), { selectsCopy: value.selectsCopy });
    }
    const isByPlace = index.type === "integer";
    // Only a tuple's items stay in their places.
    return itemsOf(context, [value], node, isByPlace && !value.fields.has(key) ? ANY_KEY : key);
  }));
}

/** A new array, frame or list. Python objects in its cells are still those of its sources. */
export function copyOfData({ heap }: Context, node: SyntaxNode, name: string, sources: Values): HeapObject {
  const copy = heap.make(node, "opaque", name);
  const collections = sources.filter((source) =>
    isData(source) || isData(copy) && valueFactOf(source.name).isBuiltinType
  );
  for (const source of wholesOf(collections)) {
    if (!source.cells.size) source.cells.add(new HeapObject("opaque", UNKNOWN));
    heap.link(copy.cells, [...source.cells]);
    for (const item of fieldOf(source, ANY_KEY).filter(({ form }) => form !== "constant")) {
      item.isItem = true;
      heap.link(item.cells, [...source.cells]);
    }
  }
  return copy;
}

function operation(context: Context, node: SyntaxNode, operands: SyntaxNode[]): Values {
  const { heap, ledger } = context;
  const operator = node.child("operator")?.text.replace(/=$/, "");
  const sides = operands.map((operand) => context.valuesOf(operand));
  const objects = sides.flat().filter(({ form }) => form !== "constant");
  const text = operator === "+" || operator === "/" ? joinedText(sides, operator) : undefined;
  const isPath = operator === "/" && !objects.some(isData) &&
    sides.flat().some(({ name }) => libraryOf(name) === "pathlib");
  if (!objects.length && !isPath && text === undefined) return [constantFrom(sides.flat())];
  if (!objects.length || isPath) return [constant(context, node, isPath ? "pathlib.Path()" : BUILTIN, text)];
  const computed = runSpecialMethods(context, objects, node, objects);
  // An operator whose value nobody uses is there for its effect, as in `first >> second`.
  const foreign = objects.filter(({ name }) => !isKnownLibrary(libraryOf(name)));
  if (node.outer.type === "expression_statement") ledger.mayMutateAll(foreign);
  if (operator === "%" && /%[^a-z]*[sra]|\{\}/.test(textOfValues(sides[0]))) {
    readPrintOptions(context, objects);
  }
  if (node.children.some(({ type }) => type === "in" || type === "not in")) {
    iterate(context, sides.at(-1) ?? []);
  }
  const hasData = objects.some(isData);
  const kinds = objects.filter(({ name }) => !hasData || libraryOf(name) !== "builtins");
  const results = kinds.map((object) => {
    const result = heap.make(
      node,
      object.form === "container" ? "container" : "opaque",
      valueName(object.name),
      text,
    );
    const isMask = node.type === "comparison_operator" || operator === "~" || operator === "&" ||
      operator === "|";
    Object.assign(result, { text, selectsCopy: hasData ? isMask : object.selectsCopy });
    if (!hasData && node.type !== "comparison_operator") {
      heap.put(result, ANY_KEY, heap.items(node, objects.filter((one) => one.form !== "library")));
    }
    return result;
  });
  return unique([...results, ...computed]);
}

function joinedText(sides: Values[], operator: string): string | undefined {
  const hasText = sides.flat().some(({ text }) => text !== undefined);
  return hasText ? sides.map(textOfValues).join(operator === "/" ? "/" : "") : undefined;
}

export function constant(
  { heap }: Context,
  node: SyntaxNode,
  name: string,
  text: string | undefined,
): HeapObject {
  const known = text === undefined || text.length > MAX_TEXT ? "{}" : text.replace(/(?:\{\})+/g, "{}");
  return Object.assign(heap.make(node, "constant", name, known), { text: known });
}

function stringOf(context: Context, node: SyntaxNode): HeapObject {
  const parts = node.type === "string" ? node.children.slice(1, -1) : node.children;
  const texts = parts.map((part) => {
    if (part.type === "string_content") return part.text;
    const values = context.valuesOf(part.type === "interpolation" ? part.children[0] : part);
    runSpecialMethods(context, values, part);
    if (!part.child("format_specifier")) readPrintOptions(context, values);
    return part.children.length > 1 && part.type === "interpolation" ? "{}" : textOfValues(values);
  });
  return constant(context, node, BUILTIN, texts.join(""));
}

/** The text of an array or a frame depends on the print options. */
export function readPrintOptions({ ledger }: Context, values: Values): void {
  const hasOptions = [...reach(values)].some(({ name }) => libraryOf(name) !== "builtins");
  if (hasOptions) ledger.touch(subjects.setting("print options"), "reads", false);
}
