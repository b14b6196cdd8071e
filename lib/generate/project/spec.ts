import type { Indexes } from "../../running/environment/indexes.ts";
import type { Parameter } from "../../source/program/parameters.ts";
import type { DraftCode } from "../draft_code.ts";
import type { PackageRequest } from "../request.ts";

/** What the files around the notebook's code are made from. */
export interface PackageSpec extends PackageRequest {
  package: string;
  env: "uv" | "pip";
  /** Where its dependencies come from, if that is not only the public index. */
  indexes?: Indexes;
  code: DraftCode;
  parameters: Parameter[];
  /** The root of the git repository that the package is in, or else the folder that would have to become it. */
  repository: string;
  additions: Addition[];
}

/** What a feature, such as the sweep, adds to a package beyond the notebook's code. */
export interface Addition {
  /**
   * By path from the package's folder. A module `src/<package>/commands/<name>.py` with a function
   * `main(arguments: list[str])` is `python -m <package> <name>`.
   */
  files?: Map<string, string>;
  dependencies?: string[];
  /** By the name of a target of the Makefile, what follows `python -m`. */
  commands?: Record<string, string>;
  /** Modules of `support/`, each with a function of its own name that wraps `run` for the command line. */
  wrappers?: string[];
  /** Test functions for `tests/test_equivalence.py`, which may use its imports and helpers. */
  tests?: string;
  /** Paragraphs, with their heading. */
  readme?: string[];
  /** Lines of `.gitignore`. */
  ignored?: string[];
  nextSteps?: string[];
}

/** A parameter's default, for files other than the code. */
export function shownDefault(
  { name, cell, default: value }: Parameter,
  { analysis, code }: PackageSpec,
): string {
  const isSecret = analysis.findings.some((one) =>
    one.kind === "secret" && one.cells.includes(cell) && (one.names.includes(name) || !one.names.length)
  );
  return JSON.stringify(
    isSecret && typeof value === "string" ? "..." : code.paths?.rebased.get(name) ?? value,
  );
}

/** `3.12`: the reference's. */
export function minorVersion({ facts }: Pick<PackageSpec, "facts">): string | undefined {
  return facts?.pythonVersion.split(".").slice(0, 2).join(".");
}
