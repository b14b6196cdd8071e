/**
 * A node of tree-sitter-python's grammar, copied out of WASM, so that there is nothing to free. Comments and
 * punctuation are left out; operators (they have a `field`), `async`, and the `*` of `except*` are kept.
 */
export class SyntaxNode {
  readonly children: SyntaxNode[] = [];

  constructor(
    readonly type: string,
    /** Its role in its parent: `left`, `body`. */
    readonly field: string | undefined,
    /** Offsets into `code`, in UTF-16 units. */
    readonly start: number,
    readonly end: number,
    readonly parent: SyntaxNode | undefined,
    /** The whole cell. */
    readonly code: string,
  ) {}

  get text(): string {
    return this.code.slice(this.start, this.end);
  }

  /** An identifier as Python knows it, with look-alike characters folded. */
  get name(): string {
    const { text } = this;
    return /^\w*$/.test(text) ? text : text.normalize("NFKC");
  }

  /** In the cell, from 1. */
  get line(): number {
    return lineAt(this.code, this.start);
  }

  /** The statement that it is, or is part of. */
  get statement(): SyntaxNode {
    return !this.parent || /^(block|module)$/.test(this.parent.type) ? this : this.parent.statement;
  }

  /** It is a statement that is only an expression. The grammar counts assignments among those. */
  get isExpressionStatement(): boolean {
    return this.type === "expression_statement" && !this.children[0].type.endsWith("assignment");
  }

  child(field: string): SyntaxNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  /** A child that the grammar guarantees. */
  part(field: string): SyntaxNode {
    return this.child(field) ?? this.#lacks(field);
  }

  /** The parent of any node but the root. */
  get outer(): SyntaxNode {
    return this.parent ?? this.#lacks("parent");
  }

  get last(): SyntaxNode {
    return this.children.at(-1) ?? this.#lacks("children");
  }

  #lacks(what: string): never {
    throw new Error(`A ${this.type} on line ${this.line} has no ${what}. This is a bug in nbproof.`);
  }

  childrenOf(field: string): SyntaxNode[] {
    return this.children.filter((child) => child.field === field);
  }

  /** This node and all below it, in the order of the text. `enters` may keep the search out of a node. */
  descendants(enters: (node: SyntaxNode) => boolean = () => true): SyntaxNode[] {
    const found: SyntaxNode[] = [];
    const pending: SyntaxNode[] = [this];
    for (let node = pending.pop(); node; node = pending.pop()) {
      found.push(node);
      if (node !== this && !enters(node)) continue;
      for (let at = node.children.length - 1; at >= 0; at--) pending.push(node.children[at]);
    }
    return found;
  }
}

/** An identifier for a name that a string or a magic's argument gives. */
export function syntheticName(name: string): SyntaxNode {
  return new SyntaxNode("identifier", undefined, 0, name.length, undefined, name);
}

export function lineAt(code: string, offset: number): number {
  let line = 1;
  for (let at = code.indexOf("\n"); at !== -1 && at < offset; at = code.indexOf("\n", at + 1)) line++;
  return line;
}
