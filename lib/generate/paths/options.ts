import type { PackageRequest } from "../request.ts";

export interface PathOptions extends Pick<PackageRequest, "analysis" | "cwd" | "facts" | "lean"> {
  root: string;
  package: string;
  /** Whether the code of any of the notebooks uses this name. */
  isTaken(name: string): boolean;
}

/** A form that is tried after the smallest one has failed takes no chances with paths either. */
export function isCautious({ lean }: PathOptions): boolean {
  return (lean?.level ?? "tight") !== "tight";
}
