// The plan of several notebooks' `run()`, which calls the `run()` of each and gathers their results.
import { isDisplayedName } from "../../running/record/output_names.ts";
import type { Activity } from "../../source/program/mod.ts";
import { ownNames, type Part } from "../../source/program/parts.ts";
import type { Context } from "../code/context.ts";
import { boundName } from "../code/imports.ts";
import { freeName } from "../code/names.ts";
import { INDENT, quote } from "../code/text.ts";
import type { Keyword, Plan, Planned, Value } from "./types.ts";
import { doesAnywhere } from "./work.ts";

export type PlannedPart = Planned & { part: Part };

/** `offered` names the notebooks' parameters that mean one thing in the whole project. */
export function planProject(
  parts: readonly PlannedPart[],
  offered: ReadonlySet<string>,
  context: Context,
): Plan {
  const { names, lean } = context;
  const isOffered = ({ context }: Planned, { name }: Keyword) =>
    offered.has(name) || !context.parameters.some((one) => one.name === name);
  const keywords = new Map(
    parts.flatMap((one) => one.plan.keywords.filter((keyword) => isOffered(one, keyword))).map((
      keyword,
    ) => [keyword.name, keyword]),
  );
  const { root } = parts[0].plan;
  const results: Value[] = [];
  const moreResults: string[] = [];
  const opening = parts.flatMap((planned, at) => {
    const { part, plan } = planned;
    const isTaken = (name: string) => name === "run" || keywords.has(name);
    const module = names.imported({
      module: names.packageName,
      member: part.name,
      alias: freeName(part.name, isTaken),
    });
    const holder = freeName(`${module}_results`, isTaken);
    const passed = plan.keywords.filter((keyword) => isOffered(planned, keyword)).map(({ name }) =>
      `${name}=${name}`
    );
    const fields = lean ? plan.results : [];
    for (const field of fields) {
      const name = fieldName(field.name, planned, parts, context);
      results.push({
        name,
        type: typeHere(field.type, planned, context),
        expression: `${holder}.${field.name}`,
      });
    }
    if (!lean) moreResults.push(`${names.helper("qualified")}(${quote(part.name)}, ${holder})`);
    const call = `${fields.length || !lean ? `${holder} = ` : ""}${module}.run(${passed.join(", ")})`;
    return isolated(call, planned, { isLast: at === parts.length - 1, hasRoot: !!root }, context);
  });
  const types = new Set([...keywords.values()].flatMap(({ type }) => type.match(/\w+/g) ?? []));
  const imports = parts.flatMap(({ plan, context }) => [...plan.imports, ...context.names.imports.values()])
    .filter((one) => types.has(boundName(one))).map((one) => ({ ...one, comments: "" }));
  return {
    prose: ["Each is a module that can also run alone."],
    keywords: [...keywords.values()],
    decorators: [],
    root,
    opening: [...root ? [`${root} = ${names.helper("project_folder")}(${root})`] : [], ...opening],
    imports,
    definitions: [],
    stages: [],
    results,
    moreResults,
  };
}

/** A result has the name under which it is locked. A figure gets its notebook's in front, if another has its name. */
function fieldName(
  own: string,
  { part }: PlannedPart,
  parts: readonly PlannedPart[],
  { lean }: Context,
): string {
  const locked = lean?.results.find(({ notebook, name, output }) =>
    notebook === part.file && (isDisplayedName(output) ? name : ownNames(part, [output])[0] ?? name) === own
  );
  const isShared = parts.some((other) =>
    other.part !== part && other.plan.results.some(({ name }) => name === own)
  );
  return locked?.name ?? (isShared ? `${part.name}_${own}` : own);
}

/** An annotation of a notebook's module, with its imports brought along. A class of that module is `object` here. */
function typeHere(type: string, { plan, context }: Planned, { names }: Context): string {
  if (plan.definitions.some(({ name }) => type.split(/\W+/).includes(name))) return "object";
  return type.replace(/(?<![.\w])\w+/g, (name) => {
    const one = context.names.imports.get(name);
    return one ? names.imported(one) : name;
  });
}

/** Each notebook had a kernel of its own, so what one sets for drawing and printing must not reach the next. */
function isolated(
  call: string,
  { part, graph, context: { facts } }: PlannedPart,
  { isLast, hasRoot }: { isLast: boolean; hasRoot: boolean },
  { names }: Context,
): string[] {
  const leaks = (activity: Activity, library: string) =>
    !isLast && doesAnywhere(graph, activity) &&
    library in { ...facts?.packages.direct, ...facts?.packages.indirect };
  const contexts = [
    ...part.folder === "." || hasRoot ? [] : [`${names.helper("inside")}(${quote(part.folder)})`],
    ...leaks("sets plot style", "matplotlib")
      ? [`${names.imported({ module: "matplotlib" })}.rc_context()`]
      : [],
    ...leaks("sets print options", "numpy")
      ? [`${names.imported({ module: "numpy", alias: "np" })}.printoptions()`]
      : [],
  ];
  return [
    ...contexts.length ? [`with ${contexts.join(", ")}:`, INDENT + call] : [call],
    ...leaks("sets print options", "pandas")
      ? [`${names.imported({ module: "pandas", alias: "pd" })}.reset_option("^display")`]
      : [],
  ];
}
