// Makes the paths of a lean package start at `root`, and gives each file a keyword of `run()`.
//
// `takers.ts` finds the calls that use a path, and `sites.ts` the expressions that build it, with `evaluate.ts` for what
// they build and `flow.ts` for where it goes. `keywords.ts` names the places, and `edits.ts` writes the new code. If
// anything may still rely on the working directory (`leftovers.ts`), `run()` also works in the notebook's folder.
import type { SyntaxNode } from "../../source/program/mod.ts";
import { portableRelative } from "../../support/paths.ts";
import { escapeGlob } from "../../support/text.ts";
import { boundName, type Import, targetOf } from "../code/imports.ts";
import { freeName } from "../code/names.ts";
import { quote } from "../code/text.ts";
import { type Decided, editsOf, variablesOf } from "./edits.ts";
import { type Placed, placeSites } from "./keywords.ts";
import { inputPatterns, spelledPaths, useOf } from "./listing.ts";
import { isCautious, type PathOptions } from "./options.ts";
import { type Read, readNotebooks, rebasedIn, sitesOf } from "./reading.ts";
import { filesOfRun, type KeptFiles, keptFiles } from "./run_files.ts";
import type { Site } from "./sites.ts";
import type { NotebookCode, NotebookPaths, PackagePaths } from "./types.ts";

export type { NotebookCode, NotebookPaths, PackagePaths };

/** What holds for all the notebooks. */
interface Shared extends KeptFiles {
  placed: ReadonlyMap<Site, Placed>;
  /** The variable that holds the root, and the keyword that gives it. */
  root: string;
  keyword: string;
}

/** For all the notebooks of a package at once, so that a file which one hands to another has one keyword. */
export function planPaths(
  notebooks: NotebookCode[],
  options: PathOptions,
): { paths: PackagePaths; notebooks: NotebookPaths[] } {
  const [seen, names] = [filesOfRun(options), namesIn(notebooks)];
  const isTaken = (name: string) => names.has(name) || options.isTaken(name);
  const read = readNotebooks(notebooks, options, seen);
  const isParameter = (name: string) =>
    notebooks.some(({ parameters }) => parameters.some((one) => one.name === name));
  // The notebook may have a variable of that name, which `run()` then assigns.
  const [keyword, root] = [freeName("root", isParameter), freeName("root", isTaken)];
  const placed = placeSites(read.flatMap(sitesOf), root, isTaken);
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
  const kept = keptFiles(seen, uses, notebooks, options);
  const inputs = kept.files?.filter(({ role }) => role === "read").map(({ path }) => path);
  const files = kept.files?.map((file) => ({
    ...file,
    parameter: useOf(file.path, uses)?.keyword ?? keyword,
  }));
  const spelled = spelledPaths(uses);
  return {
    paths: {
      files: files ?? spelled,
      spelled,
      inputs: [...inputPatterns(uses, inputs), ...kept.otherInputs.map(escapeGlob)],
      rebased: new Map(read.flatMap(rebasedIn)),
    },
    notebooks: read.map((one) => pathsOf(one, { ...kept, placed, root, keyword }, options)),
  };
}

/** Every name in the code, those of functions' own variables too. */
function namesIn(notebooks: NotebookCode[]): Set<string> {
  const nodes = notebooks.flatMap(({ graph }) => graph.cells).flatMap(({ syntax }) =>
    syntax.tree.descendants()
  );
  const isVariable = ({ type, field, parent }: SyntaxNode) =>
    type === "identifier" && field !== "attribute" &&
    !(field === "name" && parent?.type === "keyword_argument");
  return new Set(nodes.filter(isVariable).map(({ name }) => name));
}

function pathsOf(read: Read, shared: Shared, options: PathOptions): NotebookPaths {
  const [{ code, sites, leftovers }, { root, keyword }] = [read, shared];
  const [imports, names] = [new Map<string, Import>(), namesIn([code])];
  const imported = (one: Import) => {
    const isSame = (name: string) =>
      code.graph.bindings.get(name)?.every(({ origin }) => origin === targetOf(one)) ?? !names.has(name);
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
  const hasDoubt = !sites || !leftovers || sites.hasDoubt || leftovers.usesFolder();
  const entersFolder = hasDoubt || shared.mayUseFolder || code.needsFolder || isCautious(options);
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
