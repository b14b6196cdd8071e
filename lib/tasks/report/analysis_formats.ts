import { categoryOf, type FindingKind, type Severity } from "../../lock/findings/finding.ts";
import { gitRoot, portableRelative } from "../../support/paths.ts";
import { VERSION } from "../../support/version.ts";
import { type Analyses, type AnalysisJson, asAnalyses } from "./analysis_json.ts";

/** A finding, or an unreadable file, at a line of a file. */
interface Annotation {
  /** From the root of the repository, where a code host looks for it. */
  file: string;
  line: number;
  rule: FindingKind | "unreadable_file";
  severity: Severity;
  message: string;
  names: string[];
}

/** SARIF 2.1.0, GitHub's workflow commands, or else JSON. */
export function formatForPrograms(result: AnalysisJson | Analyses, format: string | undefined): string {
  if (format === "github") return annotationsOf(asAnalyses(result)).map(workflowCommand).join("\n");
  return JSON.stringify(format === "sarif" ? sarif(annotationsOf(asAnalyses(result))) : result, null, 2);
}

function annotationsOf({ notebooks, unreadable }: Analyses): Annotation[] {
  const fileOf = (path: string) => portableRelative(gitRoot(path) ?? Deno.cwd(), path);
  return [
    ...unreadable.map(({ path, error, next_step }): Annotation => (
      {
        file: fileOf(path),
        line: 1,
        rule: "unreadable_file",
        severity: "error",
        message: `${error} ${next_step}`,
        names: [],
      }
    )),
    ...notebooks.flatMap(({ notebook, findings }) => {
      const file = fileOf(notebook.path);
      return findings.map(({ kind, severity, message, names, file_line }) => (
        { file, line: file_line, rule: kind, severity, message: String(message), names }
      ));
    }),
  ];
}

function workflowCommand({ file, line, rule, severity, message }: Annotation): string {
  const level = severity === "info" ? "notice" : severity;
  const place = `file=${file.replace(/[%\r\n:,]/g, encodeURIComponent)},line=${line}`;
  return `::${level} ${place},title=nbproof ${rule}::${message.replace(/[%\r\n]/g, encodeURIComponent)}`;
}

function sarif(annotations: Annotation[]): object {
  const rules = [...new Set(annotations.map(({ rule }) => rule))];
  return {
    $schema: "https://json.schemastore.org/sarif-2.1.0.json",
    version: "2.1.0",
    runs: [{
      tool: {
        driver: {
          name: "nbproof",
          version: VERSION,
          rules: rules.map((id) => ({
            id,
            shortDescription: { text: id.replaceAll("_", " ") },
            properties: { tags: id === "unreadable_file" ? [] : [categoryOf(id)] },
          })),
        },
      },
      results: annotations.map(({ file, line, rule, severity, message, names }) => ({
        ruleId: rule,
        ruleIndex: rules.indexOf(rule),
        level: severity === "info" ? "note" : severity,
        // In SARIF's plain text, `[text](target)` is a link.
        message: { text: message.replace(/\[([^\]]*)\](?=\()/g, "\\[$1\\]") },
        locations: [{
          physicalLocation: {
            artifactLocation: { uri: file.split("/").map(encodeURIComponent).join("/") },
            region: { startLine: line },
          },
        }],
        properties: { names },
      })),
    }],
  };
}
