import { dirname } from "node:path";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { findInterpreter } from "../../running/environment/interpreter.ts";
import { Worker, WorkerDied } from "../../running/python/worker.ts";
import kernel from "../../running/python/worker/kernel.py" with { type: "text" };
import kernel_bundle from "../../running/python/worker/kernel_bundle.py" with { type: "text" };
import kernel_digest from "../../running/python/worker/kernel_digest.py" with { type: "text" };
import kernel_figures from "../../running/python/worker/kernel_figures.py" with { type: "text" };
import kernel_idle from "../../running/python/worker/kernel_idle.py" with { type: "text" };
import kernel_inspect from "../../running/python/worker/kernel_inspect.py" with { type: "text" };
import kernel_settings from "../../running/python/worker/kernel_settings.py" with { type: "text" };
import kernel_streams from "../../running/python/worker/kernel_streams.py" with { type: "text" };
import kernel_watch from "../../running/python/worker/kernel_watch.py" with { type: "text" };
import { scopeOf } from "../../running/record/files/scope.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { RECORD_SERVICE } from "../../running/record/worker_sources.ts";
import { takeFileLog } from "./file_log.ts";
import type { Kernel, KernelMessage, MessageListener, Observation } from "./kernel.ts";
import { unlessDiskFails } from "./records.ts";

/** As long as ipykernel holds text that was not flushed. */
const HOLD_MS = 200;

export function startPythonKernel(notebook: Notebook, listener: MessageListener): Kernel {
  const cwd = dirname(notebook.path);
  const interpreter = findInterpreter(cwd, { kernelName: notebook.kernelName });
  const { take, release } = holdingStreams(listener);
  const worker = new Worker({
    interpreter,
    service: {
      module: "kernel",
      sources: {
        ...RECORD_SERVICE.sources,
        kernel,
        kernel_bundle,
        kernel_digest,
        kernel_figures,
        kernel_idle,
        kernel_inspect,
        kernel_settings,
        kernel_streams,
        kernel_watch,
      },
    },
    cwd,
    onText: (name, text) => take({ type: "stream", content: { name, text } }),
    onEvent: (event) => take(event as unknown as KernelMessage),
  });
  const log = Deno.makeTempDirSync({ prefix: "nbproof-kernel-" });
  const logging = worker.request("log_files", { folder: log, scope: scopeOf(projectRoot(cwd), []) });
  const ask = <Answer>(method: string, parameters: object) =>
    worker.request<Answer>(method, parameters).catch((error) =>
      error instanceof WorkerDied ? undefined : Promise.reject(error)
    );
  return {
    pid: worker.pid,
    ready: Promise.all([worker.request<string>("describe"), logging]).then(([python]) =>
      `${python} at ${interpreter.path} (${interpreter.why})`
    ),
    ended: worker.ended.finally(() => unlessDiskFails(() => Deno.removeSync(log, { recursive: true }))),
    async execute(code, { isScratch }) {
      const succeeded = await ask<boolean>("execute", { code, store: !isScratch }).finally(release);
      return succeeded === undefined ? "died" : succeeded ? "ok" : "error";
    },
    inspect: (question) => ask("inspect", { question }),
    async observe(reads, writes) {
      const observed = await ask<Observation>("observe", { reads, writes });
      return observed && { ...observed, ...takeFileLog(log) };
    },
    rename: (old, renamed, keepsOld) => ask("rename", { old, new: renamed, keeps_old: keepsOld }),
    forget: (names, modules) => ask("forget", { names, modules }),
    // A library of another age may keep its settings elsewhere. Then the kernel is restarted instead.
    settings: (action, setting, mark) =>
      worker.request<boolean>(`${action}_settings`, { setting, mark }).catch(() => false),
    interrupt: () => worker.interrupt(),
    stop: () => worker.stop(),
    kill: () => worker.kill(),
  };
}

/** Like Jupyter, lets text wait for a flush or a moment, so that a loop that writes to both streams makes two outputs. */
function holdingStreams(listener: MessageListener) {
  const held = new Map<unknown, string>();
  let timer: ReturnType<typeof setTimeout> | undefined;
  const flush = (name: unknown) => {
    if (held.has(name)) listener({ type: "stream", content: { name, text: held.get(name) } });
    held.delete(name);
  };
  const release = () => {
    clearTimeout(timer);
    timer = undefined;
    ["stdout", "stderr"].forEach(flush);
  };
  const take = (message: KernelMessage) => {
    const { name, text } = message.content;
    if (message.type === "flush") return flush(name);
    if (message.type === "stream") {
      held.set(name, (held.get(name) ?? "") + text);
      timer ??= setTimeout(release, HOLD_MS);
    } else {
      release();
      listener(message);
    }
  };
  return { take, release };
}
