// What the value of a call into a library shares with its inputs.
import { unique } from "../../../support/collections.ts";
import { isKnownLibrary, libraryOf } from "../library/lookup.ts";
import type { LibraryCall } from "./call.ts";
import { runCallbacks } from "./callbacks.ts";
import type { Context } from "./context.ts";
import {
  ANY_KEY,
  CONSTANT,
  type HeapObject,
  isCode,
  isData,
  reach,
  textOfValues,
  UNKNOWN,
  valueName,
  type Values,
} from "./heap.ts";
import { constant, copyOfData } from "./values.ts";

/** `calledBack` is what the code that the call ran has returned to it. */
export function returnedBy(context: Context, call: LibraryCall, calledBack: Values): Values {
  const [{ heap }, { fact, receiver, inputs, given: { node, positional } }] = [context, call];
  const returns = call.role === "unknown" || call.avoidsCopy ? "view or copy" : fact.returns;
  // The methods of an estimator that does not copy may change what they are given.
  const name = call.avoidsCopy && call.onlyKeeps ? UNKNOWN : valueName(fact.gives ?? call.name);
  if (fact.joinsPath) return [constant(context, node, name, positional.map(textOfValues).join("/"))];
  if (returns === "self") return receiver;
  if (returns === "same" && positional[0]?.some(isCode)) return positional[0];
  if (returns === "copy" || returns === "deep copy") {
    return unique(call.subject.map((one) => copyOf(context, call, one)));
  }
  if (returns === "view" && !inputs.length) return [heap.make(node, "library", name)];
  if (returns === "item") {
    const items = heap.contents(node, receiver.length ? receiver : inputs);
    return unique([...items, ...call.arguments.filter(({ advances }) => !advances), ...calledBack, CONSTANT]);
  }

  // What is put into `vars(math)` is put into the library.
  const libraries = fact.givesAttributes ? inputs.filter(({ form }) => form === "library") : [];
  if (libraries.length) {
    return libraries.map((library) => heap.view(node, library, `${library.name}.__dict__`));
  }

  const value = newValue(context, call, name);
  if (returns === "view" || returns === "view or copy") {
    share(context, call, value);
    return unique([value, ...calledBack]);
  }
  if (returns === "items") {
    const byKeyword = [...call.given.keywords].flatMap(([keyword, values]) =>
      keyword === "key" ? [] : values
    );
    heap.put(value, ANY_KEY, [
      ...heap.contents(node, inputs),
      ...byKeyword,
      ...call.given.spread,
      ...calledBack,
    ]);
    // A view of a dict shows that one's later changes.
    if (call.role === "looks") heap.link(value.keeps, receiver);
    value.selectsCopy = fact.consumes;
  } else if (returns === "holder") heap.link(value.keeps, [...inputs, ...calledBack]);
  else {heap.link(
      value.keeps,
      calledBack.filter((one) => !isData(value) || !isData(one) && one.madeBy !== value.madeBy),
    );}
  return [value];
}

function newValue(context: Context, call: LibraryCall, name: string): HeapObject {
  const [{ heap, ledger }, { fact, inputs, given }] = [context, call];
  const value = copyOfData(context, given.node, name, inputs);
  value.selectsCopy = fact.givesMask;
  const isIterator = fact.advances ?? fact.advancesWith?.some((keyword) => given.keywords.has(keyword));
  if (isIterator) {
    value.advances = true;
    value.resume = () => heap.put(value, ANY_KEY, runCallbacks(context, call));
    heap.link(value.keeps, inputs);
  }
  if (fact.gives === "matplotlib") heap.link(value.shares, [ledger.figures]);
  // `np.sqrt(a, out)` gives `out`.
  const isFilled = typeof fact.mutates === "number" && isData(value);
  heap.link(value.shares, [...call.outputs, ...isFilled ? call.argument(fact.mutates!) : []]);
  return value;
}

function share({ heap }: Context, call: LibraryCall, value: HeapObject): void {
  const isKnownData = call.role !== "unknown" && isData(value);
  const sources = isKnownData && call.receiver.length ? call.receiver : call.inputs;
  // An array or a frame copies the numbers of a list, and keeps the Python objects among them.
  const lists = isKnownData && !call.avoidsCopy ? sources.filter(({ form }) => form === "container") : [];
  heap.link(value.shares, sources.filter((input) => !lists.includes(input) && input.form !== "library"));
  heap.link(value.keeps, heap.contents(call.given.node, lists).filter((item) => !isData(item)));
  // The value may be a part of its library's own state.
  if (call.role === "unknown" && !isKnownLibrary(libraryOf(call.name))) {
    heap.link(value.shares, [call.callee]);
  }
}

function copyOf({ heap }: Context, { fact, given }: LibraryCall, original: HeapObject): HeapObject {
  if (original.form === "constant" || isCode(original)) return original;
  const [isDeep, parts] = [fact.returns === "deep copy", [...reach([original])]];
  // The parts of a deep copy are not modelled, so they have the copy's methods.
  const hasForeignParts = libraryOf(original.name) === "builtins" &&
    parts.some(({ name }) => libraryOf(name) !== "builtins");
  const name = isDeep && hasForeignParts ? UNKNOWN : valueName(original.name);
  const copy = heap.make(given.node, original.form === "instance" ? "instance" : "opaque", name);
  copy.classes = unique([...copy.classes, ...original.classes]);
  copy.advances ||= original.advances;
  copy.carries = parts.flatMap(({ carries }) => carries);
  // Functions are never copied.
  heap.link(copy.keeps, parts.filter(({ form }) => form === "function"));
  if (isData(original)) heap.link(copy.shares, isDeep ? [] : [...original.keeps]);
  else if (!isDeep) {
    heap.put(copy, ANY_KEY, [...heap.items(given.node, [original]), ...[...given.keywords.values()].flat()]);
  }
  return copy;
}
