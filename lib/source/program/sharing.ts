import { append } from "../../support/collections.ts";
import { calledName, dottedName, type Resolved } from "./expressions.ts";
import type { Binding } from "./graph.ts";
import { kindOfName } from "./library_calls.ts";
import type { SyntaxNode } from "./syntax_node.ts";
import { isLazy } from "./walk/callables.ts";

const CONTAINERS =
  /^(?:list|tuple|set|dictionary|pair|expression_list|argument_list|keyword_argument|list_splat|dictionary_splat)$/;
/** Calls that keep what they are given. */
const KEEPS =
  /^(?:[A-Z]\w*|make_(?:pipeline|union)|dict|zip|enumerate|iter|map|filter|reader|writer|partial)$/;
/** Calls with a capital that make plain data. */
const MAKES_DATA = /^(?:numpy|pandas|polars|xarray|pathlib|decimal|fractions)\./;
/** Calls that open a file or a database to write in it. */
export const OPENS = /(?:^|\.)(?:connect|create_engine|ZipFile|File|HDFStore|PdfPages|ExcelWriter)$/;
/** Calls whose result moves on whenever it is used. */
const MOVES_ON =
  /^(?:iter|zip|map|filter|enumerate|reversed|(?:itertools|csv|io)\.\w+)$|(?:^|\.)(?:open|cursor|default_rng|RandomState|Random|Generator|iterrows|itertuples|finditer)$/;
/** Keeps the work linear when thousands of objects hold one another. */
const MOST_OBJECTS = 50;

/** Which objects can be reached from which. Each object is known by a binding. */
export class Sharing {
  readonly #stored = new Map<Binding, Binding[]>();

  constructor(readonly resolved: Resolved) {}

  /** `holder` now keeps these, as after `models.append(model)`. */
  store(holder: Binding, held: Binding[]): void {
    for (const binding of held) append(this.#stored, holder, binding);
  }

  /** The binding, and those that it is another name for or a part of. With `deep`, also those that it holds. */
  reachable(binding: Binding, deep: boolean): Binding[] {
    const found = new Set([binding]);
    for (const one of found) {
      if (found.size > MOST_OBJECTS) break;
      const source = one.kind === "assignment" || one.kind === "with" || one.kind === "parameter";
      const next = [
        ...one.aliasOf ? [one.aliasOf] : [],
        ...this.#behind(source ? one.value ?? one.itemOf : one.itemOf, deep),
        ...deep ? this.#stored.get(one)?.slice(-MOST_OBJECTS) ?? [] : [],
      ];
      for (const other of next) if (other.kind !== "import") found.add(other);
    }
    return [...found];
  }

  /** The bindings that an expression's value is, is a part of, or with `deep` holds. */
  named(expression: SyntaxNode | undefined): Binding[] {
    return this.#behind(expression, true).filter(({ kind }) => !/^(?:import|function|class)$/.test(kind));
  }

  /** Whether using the object changes it, as with a random generator, an iterator or an open file. */
  movesOn({ value }: Binding): boolean {
    if (value?.type !== "call") return value?.type === "generator_expression";
    const own = this.resolved.get(value.children[0])?.value;
    const name = dottedName(this.resolved, value.children[0]);
    return own?.type === "function_definition" ? isLazy(own) : MOVES_ON.test(name) || OPENS.test(name);
  }

  /** Whether it was made by a class, so that any method may change it. */
  isInstance({ value }: Binding): boolean {
    return value?.type === "call" && this.keeps(value);
  }

  keeps(call: SyntaxNode): boolean {
    return KEEPS.test(calledName(call)) && !MAKES_DATA.test(dottedName(this.resolved, call));
  }

  /** Whether a name is only put into something that keeps it, which does not yet look at its state. */
  isOnlyKept({ parent }: SyntaxNode): boolean {
    while (parent && CONTAINERS.test(parent.type)) parent = parent.parent;
    return parent?.type === "call" && this.keeps(parent);
  }

  #behind(node: SyntaxNode | undefined, deep: boolean): Binding[] {
    if (!node) return [];
    const [first, second] = node.children;
    if (node.type === "identifier") return [this.resolved.get(node) ?? []].flat();
    if (node.type === "parenthesized_expression") return this.#behind(first, deep);
    if (CONTAINERS.test(node.type)) {
      return deep ? node.children.flatMap((item) => this.#behind(item, true)) : [];
    }
    if (!/^(?:call|attribute|subscript)$/.test(node.type)) return [];
    const name = dottedName(this.resolved, node);
    if (node.type !== "call") {
      const selects = node.type === "subscript" && !/^(?:string|integer|identifier)$/.test(second.type);
      return selects || MAKES_DATA.test(name) ? [] : this.#behind(first, deep);
    }
    if (this.keeps(node)) return this.#behind(second, deep);
    const isPart = /^(?:fit|items|values|flatten|ravel)$/.test(calledName(node))
      ? !MAKES_DATA.test(name)
      : name[0] !== "?" && kindOfName(name) !== "computes";
    return isPart ? this.#behind(first.child("object"), deep) : [];
  }
}
