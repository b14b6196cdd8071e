import type { Flags } from "./flag.ts";

export interface AnalyzeOptions {
  format?: "text" | "json" | "sarif" | "github";
  out?: string;
  strict?: boolean;
  ignore?: string[];
}

export const ANALYZE_FLAGS: Flags<AnalyzeOptions> = {
  format: {
    kind: "text",
    choices: ["text", "json", "sarif", "github"],
    help: "how to print the findings (default: text)",
  },
  out: {
    kind: "path",
    short: "o",
    placeholder: "FILE",
    help: "also write the result to a file: JSON, unless --format is sarif or github",
  },
  strict: { kind: "switch", help: "exit with 1 when there is an error finding" },
  ignore: { kind: "list", placeholder: "KIND", help: "leave out findings of these kinds" },
};

export interface RepairOptions {
  out?: string;
  force?: boolean;
}

export const REPAIR_FLAGS: Flags<RepairOptions> = {
  out: { kind: "path", short: "o", placeholder: "FILE", help: "where to write the copy (required)" },
  force: { kind: "switch", help: "replace that file if it exists" },
};
