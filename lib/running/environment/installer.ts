import { join } from "node:path";
import { stringify as toToml } from "smol-toml";
import { unique } from "../../support/collections.ts";
import { UserError } from "../../support/errors.ts";
import { withScratch } from "../../support/file_system.ts";
import { listed, quoted } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import { type Indexes, isFlatIndex, isMainIndex, sideIndexes, urlOf, usable } from "./indexes.ts";
import { canonicalName } from "./packages.ts";
import { today } from "./releases.ts";
import { type Declared, isFromIndex, nameOf } from "./requirements.ts";
import { type Building, type Outcome, runTool } from "./tools.ts";
import { mendedMetadata, sourceTables } from "./uv_tables.ts";

export interface Limits extends Pick<Declared, "constraints" | "indexes" | "sources" | "asOf"> {
  /** No code of these runs to install them. */
  wheelsOnly?: string[];
}

/** A version that an install would take, and the address of its index. */
export interface Resolved {
  name: string;
  version: string;
  index?: string;
}

/** For an old date, a release with no wheel would take minutes to fail in a compiler. */
const COMPILED =
  `numpy scipy pandas matplotlib scikit-learn scikit-image pillow pyarrow statsmodels h5py netcdf4 lxml
  llvmlite numba grpcio tables spacy gensim`.split(/\s+/);
/** Source archives are built with setuptools 40.8 or later, and cells run in IPython 7 or later. */
const TOOLS = { names: ["setuptools", "ipython"], since: "2019-11-01" };

/** uv or pip, held to one set of limits. */
export class Installer {
  /** The packages whose index does not say when they came out, so that the date does not hold for them. */
  readonly undated = new Set<string>();
  readonly #places: Required<Indexes>;

  constructor(private readonly limits: Limits, private readonly building: Building) {
    this.#places = usable(limits);
  }

  /** Gives the problem, if there is one. */
  async install(python: string, lines: string[], options: string[] = []): Promise<string | undefined> {
    if (!lines.length) return undefined;
    const { asOf } = this.limits;
    const names = quoted(new Set(lines.flatMap((line) => nameOf(line) ?? [])));
    this.building.onProgress?.({ activity: `installing ${names}${asOf ? ` as of ${asOf}` : ""}` });
    // Only uv can install as of a date.
    const outcome = asOf || which("uv")
      ? await this.#withUv(["uv", "pip", "install", "--python", python, ...options], lines)
      : await this.#withPip([python, "-m", "pip", "install", ...options], lines);
    return outcome.problem;
  }

  /** Together if it can, else one by one, always beside `kept`. Gives the problem of each line that failed. */
  async installEach(python: string, lines: string[], kept: string[]): Promise<Map<string, string>> {
    const [failed, done] = [new Map<string, string>(), [...kept]];
    for (const line of await this.install(python, [...lines, ...kept]) ? lines : []) {
      const problem = await this.install(python, [line, ...done]);
      if (problem) failed.set(line, problem);
      else done.push(line);
    }
    return failed;
  }

  /** What uv would install on `python`, an interpreter or a version. Undefined if nothing fits. */
  async resolve(python: string, lines: string[]): Promise<Resolved[] | undefined> {
    const on = /^[\d.]+$/.test(python) ? "--python-version" : "--python";
    const command = ["uv", "pip", "compile", on, python, "--no-annotate", "--emit-index-annotation"];
    const { output, problem } = await this.#withUv(command, lines);
    if (problem) return undefined;
    return [...output.matchAll(/^([\w.-]+)==(\S+).*(?:\s+# from (\S+))?/gm)].map((
      [, name, version, index],
    ) => (
      { name, version, index }
    ));
  }

  /**
   * The lines for the packages that have a source of their own. Each of them is asked for every time, since uv
   * does not tie a mere dependency to an index.
   */
  #tied(lines: string[]): string[] {
    return Object.keys(this.#places.sources).flatMap((name) => {
      const asked = lines.filter((line) => nameOf(line) === name);
      const marker = this.limits.constraints.filter((line) => nameOf(line) === name);
      return (asked.length ? asked : marker.length ? marker : [name]).filter(isFromIndex);
    });
  }

  async #withUv(command: string[], lines: string[]): Promise<Outcome> {
    const { indexes, sources } = this.#places;
    const tied = this.#tied(lines);
    const own = sourceTables(sources);
    const flat = indexes.filter(isFlatIndex).map((place) => ({ url: urlOf(place), format: "flat" }));
    const project = {
      project: { name: "the-notebook", version: "0", dependencies: tied },
      tool: { uv: { ...own, index: [...own.index, ...flat], "dependency-metadata": mendedMetadata() } },
    };
    // These variables would win over the project's own main index.
    const main = indexes.filter(isMainIndex).map(urlOf)[0];
    const env = main ? { UV_DEFAULT_INDEX: main, UV_INDEX_URL: main } : undefined;
    const files = ["requirements.txt", "pyproject.toml"].flatMap((name) =>
      command[2] === "install" ? ["-r", name] : name
    );
    const outcome = await this.#run(
      [...command, ...files, ...this.#dates()],
      [...indexes.filter((place) => !isFlatIndex(place)), ...lines.filter((line) => !tied.includes(line))],
      { env, project: toToml(project) },
    );
    return outcome.problem && this.#learnUndated(outcome.errors)
      ? await this.#withUv(command, lines)
      : outcome;
  }

  #withPip(command: string[], lines: string[]): Promise<Outcome> {
    const sides = sideIndexes(this.#places);
    if (sides.length) {
      throw new UserError(
        `Some packages must come from ${listed(sides)}, and pip could take their public namesakes instead.`,
        "Install uv with `pip install uv`, which keeps each package to its index. Or pass --python with an environment that is ready.",
      );
    }
    return this.#run([...command, "-r", "requirements.txt"], [...this.#places.indexes, ...lines]);
  }

  #run(
    command: string[],
    lines: string[],
    { env, project = "" }: { env?: Record<string, string>; project?: string } = {},
  ) {
    const { constraints, asOf, wheelsOnly = [] } = this.limits;
    const binary = [...wheelsOnly, ...asOf ? COMPILED : []].flatMap((name) => ["--only-binary", name]);
    const files = { "requirements.txt": lines, "constraints.txt": constraints, "pyproject.toml": [project] };
    return withScratch((cwd) => {
      for (const [name, content] of Object.entries(files)) {
        Deno.writeTextFileSync(join(cwd, name), content.join("\n"));
      }
      return runTool([...command, "-c", "constraints.txt", ...binary], this.building, { cwd, env });
    });
  }

  #dates(): string[] {
    const { asOf } = this.limits;
    if (!asOf || asOf >= today()) return [];
    const tools = asOf < TOOLS.since ? TOOLS.names.filter((name) => !this.undated.has(name)) : [];
    const exceptions = [
      ...tools.map((name) => `${name}=${TOOLS.since}`),
      ...[...this.undated].map((name) => `${name}=false`),
    ];
    return [
      "--exclude-newer",
      `${asOf}T23:59:59Z`,
      ...exceptions.flatMap((one) => ["--exclude-newer-package", one]),
    ];
  }

  /** Whether uv named further packages without upload times. Throws if they are the main index's, as then all are. */
  #learnUndated(errors: string): boolean {
    const files = [...errors.matchAll(/([\w.-]+?)-\d\S* is missing an upload date/g)];
    const names = unique(files.map(([, name]) => canonicalName(name))).filter((name) =>
      !this.undated.has(name)
    );
    const { indexes, sources } = this.#places;
    if (names.some((name) => !sources[name]) && indexes.every(isMainIndex)) {
      throw new UserError(
        `The index does not say when ${
          listed(names)
        } came out, so the libraries of ${this.limits.asOf} cannot be told.`,
        "Use an index that gives upload times, as PyPI does. Or declare the versions, and pass --install in place of a date.",
      );
    }
    names.forEach((name) => this.undated.add(name));
    return names.length > 0;
  }
}
