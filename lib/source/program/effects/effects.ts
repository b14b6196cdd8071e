import { append, groupBy } from "../../../support/collections.ts";
import { calledName } from "../expressions.ts";
import type { Binding, CellFacts, Graph, Site, Statement } from "../graph.ts";
import type { Fact } from "../library/fact.ts";
import { roleOfCommand, roleOfMagic } from "../library/shell.ts";
import { remembered } from "../remembered.ts";
import { shellCommands } from "../shell_commands.ts";
import type { SyntaxNode } from "../syntax_node.ts";
import type { Scope } from "../walk/scope.ts";
import { Walker } from "../walk/walk.ts";
import { reach, UNKNOWN, type Values } from "./heap.ts";
import { GlobalNames, type NamesTouched } from "./global_names.ts";
import { Interpreter } from "./interpreter.ts";
import type { Entry } from "./ledger.ts";
import { subjects } from "./subjects.ts";

/** What a top-level statement does, with the functions that it calls. */
export interface Effects extends Entry, NamesTouched {
  /** It is its cell's last expression, which Jupyter shows. */
  isShown: boolean;
}

/** What a notebook's statements may do, on any input. */
export interface NotebookEffects {
  /** In the order of a run. */
  byStatement: ReadonlyMap<Statement, Effects>;
  /** The objects that an expression may stand for, or that a name may have been bound to. */
  valuesOf(node: SyntaxNode): Values;
  /** The facts of the callees that a call may have. There are none for the project's own functions. */
  factsOf(call: SyntaxNode): Fact[];
  /** The same for all the calls and decorators that end in one name, such as `query`. */
  factsByCalledName: ReadonlyMap<string, Fact[]>;
  /** The statements that leave a global as it is when the run ends. */
  makersOf(name: string): Statement[];
}

export const effectsOf = remembered((graph: Graph): NotebookEffects => {
  const run = new Run(graph);
  const { interpreter } = run;
  const factsByCalledName = new Map<string, Fact[]>();
  for (const [node, facts] of interpreter.facts) {
    if (node.type !== "call" && node.type !== "decorator") continue;
    for (const fact of facts) append(factsByCalledName, calledName(node), fact);
  }
  return {
    byStatement: run.effects,
    valuesOf: (node) => interpreter.valuesOf(node),
    factsOf: (call) => [...interpreter.facts.get(call) ?? []],
    factsByCalledName,
    makersOf(name) {
      const { values, setBy } = interpreter.variables.peek(name);
      const parts = [...reach(values)].flatMap((
        object,
      ) => [object, ...object.cells, ...object.fit ? [object.fit] : []]);
      return [...setBy, ...parts.flatMap((part) => interpreter.ledger.writers.get(part) ?? [])];
    },
  };
});

/** Thousands of objects that hold one another take quadratic time. Past this, the code is no longer followed. */
const MOST_TOUCHES = 500_000;

/** Takes the interpreter through the cells, and adds what only the graph knows: magics, and names in strings. */
class Run {
  readonly interpreter: Interpreter;
  readonly effects = new Map<Statement, Effects>();
  readonly #names: GlobalNames;
  readonly #sites;
  #touches = 0;
  #hasStopped = false;

  constructor(readonly graph: Graph) {
    this.interpreter = new Interpreter(graph);
    this.#names = new GlobalNames(this.interpreter);
    this.#sites = {
      reads: byStatement(graph.reads),
      bindings: byStatement([...graph.bindings.values()].flat()),
      deletions: byStatement(graph.deletions),
      mutations: byStatement(graph.mutations),
      wildcards: byStatement(graph.wildcards),
      commands: byStatement(shellCommands(graph)),
    };
    for (const facts of graph.cells) {
      const scope = this.interpreter.enterCell(facts.syntax);
      for (const statement of facts.statements) this.#runStatement(statement, facts, scope);
      this.#tieTogether(facts);
    }
    this.#needNamedGlobals();
  }

  #runStatement(statement: Statement, facts: CellFacts, scope: Scope | undefined): void {
    const { interpreter, interpreter: { ledger, branches } } = this;
    const { node, cell } = statement;
    interpreter.startStatement(statement);
    this.#readAsTheGraphDoes(statement);
    const pieces = node.type === "cell_magic" ? facts.syntax.embedded.get(node.start) ?? [] : [node];
    const walk = () => new Walker(interpreter, scope).visitAll(pieces);
    if (this.#touches > MOST_TOUCHES) this.#keepUnfollowed();
    else if (cell.tags.includes("raises-exception")) branches.branch([walk]);
    else walk();
    this.#runMagics(statement);
    ledger.finish();
    this.#touches += ledger.entry.touches.reads.size + ledger.entry.touches.changes.size;
    const isShown = isShownBy(statement, facts);
    if (isShown) {
      ledger.useFits(interpreter.valuesOf(node.children[0]));
      // Only a kernel needs this. A locked value is compared as it is, and not as it is printed.
      ledger.note(subjects.setting("print options"), "reads");
      if (ledger.entry.activities.has("unknown")) ledger.note(subjects.setting("plot style"), "reads");
    }
    this.effects.set(
      statement,
      Object.assign(ledger.entry, this.#names.ofStatement(this.#sites.mutations(statement)), { isShown }),
    );
  }

  /** The statement stays in every slice, with all the statements before it. */
  #keepUnfollowed(): void {
    const { ledger } = this.interpreter;
    if (!this.#hasStopped) { for (const earlier of this.effects.keys()) ledger.need(earlier); }
    this.#hasStopped = true;
    ledger.act("unknown");
    ledger.maySetUp();
  }

  #readAsTheGraphDoes(statement: Statement): void {
    const { interpreter, interpreter: { ledger }, graph } = this;
    for (const { name, node, sources, sure, deletion, order } of this.#sites.reads(statement)) {
      const since = sources[0]?.order ?? -1;
      const unseen = graph.wildcards.filter((wildcard) => since < wildcard.order && wildcard.order < order);
      for (const site of [...sources, ...unseen, deletion]) ledger.need(site?.statement);
      if (!sure || sources.some((source) => source.statement !== statement)) {
        ledger.note(subjects.name(name), "reads");
      }
      const isInString = !node.parent;
      if (isInString) ledger.useFits(interpreter.variables.read(name));
    }
  }

  #runMagics(statement: Statement): void {
    const { interpreter, interpreter: { ledger, variables } } = this;
    const { node, escape } = statement;
    const role = roleOfMagic(
      escape?.name ?? (node.type === "cell_magic" ? /\w+/.exec(node.text)?.[0] : undefined),
    );
    if (role) ledger.act(role);
    for (const { command } of this.#sites.commands(statement)) {
      ledger.act("prints");
      ledger.act(roleOfCommand(command));
      ledger.readFiles("{}");
    }
    for (const { module, node } of this.#sites.wildcards(statement)) {
      if (module) interpreter.modules.starred.add(module);
      else variables.runUnseenCode(node);
    }
    const isUnseen = ({ name }: { name: string }) => !ledger.entry.touches.sets.has(subjects.name(name));
    for (const { name } of this.#sites.deletions(statement).filter(isUnseen)) variables.assign(name, []);
    for (const { name, node } of this.#sites.bindings(statement).filter(isUnseen)) {
      variables.assign(name, [interpreter.heap.make(node, "opaque", UNKNOWN)], undefined, {
        mayBeSkipped: true,
      });
    }
  }

  /** A cell under a magic, or one that may fail, is needed whole or not at all. */
  #tieTogether({ cell, syntax, statements }: CellFacts): void {
    const isWhole = cell.tags.includes("raises-exception") ||
      syntax.cellMagics.some(({ name }) => name !== "time");
    if (!isWhole || statements.length < 2) return;
    statements.forEach((one, at) => this.effects.get(one)?.needs.add(statements.at(at - 1)!));
  }

  /** Code that is kept must find the globals that it names, even in a function that nothing calls. */
  #needNamedGlobals(): void {
    const { graph } = this;
    const need = (statement: Statement, name: string, isBefore: (site: Site) => boolean) => {
      const all: Binding[] = graph.bindings.get(name) ?? [];
      const sources = all.length
        ? [all.findLast(isBefore) ?? all[0]]
        : graph.wildcards.filter(({ module }) => module);
      for (const source of sources) {
        if (source.statement !== statement) this.effects.get(statement)?.needs.add(source.statement);
      }
    };
    for (const { statement, reads, order } of graph.deferred) {
      const unreached = reads.filter((node) => !graph.resolved.has(node));
      for (const { name } of unreached) need(statement, name, (site) => site.order < order);
    }
    for (const statement of this.effects.keys()) {
      for (const name of namesInAnnotations(statement.node).filter((word) => graph.bindings.has(word))) {
        need(statement, name, (site) => site.cell.index <= statement.cell.index);
      }
    }
  }
}

/** The names in annotations, quoted ones too. Python may look them up much later, or never. */
function namesInAnnotations(statement: SyntaxNode): string[] {
  if (!statement.text.includes(":")) return [];
  const annotations = statement.descendants().filter(({ type, parent }) =>
    type === "type" && parent?.type !== "type"
  );
  return annotations.flatMap(({ text }) => text.match(/(?<![.\w])[^\W\d]\w*/g) ?? []);
}

function isShownBy(statement: Statement, { statements, syntax }: CellFacts): boolean {
  const { node } = statement;
  return statement === statements.at(-1) && node.isExpressionStatement &&
    !/^\s*;/.test(syntax.code.slice(node.end));
}

function byStatement<Found extends Site>(sites: Found[]): (statement: Statement) => Found[] {
  const groups = groupBy(sites, (site) => site.statement);
  return (statement) => groups.get(statement) ?? [];
}
