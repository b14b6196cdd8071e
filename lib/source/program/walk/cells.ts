import type { CellSyntax, Escape } from "../graph.ts";
import { shellWords } from "../string_literals.ts";
import { mayBindNames, SCOPED_MAGICS, SCRIPT_MAGICS, SHELL_ALIASES } from "../syntax/magics.ts";
import { SyntaxNode, syntheticName } from "../syntax_node.ts";
import type { Listener } from "./listener.ts";
import type { LocalFiles } from "./local_files.ts";
import { functionScope, type Scope } from "./scope.ts";
import type { Trace } from "./trace.ts";
import { Walker } from "./walk.ts";

/** Walks cells, with IPython's magics and shell lines. */
export class Cells {
  /** By the placeholder that stands for it. */
  readonly #escapes = new Map<SyntaxNode, Escape & { pieces: SyntaxNode[] }>();

  constructor(readonly trace: Trace, readonly listener: Listener, readonly files: LocalFiles) {}

  /** `starts` hears of each cell magic and each top-level statement before it is walked. */
  walk(syntax: CellSyntax, outer?: Scope, starts?: (statement: SyntaxNode) => void): void {
    const { trace, listener } = this;
    const { code, tree, escapes, cellMagics, embedded } = syntax;
    const byStart = new Map(escapes.map((escape) => [escape.start, escape]));
    for (const node of escapes.length ? tree.descendants() : []) {
      const escape = node.type === "integer" && byStart.get(node.start);
      if (escape) this.#escapes.set(node, { ...escape, pieces: embedded.get(node.start) ?? [] });
    }
    let scope = outer;
    const afterwards: (() => void)[] = [];
    for (const { name, argument, start, bodyStart, body } of cellMagics) {
      const node = new SyntaxNode("cell_magic", undefined, start, bodyStart, undefined, code);
      starts?.(node);
      const pieces = embedded.get(start) ?? [];
      if (body === "scoped") {
        scope = [...pieces, tree].reduce((parent, part) => functionScope(part, parent), scope);
      }
      for (const piece of pieces) {
        if (body === "scoped") new Walker(listener, scope).visit(piece);
        else new Walker(listener, scope).maybeVisit(piece, true);
      }
      const text = code.slice(bodyStart);
      if (SCRIPT_MAGICS.has(name)) trace.graph.commands.push(trace.site(node, { command: text }));
      if (name === "writefile" || name === "file") this.files.written(shellWords(argument), text);
      if (mayBindNames(name)) trace.wildcard(node);
      const results = name === "capture" ? /(?<!\S)\w+/g : /(?<=(?:--out|--err|--proc|-v)[ =])\w+/g;
      afterwards.push(() => this.#bindAll(node, argument.match(results) ?? []));
    }
    // `%%capture` keeps an error to itself, and the run goes on.
    if (cellMagics.some(({ name }) => name === "capture")) trace.flow.certain = false;
    for (const statement of tree.children) {
      starts?.(statement);
      new Walker(listener, scope).visit(statement);
    }
    afterwards.forEach((bind) => bind());
  }

  /** Walks the escape that an integer stands for, if it stands for one. */
  walkEscape(node: SyntaxNode, scope: Scope | undefined): void {
    const escape = this.#escapes.get(node);
    if (!escape) return;
    const { trace, listener, files } = this;
    const { kind, name, argument, codeStart, pieces } = escape;
    for (const piece of pieces) {
      // IPython leaves a `$name` that it cannot fill in to the shell.
      if (codeStart === undefined) new Walker(listener, scope).maybeVisit(piece, true);
      else new Walker(listener, SCOPED_MAGICS.has(name) ? functionScope(piece, scope) : scope).visit(piece);
    }
    const given = shellWords(argument);
    const plain = given.filter((word) => !word.startsWith("-"));
    if (kind === "shell" || name === "sx" || name === "system" || SHELL_ALIASES.has(name)) {
      const command = SHELL_ALIASES.has(name) ? `${name} ${argument}` : argument;
      trace.graph.commands.push(trace.site(node, { command }));
    } else if (name === "run") {
      if (given.includes("-m") || !files.runScript(plain[0] ?? "", node)) trace.wildcard(node);
    } else if (name === "cd") files.changeFolder(plain[0] ?? "");
    else if (name === "xdel") plain.forEach((word) => listener.unbind(node, undefined, word));
    else if (name === "reset" && given.some((word) => /^-s?fs?$/.test(word)) && !plain.length) {
      for (const [word, slot] of trace.namespace.slots) {
        if (slot.bindings.length) listener.unbind(node, undefined, word);
      }
    } else if (name === "store" && !given.includes("-r")) return;
    else if (name === "store" && plain.length) this.#bindAll(node, plain);
    else if (name === "timeit") {
      this.#bindAll(node, argument.match(/(?<=^(?:-\S+ +(?:\d+ +)?)*-v +)\w+/) ?? []);
    } else if (mayBindNames(name) || (codeStart !== undefined && !pieces.length)) {
      trace.wildcard(node, name === "pylab" ? name : undefined);
    }
  }

  #bindAll(node: SyntaxNode, names: string[]): void {
    const bind = (name: string) => this.listener.bind(syntheticName(name), undefined, { kind: "other" });
    if (names.length) this.trace.enter(node, () => names.forEach(bind), { certain: true });
  }
}
