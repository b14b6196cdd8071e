import type { Kernelspec } from "../../running/environment/kernelspec.ts";
import { UserError } from "../../support/errors.ts";
import { IS_WINDOWS } from "../../support/paths.ts";
import { signalGroup } from "../../support/processes.ts";
import { within } from "../../support/timers.ts";
import { connect, loadZeroMq } from "./jupyter_client.ts";
import { launchKernel } from "./jupyter_process.ts";
import type { Kernel, MessageListener } from "./kernel.ts";

const START_SECONDS = 120;

/** Starts a kernelspec's program, and speaks to it over ZeroMQ. */
export async function startJupyterKernel(
  spec: Kernelspec,
  cwd: string,
  listener: MessageListener,
): Promise<Kernel> {
  if (IS_WINDOWS) {
    throw new UserError(
      "On Windows, nbproof starts only Python kernels.",
      "Open the notebook in Jupyter, then call attach_kernel.",
    );
  }
  const zeroMq = await loadZeroMq("run kernels other than Python");
  const process = launchKernel(spec, cwd);
  // The end of the process is what counts, and says more than a lost connection.
  const client = connect(zeroMq, process.connection, listener, () => {});
  let hasEnded = false;
  const ended = process.ended.finally(() => {
    hasEnded = true;
    client.close();
  });
  // A subscriber misses what is published before it has joined, so ask until the status is heard too.
  const deadline = Date.now() + START_SECONDS * 1000;
  const greet = async (): Promise<string> => {
    await within(START_SECONDS, Promise.race([client.connected, ended]));
    const { reply, done } = client.ask("kernel_info_request", {});
    const isAnswered = await within((deadline - Date.now()) / 1000, Promise.race([reply, done]));
    if (hasEnded || !isAnswered || Date.now() > deadline) {
      throw new UserError(
        `The kernel "${spec.name}" did not start: ${
          hasEnded ? await ended : `no answer in ${START_SECONDS} s`
        }`,
        `Check that the command in ${spec.dir}/kernel.json works, and that the kernel supports the ipc transport.`,
      );
    }
    return await within(0.2, done) ? `${spec.name} (${spec.language}) from ${spec.dir}` : greet();
  };
  const kill = async () => {
    process.kill();
    await ended;
  };
  return {
    pid: process.pid,
    ready: greet(),
    ended,
    execute: client.execute,
    inspect: () => Promise.resolve(undefined),
    interrupt() {
      if (spec.interrupt_mode === "message") client.interrupt();
      else if (!hasEnded) signalGroup(process.pid, "SIGINT");
    },
    async stop() {
      client.tell("shutdown_request", { restart: false });
      await within(1, ended);
      await kill();
    },
    kill,
  };
}
