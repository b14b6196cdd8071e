import type { Notebook } from "../notebook/notebook.ts";
import type { Kernel, MessageListener } from "./kernel.ts";
import { identify } from "../support/processes.ts";
import { newId, removeRecords, writeRecord } from "./state.ts";

/** Starts the notebook's kernel in its folder, and keeps a record of it on disk while it lives. */
export async function startKernel(notebook: Notebook, listener: MessageListener): Promise<Kernel> {
  const kernel = notebook.language === "python"
    ? (await import("./python_kernel.ts")).startPythonKernel(notebook, listener)
    : await (await import("./jupyter_kernel.ts")).startJupyterKernel(notebook, listener);
  kernel.ready.catch(kernel.kill);
  const id = newId();
  writeRecord("kernels", {
    id,
    notebook: notebook.path,
    language: notebook.language,
    process: identify(kernel.pid),
  });
  kernel.ended.then(() => removeRecords("kernels", [id])).catch(() => {});
  return kernel;
}
