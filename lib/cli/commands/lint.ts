import {
  ANALYZE_FLAGS,
  type AnalyzeOptions,
  REPAIR_FLAGS,
  type RepairOptions,
} from "../../lock/options/analyze_flags.ts";
import { EXIT } from "../../support/errors.ts";
import type { CliCommand } from "../command.ts";

const analyze: CliCommand<AnalyzeOptions> = {
  name: "analyze",
  summary: "find hidden state in notebooks, without running them",
  arguments: "<paths...>",
  flags: ANALYZE_FLAGS,
  example: "nbproof analyze notebooks/ --strict",
  needs: () => [],
  async run(paths, options, context) {
    const [{ analyze }, { withDefaults }, { analysisText }, { formatForPrograms }] = await Promise.all([
      import("../../commands/analyze.ts"),
      import("../../lock/options/config.ts"),
      import("../../tasks/report/analysis_text.ts"),
      import("../../tasks/report/analysis_formats.ts"),
    ]);
    const { format = "text", strict } = withDefaults(options, ANALYZE_FLAGS, paths[0]);
    const result = await analyze(paths, options, context);
    const fails = strict && result.summary.findings.error > 0;
    return {
      result,
      text: format === "text" ? analysisText(result) : formatForPrograms(result, format),
      bare: format !== "text",
      exitCode: "unreadable" in result && result.unreadable.length
        ? EXIT.usage
        : fails
        ? EXIT.differs
        : EXIT.ok,
    };
  },
};

const repair: CliCommand<RepairOptions> = {
  name: "repair",
  summary: "write a copy of a notebook whose cells are in an order that runs",
  arguments: "<notebook>",
  flags: REPAIR_FLAGS,
  example: "nbproof repair analysis.ipynb --out analysis-repaired.ipynb",
  needs: () => [],
  async run([notebook], options) {
    const [{ repair }, { repairText }] = await Promise.all([
      import("../../commands/repair.ts"),
      import("../../tasks/report/repair_text.ts"),
    ]);
    const result = await repair(notebook, options);
    return { result, text: repairText(result), exitCode: result.out ? EXIT.ok : EXIT.differs };
  },
};

export const LINT_COMMANDS: readonly CliCommand[] = [analyze, repair];
