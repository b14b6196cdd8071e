import { asUserError, EXIT } from "../support/errors.ts";
import { IS_WINDOWS } from "../support/paths.ts";
import type { Reply } from "./command.ts";
import { COMMANDS, COMMANDS_BY_TASK } from "./commands.ts";
import { parseArguments } from "./parse.ts";
import { print, printError } from "./print.ts";
import { ProgressDisplay } from "./progress.ts";

/** Runs the command line and gives its exit code. The one place where errors are caught and shown. */
export async function runCli(argv: string[]): Promise<number> {
  const wantsJson = argv.includes("--json");
  const signal = abortOnSignals();
  const progress = new ProgressDisplay();
  try {
    const parsed = parseArguments(COMMANDS, COMMANDS_BY_TASK, argv);
    if ("help" in parsed) {
      print(parsed.help.trimEnd());
      return argv.length ? EXIT.ok : EXIT.usage;
    }
    const { json: _, ...options } = parsed.options;
    giveUpAllBut(parsed.command.needs(options as never));
    const context = { signal, onProgress: progress.show, onWarning: progress.warn };
    const reply = await parsed.command.run(parsed.args, options as never, context).finally(progress.end);
    if (reply) print(wantsJson ? JSON.stringify(reply.result, null, 2) : textOf(reply));
    return reply?.exitCode ?? EXIT.ok;
  } catch (error) {
    if (signal.aborted) {
      printError("Interrupted.");
      return EXIT.interrupted;
    }
    if (Deno.env.get("NBPROOF_DEBUG")) console.error(error);
    const { message, nextStep, exitCode } = asUserError(error);
    if (wantsJson) print(JSON.stringify({ error: message, next_steps: [nextStep] }, null, 2));
    printError(`error: ${message}\n${nextStep}`);
    return exitCode;
  }
}

function textOf({ text, bare, result }: Reply): string {
  if (bare || !result.next_steps.length) return text;
  return `${text}\n\nNext:\n${result.next_steps.map((step) => `  - ${step}`).join("\n")}`;
}

/** The first signal lets the command tidy up; a second one does not wait. */
function abortOnSignals(): AbortSignal {
  const controller = new AbortController();
  const signals: Deno.Signal[] = IS_WINDOWS ? ["SIGINT", "SIGBREAK"] : ["SIGINT", "SIGTERM", "SIGHUP"];
  for (const signal of signals) {
    Deno.addSignalListener(
      signal,
      () => controller.signal.aborted ? Deno.exit(EXIT.interrupted) : controller.abort(),
    );
  }
  return controller.signal;
}

function giveUpAllBut(needs: readonly string[]): void {
  for (const name of ["run", "ffi", "net"] as const) {
    if (!needs.includes(name)) Deno.permissions.revokeSync({ name });
  }
}
