// The GitHub Action's step. Its inputs come as INPUT_* variables, and never pass through a shell.
import { join } from "node:path";
import { EXIT } from "../lib/support/errors.ts";
import { exists } from "../lib/support/paths.ts";
import { selfCommand } from "../lib/support/self.ts";
import { shellSplit, shorten } from "../lib/support/text.ts";
import { annotate, appendTo, fenced, printAsText } from "./github.ts";

/** GitHub drops a summary of more than 1 MiB. */
const SUMMARY_CHARACTERS = 200_000;

const input = (name: string) => Deno.env.get(`INPUT_${name.toUpperCase()}`)?.trim() ?? "";
const flagsOf = (...names: string[]) => names.filter(input).map((name) => `--${name}=${input(name)}`);
const paths = ["--", ...(input("paths") || ".").split(/\s*\n\s*/)];
const moreFlags = shellSplit(input("args")) ?? refuse("The input `args` leaves a quote open.");
const report = Deno.makeTempDirSync({ dir: Deno.env.get("RUNNER_TEMP"), prefix: "nbproof-report-" });

function refuse(message: string): never {
  annotate(message);
  Deno.exit(EXIT.usage);
}

async function nbproof(...args: string[]) {
  const [program, ...words] = selfCommand();
  const done = await new Deno.Command(program, { args: [...words, ...args], stdin: "null" }).output();
  const [out, err] = [done.stdout, done.stderr].map((bytes) => new TextDecoder().decode(bytes));
  return { code: done.code, out, err };
}

/** Each runs its command, annotates what went wrong, and fills the report's folder. */
const COMMANDS: Record<string, () => ReturnType<typeof nbproof>> = {
  async analyze() {
    const analyze = (...flags: string[]) => nbproof("analyze", ...moreFlags, ...flags, ...paths);
    console.log((await analyze("--format=github")).out);
    await analyze("--format=sarif", "--out", join(report, "findings.sarif"));
    return analyze("--format=text", "--strict");
  },

  async check() {
    const junit = join(report, "junit.xml");
    const done = await nbproof("check", ...flagsOf("python"), ...moreFlags, "--junit", junit, ...paths);
    for (const { file, message } of exists(junit) ? failuresIn(Deno.readTextFileSync(junit)) : []) {
      annotate(message, file);
    }
    return done;
  },

  async verify() {
    const done = await nbproof(
      "verify",
      ...flagsOf("reference", "pipeline", "python"),
      ...moreFlags,
      "--out",
      report,
    );
    const result = join(report, "verify.json");
    if (exists(result)) await nbproof("report", ...flagsOf("reference"), "--verify", result, "--out", report);
    if (done.code !== EXIT.ok && done.out) {
      annotate(done.out, [input("pipeline").replace(/:\w+$/, "")].find(exists));
    }
    return done;
  },
};

function failuresIn(junit: string): { file: string; message: string }[] {
  const entities: Record<string, string> = { lt: "<", gt: ">", amp: "&", quot: '"', apos: "'" };
  const text = (xml: string) =>
    xml.replace(
      /&(#?)(\w+);/g,
      (_, isNumber, name) => isNumber ? String.fromCodePoint(Number(`0${name}`)) : entities[name],
    );
  const failure = /<testcase [^>]*?\bname="([^"]*)"[^>]*>\s*<(?:failure|error)\b[^>]*>([^<]*)/g;
  return [...junit.matchAll(failure)].map(([, file, message]) => ({
    file: text(file),
    message: text(message),
  }));
}

const command = input("command") || "analyze";
if (!Object.hasOwn(COMMANDS, command)) {
  refuse(`The input \`command\` must be one of ${Object.keys(COMMANDS).join(", ")}.`);
}
const { code, out, err } = await COMMANDS[command]();
printAsText(err + out);
// What stopped the command before it had a result is on stderr.
const text = out || err;
if (!out && code !== EXIT.ok) annotate(err);
Deno.writeTextFileSync(join(report, `${command}.txt`), text);
const heading = `## nbproof ${command} ${code === EXIT.ok ? "passed" : "failed"}`;
appendTo("GITHUB_STEP_SUMMARY", `${heading}\n\n${fenced(shorten(text, SUMMARY_CHARACTERS))}`);
appendTo("GITHUB_OUTPUT", `exit-code=${code}\nreport=${report}`);
Deno.exit(code);
