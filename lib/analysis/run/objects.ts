import { append, unique } from "../collections.ts";
import { calledName, positionalArguments, type Resolved } from "../expressions.ts";
import type { Binding } from "../graph.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Bound } from "./effects.ts";

/** Which names hold the same object. An object is known by its first binding. */
export class Objects {
  readonly #held = new Map<Binding, Binding[]>();
  readonly #holders = new Map<Binding, Binding[]>();

  constructor(readonly resolved: Resolved) {}

  /** Notes what a new binding shares with others. `previous` is the binding that `+=` changed in place. */
  add(binding: Binding, { value, itemOf }: Bound, previous?: Binding): void {
    const shared = previous
      ? this.heldBy(previous)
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

  #named(node: SyntaxNode): Binding[] {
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
