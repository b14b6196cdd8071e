// Finds the expressions of one notebook that can be made to start at the root.
import { posix } from "node:path";
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { factOf, type SyntaxNode, valueFactOf } from "../../source/program/mod.ts";
import { portableRelative } from "../../support/paths.ts";
import { Evaluator, type PathValue } from "./evaluate.ts";
import { callTaking, Flow } from "./flow.ts";
import { type Access, type Taker, takersIn } from "./takers.ts";
import {
  fromFolder,
  gives,
  holds,
  type Hole,
  isHole,
  joinSegments,
  type Part,
  segmentsOf,
  spelled,
} from "./template.ts";
import type { NotebookCode } from "./types.ts";
import { Variables } from "./variables.ts";

/** An expression that builds a path, and that can be replaced. */
export interface Site {
  node: SyntaxNode;
  access: Access;
  /** From the root: the part that `run()` can work out. It is the whole path, or else a folder. */
  start: Part[];
  /** The segments below that folder, which only the code can work out. */
  rest: Part[][];
  /** What takes its place: a `Path`, text, a pattern for `glob`, or the way there from the working directory. */
  form: "path" | "text" | "pattern" | "as spelled";
  /** It was a `pathlib` object. */
  isPath: boolean;
  /** The call only asks whether the path is there. */
  isProbe: boolean;
  /** The parameter of the notebook that it starts with, if that names the file or a folder. */
  parameter?: string;
}

export interface SiteOptions {
  root: string;
  /** The files of the notebook's run, from the root. Absent when there was none. */
  seen?: string[];
  /** The parameters that must keep their meaning. */
  fixed: ReadonlySet<string>;
  /** Replace only what a call of the table is given directly. */
  isCautious: boolean;
}

const NO_FILE = /^[a-z][\w+.-]+:\/\/|^:memory:|^\/dev\/|^file:|\n/i;
export const ABSOLUTE = /^(\/|~\/|\w:[\\/])/;

export class Sites {
  readonly found = new Map<SyntaxNode, Site>();
  /** The paths that have to stay as they are. */
  readonly declined: Site[] = [];
  /** Some call may get a path that starts at the working directory. */
  hasDoubt = false;
  readonly evaluator: Evaluator;
  readonly variables: Variables;
  /** The parameters that name a file or a folder, though a site may not use them. */
  readonly pathParameters = new Set<string>();
  readonly #flow: Flow;
  readonly #followed = new Set<SyntaxNode>();

  /** `base` is the working directory, from the root. */
  constructor(
    private readonly code: NotebookCode,
    readonly base: string,
    private readonly options: SiteOptions,
  ) {
    this.variables = new Variables(code.graph, code.results);
    this.evaluator = new Evaluator(code, this.variables);
    const takers = takersIn(code.graph, this.evaluator);
    const known = [...takers].filter(([node, taker]) => !taker.isGuess || this.#namesSeenFile(node));
    this.#flow = new Flow(code.graph, this.variables, new Map(known));
    const trees = new Set(code.graph.cells.map(({ syntax }) => syntax.tree));
    for (const [node, taker] of known) {
      // The code of a script that the notebook runs is not part of the package.
      if (trees.has(treeOf(node))) this.#follow(node, taker, true);
      else this.hasDoubt = true;
    }
    for (const node of [...trees].flatMap((tree) => tree.descendants())) this.#addIfRepeated(node);
  }

  /** An argument that spells a site's path again, for a call that the table lacks, must move with the same keyword. */
  #addIfRepeated(node: SyntaxNode): void {
    const call = /^(string|identifier|binary_operator)$/.test(node.type) && node.field !== "name" &&
      callTaking(node);
    if (!call || this.#nameOf(call.children[0]) === "print" || this.#isFollowed(node)) return;
    const value = this.evaluator.valueOf(node);
    const isPlainPath = value.parts.every((part) => !isHole(part)) && /\/.*\.\w+$/.test(spelled(value.parts));
    const path = isPlainPath && spelled(this.#fromRoot(value.parts));
    if (path && [...this.found.values()].some((site) => spelled(wholePath(site)) === path)) {
      this.#add(node, value, { call, access: "alter", need: "text", isCertain: true }, true);
    }
  }

  #isFollowed(node: SyntaxNode | undefined): boolean {
    return !!node && (this.#followed.has(node) || this.#isFollowed(node.parent));
  }

  #namesSeenFile(node: SyntaxNode): boolean {
    const { parts } = this.evaluator.valueOf(node);
    const path = !this.options.isCautious && parts.every(isFixed) && spelled(this.#fromRoot(parts));
    const isIn = (file: string) => file === path || /\//.test(spelled(parts)) && file.startsWith(`${path}/`);
    return !!path && !path.includes("*") && !!this.options.seen?.some(isIn);
  }

  /** Makes a site of `node`, or of each expression that its value starts with. */
  #follow(node: SyntaxNode, taker: Taker, isDirect: boolean): void {
    if (this.#followed.has(node)) return;
    this.#followed.add(node);
    const value = this.evaluator.valueOf(node);
    const [head, next] = value.parts;
    if (head === undefined || NO_FILE.test(spelled([head]).replace(":/", "://"))) {
      // A database's URL may hold a relative path.
      this.hasDoubt ||= /:\/\/\/[^/]/.test(String(head));
    } else if (!isHole(head) || parameterAtStart(value.parts) || this.#startsName(head, next)) {
      this.#add(node, value, taker, isDirect);
    } else this.#followSources(head.node, taker);
  }

  /** Whether a hole is the start of a file's name, as in `f"{name}.csv"`, and so no path of its own. */
  #startsName(head: Hole, next: Part | undefined): boolean {
    return typeof next === "string" && !next.startsWith("/") && !head.usual?.includes("/") &&
      !this.#mayHoldFolder(head.node);
  }

  #mayHoldFolder(node: SyntaxNode, depth = 0): boolean {
    const sources = node.type === "identifier" && depth < 4 ? this.variables.sourcesOf(node) ?? [] : [];
    return /\/|\b(Path|join|glob|iterdir|getcwd|environ|getenv)\b/.test(node.text) ||
      sources.some((source) => this.#mayHoldFolder(source.node, depth + 1));
  }

  #followSources(node: SyntaxNode, taker: Taker): void {
    const name = node.type === "call" ? this.#nameOf(node.children[0]) : this.#nameOf(node);
    const opensFile = node.type === "call" && (factOf(name).file || /\.open$/.test(name));
    if (valueFactOf(name).isNoPath || opensFile || node.type === "none") return;
    if (node.type === "subscript") return this.#followItems(node.part("value"), taker);
    if (/\.with_\w+$/.test(name)) return this.#follow(node.children[0].children[0], taker, false);
    const sources = node.type === "identifier" && !this.#isParameter(node)
      ? this.variables.sourcesOf(node)
      : undefined;
    if (!sources) this.hasDoubt = true;
    for (const source of sources ?? []) {
      if (source.isItems) this.#followItems(source.node, taker);
      else this.#follow(source.node, taker, false);
    }
  }

  #followItems(node: SyntaxNode, taker: Taker): void {
    if (this.#followed.has(node)) return;
    this.#followed.add(node);
    const name = node.type === "call" ? this.#nameOf(node.children[0]) : "";
    // The listing has a site of its own.
    if (
      factOf(name).lists === "paths" &&
      (name.startsWith("glob.") || this.evaluator.valueOf(node.children[0].children[0]).isPath)
    ) return;
    if (/^(list|tuple)$/.test(node.type)) {
      return node.children.forEach((item) => this.#follow(item, taker, false));
    }
    if (node.type === "list_comprehension") return this.#follow(node.part("body"), taker, false);
    const [given] = factOf(name).passesItems ? positionalArguments(node) : [];
    if (given) return this.#followItems(given, taker);
    const sources = node.type === "identifier" && !this.#isParameter(node) && this.variables.sourcesOf(node);
    const isChanged = this.code.graph.mutations.some(({ name }) => name === node.text);
    if (!sources || isChanged || sources.some(({ isItems }) => isItems)) this.hasDoubt = true;
    else sources.forEach((source) => this.#followItems(source.node, taker));
  }

  #isParameter(name: SyntaxNode): boolean {
    return this.variables.isGlobal(name) && this.code.parameters.some((one) => one.name === name.name);
  }

  #nameOf(node: SyntaxNode): string {
    return dottedName(this.code.graph.resolved, node);
  }

  #add(node: SyntaxNode, value: PathValue, taker: Taker, isDirect: boolean): void {
    const site = this.#siteOf(node, value, taker);
    if (site.parameter) this.pathParameters.add(site.parameter);
    const path = wholePath(site);
    const isSeen = this.options.seen?.some((file) => gives(path, file) || holds(path, file));
    const text = spelled(value.parts);
    const isShaped = taker.access !== "read" || /[./]/.test(text) && !/^\s*[[{<]/.test(text);
    const isFile = (isSeen || taker.isCertain && isShaped) && !text.includes("\\");
    if (isFile && this.#keepsMeaning(site, value, isDirect)) this.found.set(node, site);
    else if (isFile) this.declined.push(site);
    const staysRelative = this.found.has(node) ? site.form === "as spelled" : !ABSOLUTE.test(text);
    this.hasDoubt ||= staysRelative || !this.found.has(node) && !!site.parameter;
  }

  #siteOf(node: SyntaxNode, { parts, isPath, isResolved }: PathValue, { access, call }: Taker): Site {
    const segments = segmentsOf(this.#fromRoot(parts));
    const varies = segments.findIndex((segment) =>
      segment.some((part) => isHole(part) ? !part.isKnown : /[*?]/.test(part))
    );
    const [start, rest] = varies === -1
      ? [segments, []]
      : [segments.slice(0, varies), segments.slice(varies)];
    const need = this.#flow.needOf(node);
    const isAbsolute = isResolved || ABSOLUTE.test(spelled(parts));
    const isPattern = rest.length > 0 && /^glob\./.test(this.#nameOf(call.children[0]));
    const asText = isPattern ? "pattern" : need === "any path" || isPath ? "path" : "text";
    return {
      node,
      access,
      start: start.length ? joinSegments(start) : ["."],
      rest: rest.filter(({ length }) => length),
      form: need === "as it is" && !isAbsolute ? "as spelled" : asText,
      isPath,
      isProbe: /(exists|is_?(file|dir)|stat|getsize)$/.test(call.children[0].text),
      parameter: parameterAtStart(parts),
    };
  }

  /** Whether the code does the same with the site's replacement, when `run()` is given nothing. */
  #keepsMeaning({ form, parameter }: Site, { parts }: PathValue, isDirect: boolean): boolean {
    if (parameter && this.options.fixed.has(parameter)) return false;
    if (form === "as spelled") {
      const written = parts.map((part) => isHole(part) ? "*" : part).join("");
      const shortest = posix.relative(`/${this.base}`, `/${spelled(this.#fromRoot(parts))}`);
      return !parameter && !this.options.isCautious && written === shortest;
    }
    // A `Path` would lose the slash that later code counts on.
    return isDirect || !this.options.isCautious && !String(parts.at(-1)).endsWith("/");
  }

  #fromRoot(parts: Part[]): Part[] {
    const [head, ...rest] = parts;
    if (isHole(head) && parameterAtStart(parts)) {
      const usual = spelled(this.#fromRoot([head.usual ?? ""]));
      const below = rest.length ? fromFolder(".", rest) : [];
      return [{ ...head, usual }, ...below.length && below[0] !== "." ? ["/", ...below] : []];
    }
    if (typeof head !== "string" || !ABSOLUTE.test(head)) return fromFolder(this.base, parts);
    const inProject = head.startsWith("~")
      ? ".."
      : portableRelative(this.options.root, posix.dirname(`${head}x`));
    const isInside = !/^(\.\.(\/|$)|\w:)/.test(inProject);
    return isInside ? fromFolder(inProject, [head.slice(head.lastIndexOf("/") + 1), ...rest]) : parts;
  }
}

export function wholePath({ start, rest }: Site): Part[] {
  return joinSegments([start, ...rest]);
}

function isFixed(part: Part): boolean {
  return !isHole(part) || part.isKnown;
}

/** The parameter that is the whole path, or the folder that it starts with. */
function parameterAtStart([head, next]: Part[]): string | undefined {
  if (!isHole(head) || head.usual === undefined) return undefined;
  const isWhole = next === undefined || head.usual.endsWith("/") ||
    typeof next === "string" && next.startsWith("/");
  return isWhole ? head.node.name : undefined;
}

function treeOf(node: SyntaxNode): SyntaxNode {
  return node.parent ? treeOf(node.parent) : node;
}
