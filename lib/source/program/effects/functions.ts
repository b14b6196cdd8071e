import type { SyntaxNode } from "../syntax_node.ts";
import { isLazy } from "../walk/callables.ts";
import { defaultOf, parametersOf, type Scope } from "../walk/scope.ts";
import { allOf, type Arguments, type Context } from "./context.ts";
import { ANY_KEY, type Code, CONSTANT, type HeapObject, UNKNOWN, type Values } from "./heap.ts";

/** Past these, a function is no longer followed, and counts as if it could do anything. */
const [MAX_CALLS_IN_STATEMENT, MAX_DEPTH] = [1000, 40];

/** A call that is under way. A recursive call adds to its arguments. */
interface Frame {
  code: SyntaxNode;
  scope?: Scope;
  arguments: Set<HeapObject>[];
  returned: Set<HeapObject>;
  isRecursive?: boolean;
}

/** Makes and runs the project's own functions, lambdas and generators. */
export class Functions {
  readonly #frames: Frame[] = [];
  #calls = 0;

  constructor(readonly context: Context) {}

  /** The innermost call that is under way. */
  get frame(): Frame | undefined {
    return this.#frames.at(-1);
  }

  startStatement(): void {
    this.#calls = 0;
  }

  /** The object that a definition, a lambda or a generator expression makes. */
  make(node: SyntaxNode, scope: Scope | undefined): HeapObject {
    const { context, context: { heap, branches, variables } } = this;
    if (node.type === "generator_expression") {
      return this.#generator(node, context.valuesOf(node.children[1].child("right")), () => {
        branches.branch([() => context.walker(scope).comprehend(node)]);
        return context.valuesOf(node.child("body"));
      });
    }
    const made = heap.make(node, "function", UNKNOWN);
    made.code = { node, scope };
    // Its fields are its parameters' defaults.
    for (const name of parametersOf(node)) {
      heap.put(made, name.name, context.valuesOf(defaultOf(name)));
    }
    const closure = scope?.kind === "function" || scope?.kind === "module"
      ? variables.namespaceOf(scope)
      : undefined;
    if (closure) heap.link(made.keeps, [closure]);
    return made;
  }

  run(callee: HeapObject, code: Code, call: Arguments): Values {
    const given = code.self ? { ...call, positional: [[code.self], ...call.positional] } : call;
    const passed = this.#passed(callee, code.node, given);
    if (code.node.type === "lambda" || !isLazy(code.node)) return this.#runBody(code, passed, given);
    return [this.#generator(given.node, passed.flat(), () => this.#runBody(code, passed, given))];
  }

  /** An object that runs `body` now, in case it is used at once, and again whenever a later statement uses it. */
  #generator(node: SyntaxNode, sources: Values, body: () => Values): HeapObject {
    const { heap } = this.context;
    const generator = heap.container(node, [], "generator");
    let isRunning = false;
    generator.advances = true;
    generator.resume = () => {
      if (isRunning) return;
      isRunning = true;
      heap.put(generator, ANY_KEY, body());
      isRunning = false;
    };
    heap.link(generator.keeps, sources);
    generator.resume();
    return generator;
  }

  /** What each parameter may get. */
  #passed(callee: HeapObject, code: SyntaxNode, { positional, keywords, spread }: Arguments): Values[] {
    const star = code.child("parameters")?.children.find(({ text }) => text.startsWith("*"));
    return parametersOf(code).map((parameter, at) => {
      const { name, outer } = parameter;
      if (outer.type.includes("splat")) {
        const rest = outer.type.startsWith("list") ? positional.slice(at) : [...keywords.values()];
        return [this.context.heap.container(parameter, [...rest.flat(), ...spread])];
      }
      const isKeywordOnly = !!star && star.start < parameter.start;
      const own = keywords.get(name) ?? (isKeywordOnly ? undefined : positional[at]);
      return own ?? [...spread, ...callee.fields.get(name) ?? []];
    });
  }

  #runBody({ node: code, scope }: Code, passed: Values[], given: Arguments): Values {
    const { context, context: { heap, ledger, branches, variables } } = this;
    const running = this.#frames.find((frame) => frame.code === code);
    if (running) {
      running.isRecursive = true;
      passed.forEach((values, at) => values.forEach((value) => running.arguments[at].add(value)));
      return [...running.returned];
    }
    if (++this.#calls > MAX_CALLS_IN_STATEMENT || this.#frames.length > MAX_DEPTH) {
      ledger.mayMutateAll(allOf(given));
      return [...allOf(given), ...variables.runUnseenCode(given.node)];
    }
    // All the calls of one statement share it, so that a closure sees what any of them captured.
    const namespace = heap.make(code, "namespace", UNKNOWN);
    const frame: Frame = { code, arguments: passed.map((values) => new Set(values)), returned: new Set() };
    const pass = (own: Scope) => {
      variables.open(frame.scope = own, namespace);
      parametersOf(code).forEach(({ name }, at) =>
        variables.assign(name, [...frame.arguments[at]], namespace)
      );
    };
    const size = () => [frame.returned, ...frame.arguments].reduce((sum, { size }) => sum + size, 0);
    this.#frames.push(frame);
    let before;
    do {
      before = size();
      branches.branch([() => context.walker(scope).visitDeferred(code, pass)]);
      if (code.type === "lambda") {
        context.valuesOf(code.child("body")).forEach((value) => frame.returned.add(value));
      }
    } while (frame.isRecursive && before < size());
    this.#frames.pop();
    return frame.returned.size ? [...frame.returned] : [CONSTANT];
  }
}
