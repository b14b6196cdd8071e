import { unique } from "../../../support/collections.ts";
import { keywordArgument, positionalArguments } from "../expressions.ts";
import type { Argument, Fact, Role } from "../library/fact.ts";
import { factOf } from "../library/lookup.ts";
import { allOf, type Arguments } from "./context.ts";
import { CONSTANT, type HeapObject, isCode, textOfValues, type Values } from "./heap.ts";

/** The keywords by which any call may be told to work in place. */
const KEYWORDS = {
  /** With these, pandas stops on a repeated key. */
  check: /^(validate|verify_integrity)$/,
  inPlace: /^(?:in_?place|overwrite\w*)$/,
  copy: /^(?:copy(?:_\w+)?|deep)$/,
  output: /^(?:out|output)$/,
};

/** A call of an object that is not the project's own code, with what the table of library facts says of it. */
export class LibraryCall {
  readonly name: string;
  readonly fact: Fact;
  readonly role: Role;
  /** The object of a method. A function has none. */
  readonly receiver: Values;
  readonly arguments: Values;
  readonly inputs: Values;

  constructor(readonly callee: HeapObject, readonly given: Arguments) {
    const isMember = !callee.name.endsWith(")") && callee.name !== "?";
    const isFunction = isMember && callee.form === "library" && !callee.name.includes("(");
    this.name = isMember ? callee.name : `${callee.name}.__call__`;
    this.fact = factOf(this.name);
    this.receiver = isFunction ? [] : isMember ? [...callee.shares] : [callee];
    this.arguments = allOf(given);
    this.inputs = unique([...this.receiver, ...this.arguments]);
    this.role = roleOf(this.fact, given);
  }

  /** What a function works on, or the object of a method. */
  get subject(): Values {
    return this.receiver.length ? this.receiver : this.argument(0);
  }

  /** A constructor that keeps its arguments does not use them yet. */
  get onlyKeeps(): boolean {
    return this.fact.returns === "holder" && !this.receiver.length || this.fact.returns === "same";
  }

  /** Nobody uses its value. */
  get isDiscarded(): boolean {
    const { outer } = this.given.node;
    return outer.type === "expression_statement" ||
      outer.type === "assignment" && outer.children[0].text === "_";
  }

  /** It is the manager of a `with`. */
  get opensBlock(): boolean {
    return this.given.node.outer.type === "with_item";
  }

  /** As `warnings.simplefilter("error")` does, and any such call whose arguments only a run can tell. */
  get mayMakeWarningsRaise(): boolean {
    const mayAskForIt = (value: HeapObject) =>
      value !== CONSTANT && !isCode(value) && /^(?:error|raise|call)$|\{\}/.test(value.text ?? "{}");
    return !!this.fact.handlesWarnings && this.arguments.some(mayAskForIt);
  }

  /** Some of its keywords are spread from a dict. */
  get hasUnseenKeywords(): boolean {
    const { isSpelledOut, node } = this.given;
    return !!isSpelledOut && node.children[1].children.some(({ type }) => type === "dictionary_splat");
  }

  /** It may have been told not to copy, so that it works on its input and gives that back. */
  get avoidsCopy(): boolean {
    const { fact: { inPlaceFrom }, given } = this;
    const isSpread = !!given.isSpelledOut &&
      positionalArguments(given.node).some(({ type }) => type === "list_splat");
    const mayBeToldByPlace = inPlaceFrom !== undefined && (given.positional.length > inPlaceFrom || isSpread);
    return mayBeToldByPlace || this.keywords("copy").some((one) => this.literal(one) !== "true");
  }

  /** The values that `out=` and its like are given. */
  get outputs(): Values {
    return this.keywords("output").flatMap((keyword) => this.given.keywords.get(keyword) ?? []);
  }

  keywords(kind: keyof typeof KEYWORDS): string[] {
    return [...this.given.keywords.keys()].filter((keyword) => KEYWORDS[kind].test(keyword));
  }

  /** The type of a keyword's value as it is written. A variable may hold another value in the next run. */
  literal(keyword: string): string | undefined {
    return this.given.isSpelledOut ? keywordArgument(this.given.node, keyword)?.type : undefined;
  }

  /** A first argument that is not in its place has been given by a keyword. */
  argument(place: Argument): Values {
    if (place === "self") return this.receiver;
    return this.given.positional[place] ?? (place === 0 ? this.arguments : this.given.spread);
  }
}

function roleOf({ role = "unknown", topics }: Fact, { keywords, positional }: Arguments): Role {
  if (role === "prints" && keywords.has("file")) return "computes";
  const isOffTopic = topics?.every((topic) => !textOfValues(positional[0] ?? []).startsWith(topic));
  return isOffTopic ? "sets up" : role;
}
