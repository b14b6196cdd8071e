import type { Parameter } from "../../source/program/parameters.ts";
import type { DraftCode } from "../draft_code.ts";
import type { PackageRequest } from "../request.ts";

/** What the files around the notebook's code are made from. */
export interface PackageSpec extends PackageRequest {
  package: string;
  env: "uv" | "pip";
  code: DraftCode;
  parameters: Parameter[];
  /** The root of the git repository that the package is in, or else the folder that would have to become it. */
  root: string;
}

/** A parameter's default, for files other than the code. */
export function shownDefault({ name, cell, default: value }: Parameter, { analysis }: PackageSpec): string {
  const isSecret = analysis.findings.some((one) =>
    one.kind === "secret" && one.cells.includes(cell) && (one.names.includes(name) || !one.names.length)
  );
  return JSON.stringify(isSecret && typeof value === "string" ? "..." : value);
}

/** `3.12`: the reference's. */
export function minorVersion({ facts }: PackageSpec): string | undefined {
  return facts?.pythonVersion.split(".").slice(0, 2).join(".");
}
