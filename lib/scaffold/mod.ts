export type { RunFacts } from "./facts.ts";
export type { PackageRequest, WrittenPackage, WrittenStage } from "./request.ts";
