// Makes the paths of a lean package start at `root`, and gives each file a keyword of `run()`.
//
// `takers.ts` finds the calls that use a path, and `sites.ts` the expressions that build it, with `evaluate.ts` for what
// they build and `flow.ts` for where it goes. `keywords.ts` names the places, and `edits.ts` writes the new code. If
// anything may still rely on the working directory (`leftovers.ts`), `run()` also works in the notebook's folder.
import { posix, resolve } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { dottedName, positionalArguments } from "../../source/program/expressions.ts";
import { literalOf } from "../../source/program/literals.ts";
import { fileUses } from "../../source/program/mod.ts";
import { unique } from "../../support/collections.ts";
import { textIfThere } from "../../support/file_system.ts";
import { isInside, portableRelative } from "../../support/paths.ts";
import { escapeGlob } from "../../support/text.ts";
import { boundName, type Import, targetOf } from "../code/imports.ts";
import { freeName } from "../code/names.ts";
import { quote } from "../code/text.ts";
import type { PackageRequest } from "../request.ts";
import { type Decided, editsOf, variablesOf } from "./edits.ts";
import { type Placed, placeSites } from "./keywords.ts";
import { Leftovers } from "./leftovers.ts";
import { inputPatterns, type SeenFile, spelledPaths, useOf } from "./listing.ts";
import { type Site, Sites } from "./sites.ts";
import { isHole } from "./template.ts";
import type { NotebookCode, NotebookPaths, PackagePaths } from "./types.ts";

export type { NotebookCode, NotebookPaths, PackagePaths };

export interface PathOptions extends Pick<PackageRequest, "analysis" | "cwd" | "facts" | "lean"> {
  root: string;
  package: string;
  /** Whether the code of any of the notebooks uses this name. */
  isTaken(name: string): boolean;
}

/** One notebook, with what was found in it. Its code has no sites if it changes folder in a way that cannot be followed. */
interface Read {
  code: NotebookCode;
  sites?: Sites;
  leftovers?: Leftovers;
}

/** For all the notebooks of a package at once, so that a file which one hands to another has one keyword. */
export function planPaths(
  notebooks: NotebookCode[],
  options: PathOptions,
): { paths: PackagePaths; notebooks: NotebookPaths[] } {
  const seen = filesOfRun(options);
  const read = withStableParameters(notebooks, options, seen, new Set(options.lean?.parameters));
  const isParameter = (name: string) =>
    notebooks.some(({ parameters }) => parameters.some((one) => one.name === name));
  // The notebook may have a variable of that name, which `run()` then assigns.
  const [keyword, root] = [freeName("root", isParameter), freeName("root", options.isTaken)];
  const placed = placeSites(read.flatMap(sitesOf), root, options.isTaken);
  const uses = [
    ...[...placed].map(([site, { place }]) => ({
      ...site,
      keyword: place.keyword === root ? keyword : place.keyword,
    })),
    ...read.flatMap(({ sites }) => sites?.declined ?? []).map((site) => ({
      ...site,
      keyword: site.parameter ?? keyword,
    })),
  ];
  const kept = notebooks.flatMap(({ graph }) => graph.cells.map(({ cell }) => cell.source)).join("\n");
  const all = [kept, ...ownModules(options)].join("\n");
  const whole = options.analysis.notebook.cells.map(({ source }) => source).join("\n");
  const isNamedIn = (text: string, { path }: SeenFile) => text.includes(posix.basename(path));
  // A file that only dropped code names is none of the package's.
  const files = seen?.filter((file) =>
    useOf(file.path, uses) || isNamedIn(all, file) || !isNamedIn(whole, file)
  );
  const loose = files?.filter(({ path }) => !useOf(path, uses) && !/^([/~]|\w:)/.test(path)) ?? [];
  const inputs = files?.filter(({ role }) => role === "read").map(({ path }) => path);
  const mayUseFolder = loose.length > 0 || ownModules(options).some((text) => MODULE_USES_FOLDER.test(text));
  const outputFolders = /\b(mkdir|makedirs|rmtree)\b/.test(all) ? [] : unique(
    loose.filter(({ role }) => role === "write").map(({ path }) => posix.dirname(path))
      .filter((folder) => folder !== "." && all.includes(posix.basename(folder))),
  );
  const spelled = spelledPaths(uses);
  return {
    paths: {
      files: files?.map((file) => ({ ...file, parameter: useOf(file.path, uses)?.keyword ?? keyword })) ??
        spelled,
      spelled,
      inputs: [
        ...inputPatterns(uses, inputs),
        ...loose.filter((file) => file.role === "read" && isNamedIn(all, file)).map(({ path }) =>
          escapeGlob(path)
        ),
      ],
      rebased: new Map(read.flatMap(rebasedIn)),
    },
    notebooks: read.map((one) =>
      pathsOf(one, { placed, root, keyword, mayUseFolder, outputFolders }, options)
    ),
  };
}

const MODULE_USES_FOLDER = /\b(getcwd|cwd)\(|['"](\.{1,2}\/[^'"\s]*|[\w/-]+\.(?!py\b)[a-z][a-z\d]{1,6})['"]/;

function ownModules({ facts, cwd }: PathOptions): string[] {
  return facts?.inputs.filter((name) => name.endsWith(".py")).map((name) =>
    textIfThere(pathOf(name, cwd)) ?? ""
  ) ?? [];
}

/** From the root, or as the recording names one that lies elsewhere. */
function filesOfRun({ facts, cwd, root }: PathOptions): SeenFile[] | undefined {
  const fromRoot = (name: string) =>
    isInside(root, pathOf(name, cwd)) ? portableRelative(root, pathOf(name, cwd)) : name;
  return facts && [
    ...facts.inputs.filter((name) => !name.endsWith(".py")).map((name): SeenFile => ({
      path: fromRoot(name),
      role: "read",
    })),
    ...facts.outputs.map((name): SeenFile => ({ path: fromRoot(name), role: "write" })),
  ];
}

function sitesOf({ sites }: Read): Site[] {
  const all = [...sites?.found.values() ?? []];
  const holds = ({ node: outer }: Site, { node }: Site) =>
    outer !== node && outer.descendants().includes(node);
  return all.filter((site) => !all.some((other) => holds(other, site)));
}

function rebasedIn(read: Read): [string, string][] {
  return sitesOf(read).flatMap(({ parameter, start: [head] }) =>
    parameter && isHole(head) ? [[parameter, head.usual ?? ""] as [string, string]] : []
  );
}

/**
 * A parameter that names a path gets a default from the root, if nothing but the sites reads it. Otherwise it keeps its
 * meaning, as one that the lock has values for does.
 */
function withStableParameters(
  notebooks: NotebookCode[],
  options: PathOptions,
  seen: SeenFile[] | undefined,
  fixed: Set<string>,
): Read[] {
  const isCautious = (options.lean?.level ?? "tight") !== "tight";
  const read = notebooks.map((code): Read => {
    const folder = folderOfPaths(code);
    if (!folder) return { code };
    const base = portableRelative(options.root, folder);
    const own = { root: options.root, seen: seen?.map(({ path }) => path), isCautious };
    const sites = new Sites(code, base, { ...own, fixed: base === "." ? new Set() : fixed });
    return { code, sites, leftovers: new Leftovers(code, sites) };
  });
  const rebased = read.flatMap(rebasedIn);
  const unstable = rebased.filter(([name, usual]) =>
    rebased.some(([other, value]) => other === name && value !== usual) ||
    read.some(({ code, leftovers }) =>
      code.parameters.some((one) => one.name === name && one.default !== usual) &&
      (leftovers?.reads(name) ?? true)
    )
  ).map(([name]) => name).filter((name) => !fixed.has(name));
  return unstable.length
    ? withStableParameters(notebooks, options, seen, new Set([...fixed, ...unstable]))
    : read;
}

/** Where the code's relative paths start: its folder, or one that it changes to before it uses any. */
function folderOfPaths({ graph, cwd }: NotebookCode): string | undefined {
  const changes = graph.calls.filter(({ name }) =>
    /\.(chdir|change_folder|push_folder|pop_folder)$/.test(name)
  );
  const firstUse = Math.min(
    ...fileUses(graph).map(({ call }) => call.order),
    ...graph.calls.filter(({ name }) => /cwd$|\.(abspath|realpath|resolve|absolute)$/.test(name)).map((
      { order },
    ) => order),
  );
  let folder = cwd;
  for (const { node, certain, order, loop } of changes) {
    const [given] = positionalArguments(node);
    const target = given && literalOf(given)?.json;
    const isPlain = dottedName(graph.resolved, node.children[0]) === "os.chdir" && certain && !loop;
    if (!isPlain || typeof target !== "string" || order > firstUse) return undefined;
    folder = resolve(folder, target);
  }
  return folder;
}

interface Shared {
  placed: ReadonlyMap<Site, Placed>;
  /** The variable that holds the root, and the keyword that gives it. */
  root: string;
  keyword: string;
  mayUseFolder: boolean;
  /** Those that a run's files go to, and that no site makes. */
  outputFolders: string[];
}

function pathsOf(read: Read, shared: Shared, options: PathOptions): NotebookPaths {
  const [{ code, sites, leftovers }, { root, keyword }] = [read, shared];
  const imports = new Map<string, Import>();
  const imported = (one: Import) => {
    const isSame = (name: string) =>
      code.graph.bindings.get(name)?.every(({ origin }) => origin === targetOf(one)) ?? true;
    const name = freeName(boundName(one), (name) => !isSame(name));
    imports.set(name, name === boundName(one) ? one : { ...one, alias: name });
    return name;
  };
  const helper = (member: string, module = member) =>
    imported({ module: `${options.package}.support.${module}`, member });
  const own = sitesOf(read);
  const decided: Decided = {
    placed: [...shared.placed].filter(([site]) => own.includes(site)),
    root,
    imported,
    helper,
  };
  const [edits, { variables, keywords }] = [editsOf(decided), variablesOf(decided)];
  const entersFolder = !sites || !leftovers || sites.hasDoubt || leftovers.usesFolder() ||
    shared.mayUseFolder ||
    code.needsFolder || (options.lean?.level ?? "tight") !== "tight";
  const path = imported({ module: "pathlib", member: "Path" });
  const rebased = new Map(rebasedIn(read));
  const parameters = code.parameters.filter(({ name }) => sites?.pathParameters.has(name)).map((
    { name, default: usual },
  ) => ({
    name,
    type: `${path} | str`,
    default: quote(leftovers?.reads(name) ? String(usual) : rebased.get(name) ?? String(usual)),
  }));
  // Before Python 3.10, `Path | str` may only be written in quotes.
  const hasUnions = Number(options.facts?.pythonVersion.split(".")[1]) >= 10;
  const folder = [portableRelative(options.root, code.cwd), ...keyword === "root" ? [] : [keyword]];
  return {
    edits,
    dropped: leftovers?.dropped ?? [],
    variables,
    keywords: [{ name: keyword, type: `${path} | str | None`, default: "None" }, ...parameters, ...keywords]
      .map((keyword) => hasUnions ? keyword : { ...keyword, type: quote(keyword.type) }),
    opening: !variables.length && !shared.outputFolders.length ? [] : [
      `${root} = ${helper("project_folder", "project")}(${keyword})`,
      ...shared.outputFolders.map((one) => `(${root} / ${quote(one)}).mkdir(parents=True, exist_ok=True)`),
    ],
    decorators: entersFolder ? [`${helper("works_in")}(${folder.map(quote).join(", ")})`] : [],
    imports: [...imports.values()],
  };
}
