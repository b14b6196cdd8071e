import { type PackageSpec, shownDefault } from "../project/spec.ts";

export function rootKeyword({ code }: PackageSpec): string {
  return code.plans[0].plan.root ?? "root";
}

/** The option of the command line that gives the root. */
export function rootOption(project: PackageSpec): string {
  return `--${rootKeyword(project)}`;
}

/** The defaults of the keywords of `run()` that an engine can hold: all that JSON can spell, but for secrets. */
export function engineDefaults(project: PackageSpec): Record<string, unknown> {
  const { code: { plans, paths }, parameters } = project;
  const ofPaths = plans.flatMap(({ plan }) => plan.keywords)
    .filter(({ name, default: value }) =>
      paths?.spelled.some(({ parameter }) => parameter === name) && /^"[^\\]*"$/.test(value)
    )
    .map(({ name, default: value }) => [name, JSON.parse(value)]);
  const own = parameters.filter(({ type }) => type !== "dict")
    .map((parameter) => [parameter.name, JSON.parse(shownDefault(parameter, project))])
    .filter(([, value]) => value !== "...");
  return Object.fromEntries([...ofPaths, ...own]);
}
