// Which variables a query, a formula or an expression in a string may read.
import { calledName } from "../expressions.ts";
import type { Graph } from "../graph.ts";
import type { Fact, Language } from "../library/fact.ts";
import { remembered } from "../remembered.ts";
import { namesInStrings } from "../string_reads.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { LibraryCall } from "./call.ts";
import type { Context } from "./context.ts";
import { ANY_KEY, CONSTANT, fieldOf, type HeapObject, isCode, textOfValues } from "./heap.ts";

/** What stands in quotes is a value or a column. In SQL, double quotes may hold a table. */
function withoutQuoted(text: string, language: Language): string {
  return text.replace(language === "sql" ? /'[^']*'/g : /'[^']*'|"[^"]*"|`[^`]*`/g, "");
}

/** A name of which only a run can tell the end, as in `f"from sales_{year}"`. */
const PARTIAL_NAME: Partial<Record<Language, RegExp>> = {
  query: /@\w+[{%]/,
  sql: /\w(?:\{|%[sd(])/,
  python: /\w\{/,
};

const stringsIn = remembered(({ cells, modules }: Graph) =>
  [...cells.map(({ syntax }) => syntax), ...[...modules.values()].flat()]
    .flatMap(({ tree }) => tree.descendants())
    .flatMap(({ type, text }) => type === "string_content" ? text : [])
);

export function readNamesInQuery(context: Context, call: LibraryCall): void {
  const { graph, ledger, variables } = context;
  const { looksUp: language, globals } = call.fact;
  // Code that is run reads every global anyway.
  if (!language || globals) return;
  const queries = call.argument(0).filter((value) => !isCode(value) || value.form === "library");
  const known = queries.map(({ text = "{}" }) => text);
  const texts = known.some((text) => withoutQuoted(text, language).includes("{}"))
    ? [...known, ...stringsIn(graph)]
    : known;
  // What is added to a formula of the code is taken for the names of columns.
  const isSeen = language === "formula"
    ? !queries.length || texts.some((text) => text.includes("~"))
    : queries.every((query) => new Sources(context, language).isOfTheCode(query));
  ledger.entry.hasUnseenQuery ||= !isSeen;
  const names = isSeen ? namesInStrings(language, texts, "possible") : variables.namesIn();
  for (const name of names) ledger.useFits(variables.read(name));
}

/** Traces a text back to the expressions that made it. */
class Sources {
  readonly #open = new Set<HeapObject>();
  readonly #traced = new Set<HeapObject>();

  constructor(readonly context: Context, readonly language: Language) {}

  /** Whether the value is made of nothing but numbers, quoted values, and whole words of the code's own strings. */
  isOfTheCode(value: HeapObject): boolean {
    if (value === CONSTANT || this.#traced.has(value)) return true;
    if (this.#open.has(value)) return false;
    this.#open.add(value);
    const parts = [...value.shares, ...value.keeps, ...fieldOf(value, ANY_KEY)];
    const isOfTheCode = this.#isMadeOfTheCode(value) && parts.every((part) => this.isOfTheCode(part));
    if (isOfTheCode) this.#traced.add(value);
    return isOfTheCode;
  }

  #isMadeOfTheCode({ form, text, madeAt, shares }: HeapObject): boolean {
    const bare = withoutQuoted(text ?? "{}", this.language);
    if (PARTIAL_NAME[this.language]?.test(bare)) return false;
    if (form === "container" || form === "constant" && !bare.includes("{}")) return true;
    if (form === "opaque" && shares.size) return true;
    return (form === "opaque" || form === "constant") && !!madeAt && this.#addsNothing(madeAt);
  }

  #addsNothing(maker: SyntaxNode): boolean {
    const all = (nodes: (SyntaxNode | undefined)[]) =>
      nodes.every((node) => this.context.valuesOf(node).every((value) => this.isOfTheCode(value)));
    const fill = (template: SyntaxNode | undefined, fillers: SyntaxNode[]) => {
      const text = textOfValues(this.context.valuesOf(template));
      return all([template]) && (!/[{%]/.test(withoutQuoted(text, this.language)) || all(fillers));
    };
    const [first, second] = maker.children;
    switch (maker.type) {
      case "string":
        return all(unquotedFields(maker, this.language));
      case "concatenated_string":
      case "unary_operator":
        return all(maker.children);
      case "binary_operator":
        return second.text === "%" && first.type === "string"
          ? fill(first, [maker.last])
          : all([first, maker.last]);
      case "call": {
        const facts: Fact[] = [...this.context.facts.get(maker) ?? [{}]];
        if (facts.every(({ givesNumber }) => givesNumber)) return true;
        const [owner, given] = [
          first.child("object"),
          second.type === "argument_list" ? second.children : [second],
        ];
        if (!facts.every(({ role }) => role === "looks")) return false;
        return owner && calledName(maker) === "format" ? fill(owner, given) : all([owner, ...given]);
      }
      default:
        return false;
    }
  }
}

/** The expressions in an f-string that do not stand in quotes. */
function unquotedFields(string: SyntaxNode, language: Language): SyntaxNode[] {
  const textOf = (parts: SyntaxNode[]) =>
    parts.map(({ type, text }) => type === "string_content" ? text : "").join("");
  return string.children.flatMap((part, at, all) => {
    const [before, after] = [textOf(all.slice(0, at)), textOf(all.slice(at))];
    const isQuoted =
      withoutQuoted(`${before}{}${after}`, language) === withoutQuoted(before + after, language);
    return part.type === "interpolation" && !isQuoted ? part.children[0] : [];
  });
}
