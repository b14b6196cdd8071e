export { type Analysis, analyzeNotebook } from "./analyze_notebook.ts";
export * from "./finding.ts";
export { mergeFindings } from "./merge_findings.ts";
export { externalWrite } from "./rules/external_write.ts";
export { withoutSilenced } from "./silence.ts";
export { tellsTheTime } from "./rules/clock_read.ts";
