// The GitHub Action's step. Its inputs come as INPUT_* variables, and never pass through a shell.
import { cpSync } from "node:fs";
import { dirname, join } from "node:path";
import type { Reply } from "../lib/cli/command.ts";
import { COMMANDS, COMMANDS_BY_TASK } from "../lib/cli/commands.ts";
import { parseArguments } from "../lib/cli/parse.ts";
import { asUserError, EXIT, UserError } from "../lib/support/errors.ts";
import { exists } from "../lib/support/paths.ts";
import { shellSplit } from "../lib/support/text.ts";
import { problemOf, summaryOf, verdictsIn } from "./action_summary.ts";
import { annotate, appendTo, printAsText } from "./github.ts";

const input = (name: string) => Deno.env.get(`INPUT_${name.toUpperCase()}`)?.trim() ?? "";
const flagsOf = (...names: string[]) => names.filter(input).map((name) => `--${name}=${input(name)}`);
const paths = ["--", ...(input("paths") || ".").split(/\s*\n\s*/)];
const report = Deno.makeTempDirSync({ dir: Deno.env.get("RUNNER_TEMP"), prefix: "nbproof-report-" });

/** Runs a command in this process, so that one run gives both its text and its result. */
async function nbproof(...argv: string[]): Promise<Reply> {
  const parsed = parseArguments(COMMANDS, COMMANDS_BY_TASK, argv);
  const reply = "help" in parsed
    ? undefined
    : await parsed.command.run(parsed.args, parsed.options as never, {});
  if (reply) return reply;
  throw new UserError("The input `args` asks for no result.", "Take --help or --version out of it.");
}

const onPaths = (command: string) => (flags: string[]) =>
  nbproof(command, ...flagsOf("python"), ...flags, ...paths);

/** Each runs its command with more flags, and fills the report's folder. */
const STEPS: Record<string, (flags: string[]) => Promise<Reply>> = {
  async analyze(flags) {
    const analyze = (...more: string[]) => nbproof("analyze", ...flags, ...more, ...paths);
    console.log((await analyze("--format=github")).text);
    await analyze("--format=sarif", "--out", join(report, "findings.sarif"));
    return analyze("--format=text", "--strict");
  },

  check: (flags) => onPaths("check")([...flags, "--junit", join(report, "junit.xml")]),

  async verify(flags) {
    const reply = await nbproof(
      "verify",
      ...flagsOf("reference", "pipeline", "python"),
      ...flags,
      "--out",
      report,
    );
    const result = join(report, "verify.json");
    // A report that cannot be written must not hide the verdict.
    if (exists(result)) {
      await nbproof("report", ...flagsOf("reference"), "--verify", result, "--out", report)
        .catch((error) => printAsText(asUserError(error).message));
    }
    return reply;
  },

  async pipeline(flags) {
    const reply = await onPaths("pipeline")(flags);
    if ("report_md" in reply.result) {
      cpSync(dirname(String(reply.result.report_md)), report, { recursive: true });
    }
    return reply;
  },

  upgrade: onPaths("upgrade"),
  sync: onPaths("sync"),
};

function runStep(command: string): Promise<Reply> {
  if (!Object.hasOwn(STEPS, command)) {
    throw new UserError(`There is no command ${command}.`, `Give one of ${Object.keys(STEPS).join(", ")}.`);
  }
  const flags = shellSplit(input("args"));
  if (!flags) throw new UserError("The input `args` leaves a quote open.", "Close it.");
  return STEPS[command](flags);
}

Deno.permissions.revokeSync({ name: "net" });
const command = input("command") || "analyze";
let reply: Reply;
try {
  reply = await runStep(command);
} catch (error) {
  const { message, nextStep, exitCode } = asUserError(error);
  reply = { result: { next_steps: [nextStep] }, text: `error: ${message}`, exitCode };
}

const { result, exitCode } = reply;
const text = [reply.text, "", ...result.next_steps.map((step) => `Next: ${step}`)].join("\n");
printAsText(text);
const verdicts = verdictsIn(result, input("pipeline").replace(/:\w+$/, ""));
const failed = verdicts.filter(({ passed }) => !passed);
for (const one of failed) annotate(problemOf(one.verification), [one.file].find(exists));
// `analyze` has annotated its own findings.
const isAnnotated = failed.length || command === "analyze" && exitCode === EXIT.differs;
if (exitCode !== EXIT.ok && !isAnnotated) annotate(text);

Deno.writeTextFileSync(join(report, `${Object.hasOwn(STEPS, command) ? command : "error"}.txt`), text);
const heading = `nbproof ${command} ${exitCode === EXIT.ok ? "passed" : "failed"}`;
appendTo("GITHUB_STEP_SUMMARY", summaryOf(heading, verdicts, text));
appendTo("GITHUB_OUTPUT", `exit-code=${exitCode}\nreport=${report}`);
Deno.exit(exitCode);
