import { append, unique } from "../../../support/collections.ts";
import { calledName, dottedName, positionalArguments, type Resolved, valueOf } from "../expressions.ts";
import type { Binding } from "../graph.ts";
import { factOf } from "../library/lookup.ts";
import type { SyntaxNode } from "../syntax_node.ts";

const CONTAINERS = /^(?:argument_list|keyword_argument|list|tuple|list_splat|binary_operator)$/;

/** Which names hold the same object. An object is known by its first binding. */
export class Objects {
  readonly #held = new Map<Binding, Binding[]>();
  readonly #holders = new Map<Binding, Binding[]>();
  #last?: Binding;

  constructor(readonly resolved: Resolved) {}

  /** Notes what a new binding shares with others. `previous` is the binding that `+=` changed in place. */
  add(binding: Binding, previous?: Binding): void {
    const { value, itemOf } = binding;
    // `a = b = []` makes one list.
    const last = this.#last;
    const twin = value && last?.value === value && last.node.start < binding.node.start ? last : undefined;
    this.#last = binding;
    const original = previous ?? twin;
    const shared = original
      ? this.heldBy(original)
      : value
      ? this.#named(value)
      : itemOf
      ? this.#items(itemOf)
      : [];
    if (!shared.length) return;
    this.#held.set(binding, shared);
    if (itemOf) return;
    binding.aliasOf = shared[0];
    if (binding.kind !== "parameter") shared.forEach((object) => append(this.#holders, object, binding));
  }

  heldBy(binding: Binding): Binding[] {
    return this.#held.get(binding) ?? [binding];
  }

  /** Every binding, past or present, through which a change to `binding`'s object shows. */
  sharing(binding: Binding): Binding[] {
    const holders = (object: Binding) => [object, ...this.#holders.get(object)?.slice(-32) ?? []];
    return unique([binding, ...this.heldBy(binding).flatMap(holders)]);
  }

  /** The objects that `node` names, through lists, tuples and the names of those. */
  within(node: SyntaxNode, depth = 0): Binding[] {
    if (CONTAINERS.test(node.type)) return unique(node.children.flatMap((item) => this.within(item, depth)));
    const binding = this.resolved.get(node);
    if (!binding) return [];
    const object = binding.aliasOf ?? binding;
    const { value } = object;
    const isShortList = value && /^(?:list|tuple)$/.test(value.type) && value.children.length < 20 &&
      depth < 2;
    const members = isShortList ? this.within(value, depth + 1) : [];
    return members.length ? members : [object];
  }

  #named(node: SyntaxNode): Binding[] {
    const whole = sharesDataWith(this.resolved, node);
    if (whole) return this.#named(whole);
    const binding = this.resolved.get(node);
    return binding ? this.heldBy(binding) : [];
  }

  /** A loop over `[train, test]` changes those two, and a loop over `rows` changes `rows`. */
  #items(node: SyntaxNode): Binding[] {
    if (/^(list|tuple|expression_list)$/.test(node.type)) {
      return unique(node.children.flatMap((item) => this.#items(item)));
    }
    if (node.type !== "call") {
      const value = this.resolved.get(node)?.value;
      const members = value && /^(list|tuple|expression_list)$/.test(value.type) ? value.children : [];
      return unique([node, ...members].flatMap((item) => this.#named(item)));
    }
    if (/^(enumerate|zip|reversed)$/.test(calledName(node))) {
      return positionalArguments(node).flatMap((item) => this.#items(item));
    }
    const receiver = node.children[0].child("object");
    return receiver && /^(items|values)$/.test(calledName(node)) ? this.#named(receiver) : [];
  }
}

/** What `node` is a view or a part of, or gives back: `a` of `a[1:]` for an array, of `a["k"]` for a dict, of `a.fit(X)`. */
function sharesDataWith(resolved: Resolved, node: SyntaxNode): SyntaxNode | undefined {
  const whole = node.type === "call" ? node.children[0].child("object") : node.children[0];
  if (!whole || !/^(?:call|subscript|attribute)$/.test(node.type)) return;
  const origin = dottedName(resolved, whole);
  const isArray = /^numpy\..*[)\]]$/.test(origin);
  const { last } = node;
  const fact = factOf(`${origin}.${node.type === "call" ? calledName(node) : last.text}`);
  const shares = node.type === "call"
    ? !!fact.fits && fact.returns === "self" || isArray && fact.returns === "view"
    : node.type === "attribute"
    ? isArray && fact.returns === "view"
    : isArray
    ? node.childrenOf("subscript").every((index) => /^(?:slice|integer)$/.test(index.type)) &&
      node.children.some((index) => index.type === "slice")
    : last.type !== "slice" && holdsContainers(valueOf(resolved, whole));
  return shares ? whole : undefined;
}

function holdsContainers(node: SyntaxNode): boolean {
  const isContainer = (part: SyntaxNode | undefined) => /^(?:list|dictionary|set)$/.test(part?.type ?? "");
  return isContainer(node) &&
    node.children.slice(0, 20).some((item) => isContainer(item.child("value") ?? item));
}
