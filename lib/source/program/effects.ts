import { groupBy } from "../../support/collections.ts";
import { argumentTexts, calledName, dottedName, positionalArguments, rootBinding } from "./expressions.ts";
import { fileUse, isWrite, pathOf } from "./file_uses.ts";
import type { Call, CellFacts, Graph, Site, Statement } from "./graph.ts";
import { calleeOf, type CallKind, kindOf, kindOfName } from "./library_calls.ts";
import { GENERATORS, streamDrawnBy, streamsSeededBy } from "./random_streams.ts";
import { remembered } from "./remembered.ts";
import { OPENS } from "./sharing.ts";
import { shellCommands } from "./shell_commands.ts";
import type { SyntaxNode } from "./syntax_node.ts";

/** State that no name holds. A random stream and a file are such state too. */
export const STATE = {
  /** The working folder, `sys.path`, the environment and the like. All later code reads it. */
  settings: "<settings>",
  /** Folders, and the files that a shell command or a copy may have changed. All later code reads it. */
  disk: "<disk>",
  plotStyle: "<plot style>",
  printOptions: "<print options>",
  /** pyplot's open figures, which Jupyter closes after each cell. */
  figures: "<figures>",
};

/** What a statement does besides binding names. */
export interface Effects {
  /** What it does to state that no name holds. */
  states: Map<string, "reads" | "sets" | "changes">;
  /** The kinds of its calls. A magic or a shell command counts as a call. */
  kinds: Set<CallKind>;
  /** Expressions for the objects that code which nbproof does not know may change. */
  handedOver: SyntaxNode[];
  /** It is its cell's last expression, which Jupyter shows. */
  isShown: boolean;
  /** It finds variables by name while it runs, so it may read any. */
  seesAll: boolean;
}

const SETTING_STATES: Partial<Record<CallKind, string>> = {
  formats: STATE.printOptions,
  styles: STATE.plotStyle,
  draws: STATE.figures,
  "sets up": STATE.settings,
  "alters disk": STATE.disk,
};
const ONLY_LOOKS =
  /^(?:l[slx]|dir|cat|head|tail|wc|pwd|echo|which|tree|du|df|file|grep|sort|date|nvidia-smi|\S+ (?:--version|list|freeze|show|status))\b[^>]*$/;
const SETTING_MAGICS = /^(?:cd|pushd|popd|env|set_env|run|store|alias|dotenv)$/;
const HISTORY = /^(?:In|Out|_{1,3}|_i{1,3}|_i?\d+|_[io]h)$/;

function fileState(path: string): string {
  return `<file ${path}>`;
}

/** With `{}` for each part that only a run can tell. */
export function writtenPaths({ states }: Effects): string[] {
  return [...states].flatMap(([state, action]) =>
    action === "reads" ? [] : /^<file (.+)>$/s.exec(state)?.[1] ?? []
  );
}

/** Whether two paths may be the same. In both, `{}` stands for any text. */
export function mayBePath(one: string, other: string): boolean {
  const matches = (pattern: string, text: string) => {
    const fixed = pattern.split(/(?:\{\})+/).map((part) => part.replace(/[$()*+.?[\\\]^{|}]/g, "\\$&"));
    return new RegExp(`^${fixed.join(".*")}$`).test(text);
  };
  return one === other || one.includes("{}") && matches(one, other) ||
    other.includes("{}") && matches(other, one);
}

/** The effects of each statement, in the order of a run. */
export const effectsOf = remembered((graph: Graph): Map<Statement, Effects> => {
  const all = new Map<Statement, Effects>();
  const calls = groupBy(graph.calls, (call) => call.statement);
  const files = new Set<string>();
  // A function's arguments are known only for its last call.
  const repeated = new Set(
    [...groupBy(graph.calls, (call) => call.node)].flatMap(([node, all]) => all.length > 1 ? node : []),
  );
  for (const facts of graph.cells) {
    for (const statement of facts.statements) {
      const effects: Effects = {
        states: new Map([[STATE.settings, "reads"], [STATE.disk, "reads"]]),
        kinds: new Set(),
        handedOver: [],
        isShown: isShown(statement, facts),
        seesAll: false,
      };
      const magic = statement.escape?.name ?? /^%%(\w+)/.exec(statement.node.text)?.[1];
      if (SETTING_MAGICS.test(magic ?? "")) effects.kinds.add("sets up");
      if (magic === "writefile" || magic === "file") effects.kinds.add("alters disk");
      if (magic === "matplotlib" || magic === "config") effects.kinds.add("styles");
      for (const call of calls.get(statement) ?? []) {
        addCall(graph, call, effects);
        addFiles(graph, call, effects, files, repeated.has(call.node));
      }
      all.set(statement, effects);
    }
  }
  const note = ({ statement }: Site, kind: CallKind | undefined) =>
    kind && all.get(statement)?.kinds.add(kind);
  const seesAll = ({ statement }: Site) => Object.assign(all.get(statement) ?? {}, { seesAll: true });
  for (const site of graph.checks) if (!site.via || isExpression(site.statement.node)) note(site, "checks");
  for (const site of shellCommands(graph)) {
    note(site, "prints");
    if (!ONLY_LOOKS.test(site.command)) note(site, "alters disk");
    for (const file of files) touch(all.get(site.statement), file, "reads");
  }
  for (const site of graph.mutations.filter(({ binding }) => binding.kind === "import")) {
    const kind = kindOfName(dottedName(graph.resolved, site.node));
    note(site, kind === "styles" || kind === "formats" || kind === "draws" ? kind : "sets up");
  }
  // Like `from sklearn.experimental import enable_iterative_imputer`.
  for (const [name, [first]] of graph.bindings) if (/^enable_/.test(name)) note(first, "sets up");
  for (const site of graph.wildcards.filter(({ module }) => !module)) {
    note(site, "sets up");
    seesAll(site);
  }
  graph.reads.filter(({ name, sources }) => !sources.length && HISTORY.test(name)).forEach(seesAll);
  for (const { statements } of graph.cells) addStates(statements.flatMap((one) => all.get(one) ?? []));
  return all;
});

export function isExpression({ type, children }: SyntaxNode): boolean {
  return type === "expression_statement" && !children[0].type.endsWith("assignment");
}

function isShown(statement: Statement, { statements, syntax }: CellFacts): boolean {
  const { node } = statement;
  return statement === statements.at(-1) && isExpression(node) && !/^\s*;/.test(syntax.code.slice(node.end));
}

function touch(effects: Effects | undefined, state: string, action: "reads" | "sets" | "changes"): void {
  const before = effects?.states.get(state);
  if (before === "reads" && action !== "reads") effects?.states.set(state, "changes");
  else effects?.states.set(state, before ?? action);
}

function addCall(graph: Graph, call: Call, effects: Effects): void {
  const { node, certain } = call;
  const name = calleeOf(graph.resolved, call);
  const kind = kindOf(graph.resolved, call);
  effects.kinds.add(kind);
  for (const stream of streamsSeededBy(call)) {
    touch(effects, `<${stream.name}>`, certain ? "sets" : "changes");
  }
  const stream = streamDrawnBy(graph, call);
  if (stream) touch(effects, `<${stream.name}>`, "changes");
  // nbproof gives such generators their seeds one after another.
  if (GENERATORS.test(name) && !node.children[1].children.length) touch(effects, "<random seeds>", "changes");
  const [callee, given] = node.children;
  effects.seesAll ||= name === "eval" || /^(?:globals|locals|vars|dir)$/.test(name) && !given.children.length;
  if (kind !== "unknown" && kind !== "draws" || streamsSeededBy(call).length) return;
  const receiver = callee.child("object");
  const isMethod = receiver && !/^\w+(?:\.\w+)*$/.test(name);
  const isUnused = node.outer.type === "expression_statement";
  // A frame's `plot()` changes only the figure. An object of unknown kind is most often data, which gives new values.
  const plotsFrame = /^(?!matplotlib|pylab|seaborn).*\.(?:plot(?:\.\w+)?|hist|boxplot)$/.test(name);
  const mayChange = kind === "draws" ? !plotsFrame : isUnused || name[0] !== "?";
  if (isMethod && mayChange) effects.handedOver.push(receiver);
  const passed = call.via && call.at.parent?.child("arguments");
  const isParameter = receiver && rootBinding(graph.resolved, receiver)?.kind === "parameter";
  if (passed && isParameter && mayChange) effects.handedOver.push(passed);
  if (kind === "draws" || isMethod || !isUnused) return;
  // A function whose value nobody uses is called for what it does, to its arguments or else to the session.
  const hasData = given.descendants().some((part) => graph.resolved.get(part)?.kind.match(/^(?!import)/));
  if (hasData) effects.handedOver.push(given);
  else effects.kinds.add("sets up");
}

function addFiles(
  { resolved }: Graph,
  call: Call,
  effects: Effects,
  files: Set<string>,
  isRepeated: boolean,
): void {
  const use = OPENS.test(call.name)
    ? {
      path: pathOf(resolved, positionalArguments(call.node)[0]).replace(/^\w+:\/{3}/, ""),
      writes: true,
      appends: true,
    }
    : [fileUse(resolved, call) ?? []].flat().filter(({ access }) => access === "read" || isWrite(access))
      .map(({ path, access }) => ({ path, writes: isWrite(access), appends: access === "update" }))[0];
  if (use && isRepeated) use.path = "{}";
  if (use?.writes) {
    const replaces = call.certain && !use.appends && !use.path.includes("{}");
    files.add(fileState(use.path));
    return touch(effects, fileState(use.path), replaces ? "sets" : "changes");
  }
  if (use) touch(effects, fileState(use.path), "reads");
  if (!files.size) return;
  const lists = /^(?:r?glob|listdir|iterdir|walk|exists|is_?file|getsize|stat)$/.test(calledName(call.node));
  const named = use
    ? []
    : argumentTexts(resolved, call.node).map(fileState).filter((file) => files.has(file));
  const wanted = use && fileState(use.path);
  const read = lists ? files : wanted ? [...files].filter((file) => mayBePath(file, wanted)) : named;
  for (const file of read) touch(effects, file, "reads");
}

/** Turns the kinds of one cell's statements into what they do to shared state. */
function addStates(cell: Effects[]): void {
  const draws = cell.some(({ kinds }) => kinds.has("draws"));
  for (const effects of cell) {
    const { kinds, handedOver, isShown } = effects;
    if (draws && handedOver.length) kinds.add("draws");
    if (kinds.has("draws") || kinds.has("unknown") && isShown) touch(effects, STATE.plotStyle, "reads");
    if (kinds.has("prints") || isShown) touch(effects, STATE.printOptions, "reads");
    for (const kind of kinds) {
      const state = SETTING_STATES[kind];
      if (state) touch(effects, state, "changes");
    }
  }
}
