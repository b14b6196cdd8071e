// What a call into a library does, by the table of library facts. A call that has no role there may do anything.
import { unique } from "../../../support/collections.ts";
import { keywordArgument } from "../expressions.ts";
import { type Argument, type Fact, type Role, STREAMS } from "../library/fact.ts";
import { PATH_KEYWORDS } from "../library/files.ts";
import { factOf, isKnownLibrary, libraryOf, valueFactOf } from "../library/lookup.ts";
import { accessOfMode } from "../file_uses.ts";
import { streamDrawnBy, streamMaybeDrawnBy } from "../random_streams.ts";
import { namesInStrings } from "../string_reads.ts";
import { runCallbacks } from "./callbacks.ts";
import { allOf, type Arguments, type Context } from "./context.ts";
import {
  ANY_KEY,
  BUILTIN,
  CONSTANT,
  HeapObject,
  isCode,
  reach,
  textOfValues,
  UNKNOWN,
  valueName,
  type Values,
  wholesOf,
} from "./heap.ts";
import { subjects } from "./subjects.ts";
import { constant, copyOfData, isData, putInto, readPrintOptions } from "./values.ts";

/** The keywords by which any call may be told to work in place. */
const [IN_PLACE, NO_COPY, OUTPUT] = [/^(?:in_?place|overwrite\w*)$/, /^copy(?:_\w+)?$/, /^(?:out|output)$/];

/** Calls an object that is not the project's own code, and gives what it may return. */
export function callLibrary(context: Context, callee: HeapObject, given: Arguments): Values {
  return new LibraryCall(context, callee, given).run();
}

class LibraryCall {
  readonly name: string;
  readonly fact: Fact;
  readonly role: Role;
  readonly receiver: Values;
  readonly arguments: Values;
  readonly inputs: Values;
  /** What a function works on, or the object of a method. */
  readonly subject: Values;
  /** It was told not to copy, so its value may be its input. */
  readonly avoidsCopy: boolean;

  constructor(readonly context: Context, readonly callee: HeapObject, readonly given: Arguments) {
    const isMember = !/[)?]$/.test(callee.name);
    const isFunction = isMember && callee.form === "library" && !callee.name.includes("(");
    this.name = isMember ? callee.name : `${callee.name}.__call__`;
    this.fact = factOf(this.name);
    this.receiver = isFunction ? [] : isMember ? [...callee.shares] : [callee];
    this.arguments = allOf(given);
    this.inputs = unique([...this.receiver, ...this.arguments]);
    this.subject = isFunction ? given.positional[0] ?? this.arguments : this.receiver;
    this.avoidsCopy = this.#keywords(NO_COPY).some((keyword) => this.#literal(keyword) !== "true");
    this.role = this.#role();
  }

  run(): Values {
    const { context: { ledger, facts }, fact, role, given } = this;
    facts.set(given.node, (facts.get(given.node) ?? new Set()).add(fact));
    ledger.act(role);
    if (fact.loadsData) ledger.act("reads data");
    if (fact.formats) readPrintOptions(this.context, this.inputs);
    if (fact.fits !== "afresh" && !this.#onlyKeeps) ledger.useFits(this.inputs);
    this.#readNamesInStrings();
    const returned = this.#onlyKeeps ? [] : runCallbacks(this.context, this);
    this.#mutate();
    if (fact.fits) this.#fit();
    if (role === "unknown") this.#doAnything();
    const values = this.#values(returned);
    const made = values.filter((value) =>
      value.madeBy === ledger.entry.statement && !this.inputs.includes(value)
    );
    this.#useFiles(made);
    this.#useStreams(made);
    return values;
  }

  #role(): Role {
    const { fact: { role = "unknown", topics }, given } = this;
    if (role === "prints" && given.keywords.has("file")) return "computes";
    const topic = textOfValues(given.positional[0] ?? []);
    return topics && !topics.some((one) => topic.startsWith(one)) ? "sets up" : role;
  }

  /** A constructor that keeps its arguments does not use them yet. */
  get #onlyKeeps(): boolean {
    return this.fact.returns === "holder" && !this.receiver.length || this.fact.returns === "same";
  }

  get #isDiscarded(): boolean {
    return this.given.node.outer.type === "expression_statement" || this.given.node.type === "decorator";
  }

  #keywords(pattern: RegExp): string[] {
    return [...this.given.keywords.keys()].filter((keyword) => pattern.test(keyword));
  }

  /** The type of a keyword's value as it is written. A variable may hold another value in the next run. */
  #literal(keyword: string): string | undefined {
    return this.given.isSpelledOut ? keywordArgument(this.given.node, keyword)?.type : undefined;
  }

  /** An argument that is not in its place may have been given by a keyword, if it is the first. */
  #argument(place: Argument): Values {
    if (place === "self") return this.receiver;
    return this.given.positional[place] ?? (place === 0 ? this.arguments : this.given.spread);
  }

  #readNamesInStrings(): void {
    const { context, name, given } = this;
    const texts = () => given.positional[0]?.flatMap(({ text }) => text ?? []) ?? [];
    for (const word of namesInStrings(name, texts, {})) context.readVariable(word);
  }

  #mutate(): void {
    const { context, context: { ledger, heap }, fact, given, subject } = this;
    if (fact.mutates !== undefined) {
      const targets = this.#argument(fact.mutates);
      const others = this.arguments.filter((value) => fact.mutates === "self" || !targets.includes(value));
      // Where its value is used, this is more likely a namesake that gives a copy.
      const isKnown = !given.spread.length && (fact.returns !== "nothing" || this.#isDiscarded);
      ledger.mutate(targets, isKnown);
      if (fact.stores) putInto(context, targets, ANY_KEY, [...others, ...heap.contents(given.node, others)]);
      // A frame has no such method, so its object is a list or the like in a cell, which copies of the frame share.
      if (fact.returns === "nothing") ledger.mayMutateAll(sourcesOfCells(targets));
    }
    for (const keyword of this.#keywords(IN_PLACE).filter((one) => this.#literal(one) !== "false")) {
      ledger.mutate(subject, this.#literal(keyword) === "true");
    }
    for (const keyword of this.#keywords(OUTPUT)) ledger.mutate(given.keywords.get(keyword) ?? [], true);
    const hasUnseenKeywords = given.isSpelledOut &&
      given.node.children[1].children.some(({ type }) => type === "dictionary_splat");
    const mayWorkInPlace = this.avoidsCopy ||
      hasUnseenKeywords && this.role === "computes" && !this.#onlyKeeps;
    if (mayWorkInPlace) ledger.mutate(this.avoidsCopy ? this.inputs : subject, false);
    if (this.role === "draws" && this.fact.gives === "matplotlib") {
      const plots = [...reach(this.inputs)].filter(({ name }) => libraryOf(name) === "matplotlib");
      ledger.mutate([ledger.figures], true);
      ledger.mutate(plots.filter(({ form }) => form !== "library"), false);
    }
  }

  /** A pipeline fits its own steps. Other estimators fit clones of theirs, or use them as they are. */
  #fit(): void {
    const { context: { ledger, paths, graph }, fact, receiver } = this;
    ledger.act("fits");
    if (fact.fits !== "afresh") return ledger.mutate(receiver, true);
    const fitted = new Set(receiver);
    for (const one of fitted) {
      const holdsSteps = valueFactOf(one.name).fitsItsSteps || one.form === "container";
      const inner = [
        ...one.shares.size ? reach(one.shares) : [],
        ...one.keeps,
        ...[...one.fields.values()].flatMap((field) => [...field]),
      ];
      if (holdsSteps || one.shares.size) inner.forEach((step) => fitted.add(step));
      else ledger.useFits(inner);
    }
    const forgets = paths.isCertain && receiver.length === 1 && !receiver[0].shares.size &&
      !graph.cells.some(({ cell }) => /warm_start|\bmemory\b|Frozen/.test(cell.source));
    for (const one of fitted) {
      if (one.form === "constant" || one.form === "container" || isCode(one)) continue;
      if (factOf(`${valueName(one.name)}.fit`).fits !== "afresh") ledger.mayMutateAll([one]);
      one.fit ??= new HeapObject("opaque", one.name);
      ledger.touch(one.fit, forgets ? "sets" : "changes", false);
      ledger.note(one, "changes", receiver.includes(one));
    }
    ledger.useFits(this.arguments);
  }

  #doAnything(): void {
    const { context: { ledger, heap }, receiver, inputs, callee, given } = this;
    const isOfKnownLibrary = callee.name[0] !== UNKNOWN && isKnownLibrary(libraryOf(callee.name));
    const library = callee.form === "library" && !isOfKnownLibrary ? [callee] : [];
    ledger.mayMutateAll([...inputs, ...library, ledger.figures]);
    ledger.readFiles("{}", false);
    ledger.touch(subjects.unknown, "changes", false);
    ledger.touch(subjects.setting("plot style"), "reads", false);
    for (const stream of STREAMS) ledger.touch(subjects.stream(stream), "changes", false);
    const data = this.arguments.filter(({ form }) => form !== "constant" && form !== "library");
    // A call whose value nobody uses is there for what it does: to its object, else its arguments, else the process.
    if (receiver.length && (this.#isDiscarded || callee.name[0] !== UNKNOWN)) {
      ledger.mutate(receiver.filter((one) => !isCode(one)), true);
    } else if (this.#isDiscarded && given.node.type !== "decorator") {
      ledger.mutate(data.filter((one) => !isCode(one)), true);
    }
    const isForProcess = !data.some((one) => !isCode(one)) && !receiver.length && !this.fact.file &&
      !this.fact.seeds;
    if (this.#isDiscarded && isForProcess && given.node.type !== "decorator") ledger.act("sets up");
    const holders = this.#isDiscarded ? [...receiver, ...data] : receiver;
    for (const holder of wholesOf(holders.filter((one) => !isData(one) && !isCode(one)))) {
      if (holder.form !== "container") heap.link(holder.keeps, data);
      else heap.put(holder, ANY_KEY, data.filter((one) => one !== holder));
    }
    for (const one of this.#isDiscarded ? reach(library) : []) {
      if (!one.shares.size && one.form === "library") heap.link(one.keeps, data);
    }
  }

  #values(returned: Values): Values {
    const {
      context,
      context: { heap, ledger },
      fact,
      given: { node, keywords, positional },
      inputs,
      receiver,
    } = this;
    const name = this.avoidsCopy && this.#onlyKeeps ? UNKNOWN : valueName(fact.gives ?? this.name);
    if (fact.joinsPath) return [constant(context, node, name, positional.map(textOfValues).join("/"))];
    if (fact.returns === "self" && this.role !== "unknown") return receiver;
    if (fact.returns === "same" && positional[0]?.some(isCode)) return positional[0];
    if (fact.returns === "copy" || fact.returns === "deep copy") return this.#copies();
    const value = copyOfData(context, node, name, inputs);
    Object.assign(value, { advances: fact.advances, selectsCopy: fact.givesMask });
    if (fact.advances) {
      heap.link(value.keeps, inputs);
      value.resume = () => heap.put(value, ANY_KEY, runCallbacks(context, this));
    }
    if (fact.gives === "matplotlib") heap.link(value.shares, [ledger.figures]);
    const outputs = this.#keywords(OUTPUT).flatMap((keyword) => keywords.get(keyword) ?? []);
    const filled = typeof fact.mutates === "number" && !fact.stores ? this.#argument(fact.mutates) : [];
    heap.link(value.shares, [...outputs, ...isData(value) ? filled : []]);
    const returns = this.role === "unknown" || this.avoidsCopy ? "view or copy" : fact.returns;
    switch (returns) {
      case "view":
      case "view or copy": {
        if (!inputs.length && returns === "view") return [heap.make(node, "library", name)];
        // An array or a frame copies a list's numbers, and keeps the Python objects among them.
        const isCopied = (input: HeapObject) =>
          isData(value) && !this.avoidsCopy && input.form === "container";
        const sources = this.role !== "unknown" && isData(value) && receiver.length ? receiver : inputs;
        heap.link(value.shares, sources.filter((input) => !isCopied(input) && input.form !== "library"));
        heap.link(value.keeps, heap.contents(node, sources.filter(isCopied)).filter((item) => !isData(item)));
        if (this.role === "unknown" && !isKnownLibrary(libraryOf(this.name))) {
          heap.link(value.shares, [this.callee]);
        }
        if (this.role === "unknown") {
          receiver.forEach((one) =>
            !isCode(one) && !isData(one) && one.form !== "constant" && heap.link(one.keeps, returned)
          );
        }
        return unique([value, ...returned]);
      }
      case "holder":
        heap.link(value.keeps, [...inputs, ...returned]);
        return [value];
      case "item":
        return unique([
          ...heap.contents(node, receiver.length ? receiver : inputs),
          ...this.arguments,
          ...returned,
          CONSTANT,
        ]);
      case "items": {
        const byKeyword = [...keywords].filter(([keyword]) => keyword !== "key").flatMap(([, values]) =>
          values
        );
        heap.put(value, ANY_KEY, [
          ...heap.contents(node, inputs),
          ...byKeyword,
          ...this.given.spread,
          ...returned,
        ]);
        // The views of a dict show its later changes, and `itertools.repeat(x)` gives `x` itself.
        if (fact.role === "looks") heap.link(value.keeps, receiver);
        value.selectsCopy = fact.isEager;
        return [value];
      }
      default:
        if (isData(value)) {
          heap.link(
            value.keeps,
            returned.filter((one) => !isData(one) && one.madeBy !== value.madeBy),
          );
        } else heap.link(value.keeps, returned);
        return [value];
    }
  }

  #copies(): Values {
    const { context: { heap }, given: { node }, fact } = this;
    return unique(this.subject.map((original) => {
      if (original.form === "constant" || isCode(original)) return original;
      const isDeep = fact.returns === "deep copy";
      const holdsOthers = [...reach([original])].some(({ name }) =>
        libraryOf(name) !== libraryOf(original.name)
      );
      const name = isDeep && holdsOthers && libraryOf(original.name) === libraryOf(BUILTIN)
        ? UNKNOWN
        : valueName(original.name);
      const copy = heap.make(node, original.form === "instance" ? "instance" : "opaque", name);
      Object.assign(copy, {
        classes: unique([...copy.classes, ...original.classes]),
        advances: original.advances,
      });
      copy.carries = [...reach([original])].flatMap(({ carries = [] }) => carries);
      // Functions are not copied, however deep they lie.
      heap.link(copy.keeps, [...reach([original])].filter(({ form }) => form === "function"));
      if (isDeep || isData(original)) return copy;
      heap.put(copy, ANY_KEY, [...heap.items(node, [original]), ...[...this.given.keywords.values()].flat()]);
      return copy;
    }));
  }

  #useFiles(made: Values): void {
    const { context: { ledger, paths }, fact: { file }, given: { keywords, positional } } = this;
    if (!file) {
      // A reader that the table lacks is still given the file's name.
      for (const { text } of this.arguments) if (text && ledger.hasWritten(text)) ledger.readFiles(text);
      return;
    }
    const byKeyword = PATH_KEYWORDS.map((keyword) => keywords.get(keyword)).find(Boolean);
    const named = file.path === "self"
      ? this.receiver
      : positional[file.path] ?? byKeyword ?? this.given.spread;
    const mode = keywords.get("mode") ?? positional[file.mode ?? -1];
    const access = mode ? accessOfMode(textOfValues(mode)) : file.access;
    // An open file has been seen to where it was opened.
    const texts = unique(named.filter(({ advances }) => !advances).map(({ text = "{}" }) => text));
    for (const path of texts.map((text) => text.replace(/^(?:\.\/|\w+:\/{3})/, ""))) {
      ledger.useFile(path, access, paths.isCertain && texts.length === 1);
      const action = access === "read" || access === "list" ? "reads" : "changes";
      for (const handle of made) {
        if (handle.advances && access !== "list") {
          carry(handle, { state: subjects.file(path), action, isKnown: true });
        }
      }
    }
  }

  #useStreams(made: Values): void {
    const { context: { ledger, paths, graph }, fact, role, given } = this;
    for (const stream of fact.seeds ?? []) {
      ledger.act("seeds");
      ledger.touch(subjects.stream(stream), paths.isCertain ? "sets" : "changes");
    }
    const call = given.isSpelledOut ? given.node : undefined;
    if (fact.makesGenerator) {
      const hasSeed = call?.children[1].children.some((one) =>
        (one.child("value") ?? one).type === "integer"
      );
      if (!hasSeed) ledger.touch(subjects.stream("seeds"), "changes", !this.arguments.length);
    }
    const stream = streamMaybeDrawnBy(graph, call, fact);
    if (stream) {
      const drawn = {
        state: subjects.stream(stream),
        action: "changes",
        isKnown: !!call && !!streamDrawnBy(graph, call, fact),
      } as const;
      if (this.#onlyKeeps) made.forEach((estimator) => carry(estimator, drawn));
      else ledger.touch(drawn.state, drawn.action, drawn.isKnown);
    }
    if (role === "looks" || role === "prints" || this.#onlyKeeps || valueFactOf(this.name).isPlain) return;
    const isAtWork = fact.fits || fact.mutates !== undefined || role === "unknown";
    for (const { carries = [], advances } of reach(isAtWork ? this.inputs : this.arguments)) {
      if (!advances) carries.forEach(({ state, action, isKnown }) => ledger.touch(state, action, isKnown));
    }
  }
}

function carry(object: HeapObject, carried: NonNullable<HeapObject["carries"]>[number]): void {
  if (!object.carries?.some(({ state }) => state === carried.state)) {
    object.carries = [...object.carries ?? [], carried];
  }
}

/** The arrays and frames from which the cells of these parts of frames may have been copied. */
function sourcesOfCells(parts: Values): Values {
  const found = new Set(parts.filter(isData).flatMap((part) => [...part.shares]));
  for (const one of found) [...one.shares, ...one.copiedFrom].forEach((source) => found.add(source));
  return [...found];
}
