import { exists, statOf } from "../../support/paths.ts";
import { decode, encode, isLossless, readText } from "../../support/encoding.ts";
import { writeAtomically } from "../../support/atomic_write.ts";

/** One thing that `setup` sees to, in one file. */
export interface Change {
  agent: string;
  what: "server" | "skill";
  path: string;
  /** The file's new text from its old, which is empty for a missing file. Throws if it cannot be edited safely. */
  edit(text: string): string;
  /** A command of the agent's own that makes the change, to be preferred to writing the file. */
  command?(text: string): string[] | undefined;
}

export interface Step {
  isNew: boolean;
  command?: string[];
  /** Makes the change, and gives the path of the backup if there was a file. */
  apply(signal?: AbortSignal): Promise<string | undefined>;
}

const COMMAND_SECONDS = 60;

/** What it takes to make a change, or undefined when the file is already right. */
export function stepFor(change: Change): Step | undefined {
  const found = statOf(change.path);
  const bytes = found ? Deno.readFileSync(change.path) : new Uint8Array();
  const { text, mark } = decode(bytes);
  if (mark?.startsWith("utf-16") || !isLossless({ text, mark }, bytes)) throw new Error("it is not UTF-8");
  const edited = change.edit(text);
  if (edited === text) return undefined;
  if (found?.mode && !(found.mode & 0o200)) throw new Error("it is read-only");
  const command = change.command?.(text);
  return {
    isNew: !found,
    command,
    async apply(signal) {
      const backup = found && backUp(change.path, text);
      if (command) await runAgentCommand(command, signal);
      else writeAtomically(change.path, encode({ text: edited, mark }));
      return backup;
    },
  };
}

/** An earlier backup is never overwritten, and serves again if it holds the same. A copy keeps the file's mode. */
function backUp(path: string, text: string): string {
  for (let number = 1;; number++) {
    const backup = `${path}.nbproof-backup${number > 1 ? `-${number}` : ""}`;
    if (!exists(backup)) Deno.copyFileSync(path, backup);
    else if (readText(backup) !== text) continue;
    return backup;
  }
}

async function runAgentCommand([program, ...args]: string[], signal?: AbortSignal): Promise<void> {
  const timeout = AbortSignal.timeout(COMMAND_SECONDS * 1000);
  const child = new Deno.Command(program, {
    args,
    stdin: "null",
    stdout: "piped",
    stderr: "piped",
    signal: signal ? AbortSignal.any([signal, timeout]) : timeout,
  }).spawn();
  const { success, code, stdout, stderr } = await child.output();
  signal?.throwIfAborted();
  if (success) return;
  const said = new TextDecoder().decode(stderr.length ? stderr : stdout).trim().split("\n")[0];
  throw new Error(
    timeout.aborted
      ? `${program} gave no answer in ${COMMAND_SECONDS} s`
      : `${program} ended with ${code}: ${said}`,
  );
}
