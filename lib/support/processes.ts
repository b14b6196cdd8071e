import { IS_WINDOWS } from "./paths.ts";

/** An id alone may have passed to another process since it was recorded; with the start time, it cannot. */
export interface ProcessIdentity {
  pid: number;
  /** Absent when the system would not tell. */
  started?: string;
}

export function identify(pid: number): ProcessIdentity {
  return { pid, started: startTime(pid) };
}

export function isRunning({ pid, started }: ProcessIdentity): boolean {
  return started !== undefined && Number.isInteger(pid) && pid > 1 && startTime(pid) === started;
}

/** Signals a kernel and the processes that it started. One that has just ended is no error. */
export function signalGroup(pid: number, signal: "SIGINT" | "SIGKILL"): void {
  for (const target of IS_WINDOWS ? [pid] : [-pid, pid]) {
    try {
      return Deno.kill(target, signal);
    } catch {
      continue;
    }
  }
}

/** The processes below `pid`, whatever group they are in. None where there is no `ps`. */
export function descendantsOf(pid: number): number[] {
  const table = IS_WINDOWS ? "" : ask("ps", "-A", "-o", "pid=", "-o", "ppid=") ?? "";
  const pairs = table.split("\n").map((line) => line.trim().split(/\s+/).map(Number));
  const found = [pid];
  for (const parent of found) {
    found.push(...pairs.filter((pair) => pair[1] === parent).map(([child]) => child));
  }
  return found.slice(1);
}

function startTime(pid: number): string | undefined {
  if (IS_WINDOWS) {
    return ask("powershell", "-NoProfile", "-Command", `(Get-Process -Id ${pid}).StartTime.Ticks`);
  }
  // Small Linux images have no ps.
  const [state, ...rest] = Deno.build.os === "linux"
    ? ask("cat", `/proc/${pid}/stat`)?.replace(/^.*\) /s, "").split(" ").filter((_, at) =>
      at === 0 || at === 19
    ) ?? []
    : ask("ps", "-o", "stat=,lstart=", "-p", `${pid}`)?.split(/\s+/) ?? [];
  return state === undefined || state.startsWith("Z") ? undefined : rest.join(" ");
}

function ask(program: string, ...args: string[]): string | undefined {
  try {
    const env = { LC_ALL: "C", TZ: "UTC" };
    const { stdout } = new Deno.Command(program, { args, env, stdin: "null", stderr: "null" }).outputSync();
    return new TextDecoder().decode(stdout).trim() || undefined;
  } catch {
    return undefined;
  }
}
