import * as flags from "../../lock/options/prove_flags.ts";
import { EXIT_OF_VERDICT } from "../../lock/trial/verification.ts";
import { EXIT } from "../../support/errors.ts";
import type { CliCommand } from "../command.ts";

const text = () => import("../prove_text.ts");

const pipeline: CliCommand<flags.PipelineOptions> = {
  name: "pipeline",
  summary: "lock a notebook's outputs, write it as a package, and prove that the results are the same",
  arguments: "<notebooks...>",
  flags: flags.PIPELINE_FLAGS,
  example: "nbproof pipeline analysis.ipynb",
  needs: () => ["run"],
  async run(notebooks, options, context) {
    const result = await (await import("../../commands/pipeline.ts")).pipeline(notebooks, options, context);
    return { result, text: (await text()).pipelineText(result), exitCode: EXIT_OF_VERDICT[result.verdict] };
  },
};

const capture: CliCommand<flags.CaptureOptions> = {
  name: "capture",
  summary: "run a notebook top to bottom and store its outputs as a reference",
  arguments: "<notebooks...>",
  flags: flags.CAPTURE_FLAGS,
  example: "nbproof capture analysis.ipynb --repeat 2",
  needs: () => ["run"],
  async run(notebooks, options, context) {
    const result = await (await import("../../commands/capture.ts")).capture(notebooks, options, context);
    const exitCode = !result.reference_dir ? EXIT.runFailed : result.stopped ? EXIT.differs : EXIT.ok;
    return { result, text: (await text()).captureText(result), exitCode };
  },
};

const verify: CliCommand<flags.VerifyOptions> = {
  name: "verify",
  summary: "run a pipeline and compare its outputs with a reference",
  flags: flags.VERIFY_FLAGS,
  example: "nbproof verify --pipeline src/analysis/pipeline.py:run --reference analysis.ipynb --strict",
  needs: () => ["run"],
  async run(_, options, context) {
    const result = await (await import("../../commands/verify.ts")).verify(options, context);
    const { verifyText } = await import("../../tasks/report/verify_text.ts");
    return { result, text: verifyText(result), exitCode: EXIT_OF_VERDICT[result.verdict] };
  },
};

const scaffold: CliCommand<flags.ScaffoldOptions> = {
  name: "scaffold",
  summary: "write a notebook as a package, with a test that holds it to its reference",
  arguments: "<notebook>",
  flags: flags.SCAFFOLD_FLAGS,
  example: "nbproof scaffold analysis.ipynb --out analysis --env uv",
  needs: () => ["run"],
  async run([notebook], options, context) {
    const result = await (await import("../../commands/scaffold.ts")).scaffold(notebook, options, context);
    return { result, text: (await text()).scaffoldText(result), exitCode: EXIT.ok };
  },
};

const report: CliCommand<flags.ReportOptions> = {
  name: "report",
  summary: "write the evidence of the last verify as Markdown, JSON, HTML and a card",
  flags: flags.REPORT_FLAGS,
  example: "nbproof report --reference analysis.ipynb --out evidence",
  needs: () => [],
  async run(_, options) {
    const result = await (await import("../../commands/report.ts")).report(options);
    return { result, text: (await text()).reportText(result), exitCode: EXIT.ok };
  },
};

const check: CliCommand<flags.CheckOptions> = {
  name: "check",
  summary: "rerun each locked notebook and package against its own reference",
  arguments: "<paths...>",
  flags: flags.CHECK_FLAGS,
  example: "nbproof check notebooks/ --junit results.xml",
  needs: () => ["run"],
  async run(paths, options, context) {
    const result = await (await import("../../commands/check.ts")).check(paths, options, context);
    const codes = [...result.notebooks, ...result.packages].filter(({ updated }) => !updated).map((
      { verdict },
    ) => EXIT_OF_VERDICT[verdict]);
    return { result, text: (await text()).checkText(result), exitCode: Math.max(EXIT.ok, ...codes) };
  },
};

const upgrade: CliCommand<flags.UpgradeOptions> = {
  name: "upgrade",
  summary: "run a locked notebook or package on newer libraries, and name those that change a result",
  arguments: "<path>",
  flags: flags.UPGRADE_FLAGS,
  example: 'nbproof upgrade analysis.ipynb --to "pandas==3.*"',
  needs: () => ["run"],
  async run([path], options, context) {
    const result = await (await import("../../commands/upgrade.ts")).upgrade(path, options, context);
    const { upgradeText } = await import("../upgrade_text.ts");
    return { result, text: upgradeText(result), exitCode: EXIT_OF_VERDICT[result.verdict] };
  },
};

const sync: CliCommand<flags.SyncOptions> = {
  name: "sync",
  summary: "carry a notebook's edits into its package, keep your own, lock again and verify",
  arguments: "<package>",
  flags: flags.SYNC_FLAGS,
  example: "nbproof sync analysis-pipeline",
  needs: () => ["run"],
  async run([folder], options, context) {
    const result = await (await import("../../commands/sync.ts")).sync(folder, options, context);
    const { syncText } = await import("../sync_text.ts");
    return { result, text: syncText(result), exitCode: EXIT_OF_VERDICT[result.verdict] };
  },
};

const accept: CliCommand<{ reference?: string }> = {
  name: "accept",
  summary: "take the named differences of the last verify or check, or all of them, into the reference",
  arguments: "[names...]",
  flags: flags.ACCEPT_FLAGS,
  example: "nbproof accept auc --reference analysis.ipynb",
  needs: () => [],
  async run(names, options) {
    const result = (await import("../../commands/accept.ts")).accept(names, options);
    return { result, text: (await text()).acceptText(result), exitCode: EXIT.ok };
  },
};

export const PROVE_COMMANDS: readonly CliCommand[] = [
  pipeline,
  capture,
  verify,
  scaffold,
  report,
  check,
  upgrade,
  sync,
  accept,
];
