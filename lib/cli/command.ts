import type { Context, Result } from "../lock/options/context.ts";
import type { Flag } from "../lock/options/flag.ts";

export interface Reply {
  /** Printed as it is under `--json`. */
  result: Result;
  /** Printed otherwise; the result's next steps follow it. */
  text: string;
  /** The text is for a program to read (SARIF, a completion script), so nothing may follow it. */
  bare?: boolean;
  exitCode: number;
}

/** A verb of the command line, as data, so that help, completions and the docs' test read one source. */
export interface CliCommand<Options = never> {
  name: string;
  summary: string;
  /** As in `<notebook>`, `<paths...>` or `[names...]`. */
  arguments?: string;
  flags: Readonly<Record<string, Flag>>;
  example: string;
  /** What it keeps beside reading, writing and the environment. The rest is revoked before it runs. */
  needs(options: Options): readonly ("run" | "ffi")[];
  /** Imports its command when called, so that start-up stays quick. No reply means that it printed for itself. */
  run(args: string[], options: Options, context: Context): Promise<Reply | void>;
}
