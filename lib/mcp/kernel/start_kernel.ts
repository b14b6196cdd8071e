import { dirname, join } from "node:path";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { findKernelspec, type Kernelspec } from "../../running/environment/kernelspec.ts";
import { UserError } from "../../support/errors.ts";
import { upwards } from "../../support/paths.ts";
import type { Kernel, MessageListener } from "./kernel.ts";
import { identify } from "../../support/processes.ts";
import { newId, removeRecords, writeRecord } from "./records.ts";

/** Starts the notebook's kernel in its folder, and keeps a record of it on disk while it lives. */
export async function startKernel(notebook: Notebook, listener: MessageListener): Promise<Kernel> {
  const spec = otherKernelOf(notebook);
  const kernel = spec
    ? await (await import("./jupyter_kernel.ts")).startJupyterKernel(spec, dirname(notebook.path), listener)
    : (await import("./python_kernel.ts")).startPythonKernel(notebook, listener);
  kernel.ready.catch(kernel.kill);
  const id = newId();
  writeRecord("kernels", {
    id,
    notebook: notebook.path,
    language: spec?.language ?? "python",
    process: identify(kernel.pid ?? NaN),
  });
  kernel.ended.then(() => removeRecords("kernels", [id])).catch(() => {});
  return kernel;
}

/** Nothing for Python. A notebook that names no language counts as Python, unless its kernelspec knows better. */
function otherKernelOf({ path, kernelName, language }: Notebook): Kernelspec | undefined {
  const environments = [...upwards(dirname(path))].map((folder) => join(folder, ".venv"));
  const spec = kernelName ? findKernelspec(kernelName, environments) : undefined;
  if (language === "python" && (!spec || spec.language.includes("python"))) return undefined;
  if (spec) return spec;
  throw new UserError(
    `This ${language} notebook ${
      kernelName ? `needs the kernel "${kernelName}", which is not installed` : "names no kernel"
    }.`,
    "Install the kernel so that `jupyter kernelspec list` shows it under the notebook's metadata.kernelspec.name, or add its data folder to $JUPYTER_PATH.",
  );
}
