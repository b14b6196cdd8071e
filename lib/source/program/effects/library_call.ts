// What a call into a library changes, by the table of library facts. A call that has no role there may do anything.
import { STANDARD_LIBRARY } from "../../../support/standard_library.ts";
import { STREAMS } from "../library/fact.ts";
import { isKnownLibrary, libraryOf, valueFactOf } from "../library/lookup.ts";
import { remembered } from "../remembered.ts";
import type { Graph } from "../graph.ts";
import { LibraryCall } from "./call.ts";
import { runCallbacks } from "./callbacks.ts";
import type { Arguments, Context } from "./context.ts";
import { useFiles, useStreams } from "./files_and_streams.ts";
import {
  ANY_KEY,
  fieldOf,
  HeapObject,
  isCode,
  isData,
  reach,
  UNKNOWN,
  type Values,
  wholesOf,
} from "./heap.ts";
import { readNamesInQuery } from "./queries.ts";
import { returnedBy } from "./returned_values.ts";
import { subjects } from "./subjects.ts";
import { iterate, putInto, readPrintOptions } from "./values.ts";

/** Calls an object that is not the project's own code, and gives what it may return. */
export function callLibrary(context: Context, callee: HeapObject, given: Arguments): Values {
  const { ledger, facts } = context;
  const call = new LibraryCall(callee, given);
  const { fact, role, inputs } = call;
  facts.set(given.node, (facts.get(given.node) ?? new Set()).add(fact));
  ledger.act(role);
  if (call.keywords("check").length) ledger.act("checks");
  if (fact.capturesOutput && call.arguments.length) ledger.act("captures output");
  if (call.mayMakeWarningsRaise) ledger.act(call.opensBlock ? "checks" : "makes warnings raise");
  if (fact.loadsData) ledger.act("reads data");
  if (fact.formats) readPrintOptions(context, inputs);
  if (fact.predicts) call.receiver.forEach((model) => model.hasPredicted = true);
  if (fact.fits !== "afresh" && !call.onlyKeeps) ledger.useFits(inputs);
  if (fact.consumes || fact.stores) iterate(context, call.arguments);
  readNamesInQuery(context, call);

  const calledBack = call.onlyKeeps ? [] : runCallbacks(context, call);
  mutateAsTheTableSays(context, call);
  mutateAsKeywordsSay(context, call);
  if (role === "draws" && fact.gives === "matplotlib") draw(context, call);
  if (fact.fits) fit(context, call);
  if (role === "unknown") doAnything(context, call, calledBack);

  const values = returnedBy(context, call, calledBack);
  const made = values.filter((value) => value.madeBy === ledger.entry.statement && !inputs.includes(value));
  useFiles(context, call, made);
  useStreams(context, call, made);
  return values;
}

/** What an option or a string in any part of the code may do to a call whose own arguments do not show it. */
const mentions = remembered(({ cells, modules }: Graph) => {
  const code = [...cells.map(({ syntax }) => syntax), ...[...modules.values()].flat()].map(({ code }) => code)
    .join("\n");
  return {
    /** An estimator's fit may outlast the next one. */
    warmStart: /warm_start|\bmemory\b/.test(code),
    noCopy: /(?:\b|__)copy(?:_[xX])?['"]?\s*[=:]\s*(?!True|\s)/.test(code),
  };
});

function mutateAsTheTableSays(context: Context, call: LibraryCall): void {
  const [{ ledger, heap }, { fact, given }] = [context, call];
  if (fact.mutates === undefined) return;
  const targets = call.argument(fact.mutates);
  // Where its value is used, this is more likely a namesake that gives a copy.
  const mayBeNamesake = fact.returns === "nothing" && !call.isDiscarded;
  ledger.mutate(targets, !mayBeNamesake && (fact.mutates === "self" || !given.spread.length));
  if (fact.stores) {
    const stored = call.arguments.filter((value) => fact.mutates === "self" || !targets.includes(value));
    putInto(context, targets, ANY_KEY, [...stored, ...heap.contents(given.node, stored)]);
  }
  // In `df.tags[0].append(1)`, the object is a list in a cell.
  for (const target of targets) {
    if (fact.mutates === "self" && target.shares.size) ledger.mayMutateCells(target);
  }
}

function mutateAsKeywordsSay({ ledger, graph }: Context, call: LibraryCall): void {
  for (const literal of call.keywords("inPlace").map((keyword) => call.literal(keyword))) {
    if (literal !== "false") ledger.mutate(call.subject, literal === "true");
  }
  ledger.mutate(call.outputs, true);
  if (call.avoidsCopy) ledger.mutate(call.inputs, false);
  if (call.fact.isEstimator && mentions(graph).noCopy) ledger.mutate(call.arguments, false);
  if (call.hasUnseenKeywords && call.role === "computes" && !call.onlyKeeps) {
    ledger.mutate(call.subject, false);
  }
}

/** It draws on the open figures, and on any axes that it is given. */
function draw({ ledger }: Context, { inputs }: LibraryCall): void {
  ledger.mutate([ledger.figures], true);
  ledger.mutate(
    [...reach(inputs)].filter(({ form, name }) => form === "opaque" && libraryOf(name) === "matplotlib"),
    false,
  );
}

function fit({ ledger, branches, graph, heap }: Context, call: LibraryCall): void {
  const { fact, receiver } = call;
  ledger.act("fits");
  if (fact.fits !== "afresh") return ledger.mutate(receiver, true);
  ledger.useFits(call.arguments);
  // A pipeline fits its own steps. Other estimators fit clones of theirs, or use them as they are.
  const fitted = new Set(receiver);
  for (const one of fitted) {
    const inner = [...one.shares, ...one.keeps, ...fieldOf(one, ANY_KEY)];
    const isPassedThrough = one.form === "container" || one.shares.size > 0 ||
      valueFactOf(one.name).isBuiltinType;
    if (isPassedThrough || valueFactOf(one.name).fitsItsSteps) inner.forEach((step) => fitted.add(step));
    else ledger.useFits(inner);
  }
  const isOneObject = receiver.length === 1 &&
    [...fitted].every(({ shares, isMany, form }) => !shares.size && !(isMany && form === "opaque"));
  const forgets = branches.isCertain && isOneObject && !mentions(graph).warmStart;
  for (const one of fitted) {
    if (one.form === "constant" || one.form === "container" || isCode(one) || isData(one)) continue;
    if (!valueFactOf(one.name).isEstimator) ledger.mayMutateAll([one]);
    one.fit ??= new HeapObject("opaque", one.name);
    ledger.touch(one.fit, forgets ? "sets" : "changes", false);
    ledger.note(one, "changes", receiver.includes(one));
    if (valueFactOf(one.name).keepsItsData) heap.link(one.keeps, call.arguments);
  }
}

function doAnything(context: Context, call: LibraryCall, calledBack: Values): void {
  const [{ ledger, heap }, { callee, given, fact }] = [context, call];
  const library = callee.form === "library" && !isKnownLibrary(libraryOf(callee.name)) ? [callee] : [];
  ledger.mayMutateAll([...call.inputs, ...library, ledger.figures]);
  if (fact.probablyDraws) ledger.act("draws");
  ledger.readFiles("{}", false);
  ledger.touch(subjects.unknown, "changes", false);
  ledger.touch(subjects.setting("plot style"), "reads", false);
  for (const stream of STREAMS) ledger.touch(subjects.stream(stream), "changes", false);

  const isObject = (value: HeapObject) => value.form !== "constant" && !isCode(value);
  const [receiver, data] = [call.receiver.filter(isObject), call.arguments.filter(isObject)];
  // A call whose value nobody uses is there for what it does: to its object, else its arguments, else the process.
  // Few methods of an array or a frame work in place.
  const isLikelyChanged = !fact.isData && (call.isDiscarded || callee.name[0] !== UNKNOWN);
  if (call.receiver.length) ledger.mutate(receiver, isLikelyChanged);
  else if (call.isDiscarded && !data.length && !fact.file && !fact.seeds) ledger.act("sets up");
  else if (maySetUp(context, call)) ledger.maySetUp();
  else if (call.isDiscarded) ledger.mutate(data, true);

  // It may put what it is given into its object. If that is all it is for, also into its arguments or its library.
  const kept = [...call.arguments, ...calledBack].filter(({ form }) =>
    form !== "constant" && form !== "library"
  );
  const isForEffect = call.isDiscarded || given.node.type === "decorator";
  for (const holder of wholesOf([...receiver, ...isForEffect ? data : []].filter((one) => !isData(one)))) {
    if (holder.form === "container") heap.put(holder, ANY_KEY, kept.filter((one) => one !== holder));
    else heap.link(holder.keeps, kept);
  }
  const roots = [...reach(isForEffect ? library : [])].filter(({ form, shares }) =>
    form === "library" && !shares.size
  );
  for (const root of roots) heap.link(root.keeps, kept);
}

/** A function that is given none of the notebook's data, as in `load_dotenv(find_dotenv())` or `old = locale.setlocale(…)`. */
function maySetUp(context: Context, { name, fact, isDiscarded, given, inputs }: LibraryCall): boolean {
  const named = given.node.children[1]?.descendants().filter(({ type }) => type === "identifier") ?? [];
  if (fact.file || !given.isSpelledOut || !named.flatMap((one) => context.valuesOf(one)).every(isCode)) {
    return false;
  }
  const library = libraryOf(name);
  const isFunctionOfPython = STANDARD_LIBRARY.has(library) && library !== "builtins" &&
    /\.[a-z]\w*$/.test(name);
  return isDiscarded || isFunctionOfPython && inputs.length > 0;
}
