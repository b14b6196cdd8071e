import { isAbsolute } from "node:path";
import { messageOf, UserError } from "../../support/errors.ts";
import { FrameReader } from "./frames.ts";
import { environmentOf, type Interpreter } from "../environment/interpreter.ts";
import { cachePath } from "../environment/tools.ts";
import { CORE_SOURCES } from "./sources.ts";

export interface WorkerOptions {
  interpreter: Interpreter;
  /** The module whose `Service(channel)` answers requests, and the sources that it adds to the core's. */
  service: { module: string; sources: Record<string, string> };
  cwd: string;
  env?: Record<string, string>;
  onText(stream: "stdout" | "stderr", text: string): void;
  /** What the service sent with `channel.send`, in order with stdout. */
  onEvent(event: Record<string, unknown>): void;
}

/** An exception in the user's code, as Jupyter describes it. */
export interface CellError {
  ename: string;
  evalue: string;
  traceback: string[];
}

/** The Python process ended before it answered. */
export class WorkerDied extends Error {
  override name = "WorkerDied";
}

// One line that any Python can parse. The working directory leaves the path, or a user's json.py would be loaded.
const BOOTSTRAP =
  "import sys; sys.version_info < (3, 7) and sys.exit('it is Python ' + sys.version.split()[0]); " +
  "sys.path[:] = [p for p in sys.path if p]; import json; s = json.loads(sys.stdin.readline()); " +
  "exec(s['sources']['boot']); boot(**s)";
const GRACE_MS = 2000;

/** A Python process that answers requests in order, and that ends with nbproof, as do its children. */
export class Worker {
  readonly pid: number;
  /** Says how the process ended, once all that it wrote has been passed on. */
  readonly ended: Promise<string>;
  readonly #child: Deno.ChildProcess;
  readonly #stdin: WritableStreamDefaultWriter<Uint8Array>;
  #queue: Promise<unknown>;
  #waiting?: { reply(message: Record<string, unknown>): void; stderrDone(): void; fail(error: Error): void };
  #death?: WorkerDied;

  constructor({ interpreter, service, cwd, env, onText, onEvent }: WorkerOptions) {
    const cannotStart = (cause: string) =>
      new UserError(
        `The Python at ${interpreter.path} (${interpreter.why}) did not start: ${cause}`,
        "Pass --python with the path of Python 3.7 or later.",
      );
    const pipes = { stdin: "piped", stdout: "piped", stderr: "piped" } as const;
    try {
      const options = {
        args: ["-c", BOOTSTRAP],
        cwd,
        env: { ...environmentOf(interpreter), ...env },
        ...pipes,
      };
      this.#child = new Deno.Command(interpreter.path, options).spawn();
    } catch (error) {
      throw cannotStart(messageOf(error));
    }
    this.pid = this.#child.pid;
    this.#stdin = this.#child.stdin.getWriter();

    const tag = `\x1e${crypto.randomUUID().replaceAll("-", "")}`;
    let earlyErrors: string | undefined = "";
    const isReply = (message: object) => "reply" in message || "bug" in message;
    const stdout = new FrameReader(
      tag,
      (text) => earlyErrors === undefined && onText("stdout", text),
      (message) => isReply(message) ? this.#waiting?.reply(message) : onEvent(message),
    );
    const stderr = new FrameReader(
      tag,
      (text) => earlyErrors === undefined ? onText("stderr", text) : earlyErrors += text,
      () => this.#waiting?.stderrDone(),
    );
    this.ended = this.#follow([[this.#child.stdout, stdout], [this.#child.stderr, stderr]]);
    const sources = { ...CORE_SOURCES, ...service.sources };
    const start = { sources, service: service.module, tag, cache: bytecodeFolder() };
    this.#queue = this.#exchange(start).then(() => void (earlyErrors = undefined), (error) => {
      throw cannotStart(earlyErrors?.trim().split("\n").at(-1) || messageOf(error));
    });
    this.#queue.catch(() => {});
  }

  get isAlive(): boolean {
    return !this.#death;
  }

  /** Calls a method of the service. Resolves after all that it printed; rejects with `WorkerDied`. */
  request<Reply>(method: string, parameters: object = {}): Promise<Reply> {
    const answer = this.#queue.then(() => this.#exchange([method, parameters]));
    this.#queue = answer.catch((error) => error instanceof UserError ? Promise.reject(error) : undefined);
    this.#queue.catch(() => {});
    return answer as Promise<Reply>;
  }

  /** Raises KeyboardInterrupt in the running cell. Code may ignore that, so have `kill` behind it. */
  interrupt(): void {
    if (this.#waiting) this.#write("interrupt");
  }

  /** Has the watchdog set the time of this file when it ends the worker, which it does even if nbproof is killed. */
  touchAtEnd(path: string): void {
    this.#queue.then(() => this.#write(`touch ${asciiJson(path)}`), () => {});
  }

  /** Lets exit handlers run for a moment, then kills. */
  async stop(): Promise<void> {
    const timer = setTimeout(() => this.kill(), GRACE_MS);
    this.request("leave").catch(() => {});
    await this.ended;
    clearTimeout(timer);
  }

  async kill(): Promise<void> {
    // The watchdog ends the whole process group when this pipe closes.
    this.#stdin.close().catch(() => {});
    const timer = setTimeout(() => this.#killDirectly(), GRACE_MS / 4);
    await this.ended;
    clearTimeout(timer);
  }

  #killDirectly(): void {
    try {
      this.#child.kill("SIGKILL");
    } catch {
      // It has just ended.
    }
  }

  #write(line: string): void {
    this.#stdin.write(new TextEncoder().encode(`${line}\n`)).catch(() => {});
  }

  async #exchange(request: unknown): Promise<unknown> {
    if (this.#death) throw this.#death;
    const reply = Promise.withResolvers<Record<string, unknown>>();
    const stderrDone = Promise.withResolvers<void>();
    const fail = (error: Error) => [reply, stderrDone].forEach((part) => part.reject(error));
    this.#waiting = { reply: reply.resolve, stderrDone: stderrDone.resolve, fail };
    this.#write(asciiJson(request));
    const [message] = await Promise.all([reply.promise, stderrDone.promise]).finally(() =>
      this.#waiting = undefined
    );
    if ("bug" in message) throw new Error(`in the Python worker: ${String(message.bug).trim()}`);
    return message.reply;
  }

  async #follow(pipes: [ReadableStream<Uint8Array>, FrameReader][]): Promise<string> {
    const readers = pipes.map(([pipe]) => pipe.getReader());
    const drained = Promise.all(readers.map(async (reader, at) => {
      for (let next = await reader.read(); !next.done; next = await reader.read()) {
        pipes[at][1].push(next.value);
      }
    })).catch((error) => {
      // Whoever waits must hear of it, to put the user's files back.
      this.#waiting?.fail(error);
      this.#stdin.close().catch(() => {});
    });
    const { code, signal } = await this.#child.status;
    this.#stdin.close().catch(() => {});
    // A daemon that left the group may hold the pipes for ever.
    const timer = setTimeout(() => readers.forEach((reader) => reader.cancel()), GRACE_MS / 2);
    await drained.finally(() => clearTimeout(timer));
    const how = signal ? `Python was ended by ${signal}` : `Python exited with code ${code}`;
    this.#death = new WorkerDied(how);
    this.#waiting?.fail(this.#death);
    return how;
  }
}

/** With no home there is none, since it would lie in the user's project. */
function bytecodeFolder(): string | null {
  const folder = cachePath("bytecode");
  return isAbsolute(folder) ? folder : null;
}

/** Python reads its first line in the locale's encoding, whatever that is. */
function asciiJson(value: unknown): string {
  return JSON.stringify(value).replace(
    /[\u0080-\uffff]/g,
    (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`,
  );
}

/** The sources of a service's modules, under their names in the package `name`. */
export function inPackage(name: string, modules: Record<string, string>): Record<string, string> {
  return Object.fromEntries(Object.entries(modules).map(([module, source]) => [`${name}.${module}`, source]));
}
