// Shares a kernel that someone else started. It is never ended, and no record of it is kept for `cleanup`.
import { isAbsolute, join } from "node:path";
import * as z from "zod";
import { userDataFolder } from "../../running/environment/kernelspec.ts";
import { readText } from "../../support/encoding.ts";
import { UserError } from "../../support/errors.ts";
import { entriesOf } from "../../support/file_system.ts";
import { fieldsOf, textOf } from "../../support/json_values.ts";
import { exists, realPath, statOf } from "../../support/paths.ts";
import { within } from "../../support/timers.ts";
import { connect, loadZeroMq } from "./jupyter_client.ts";
import type { Kernel, MessageListener } from "./kernel.ts";

const [CONNECT_SECONDS, ANSWER_SECONDS] = [1, 5];
const THIS_MACHINE = /^(127\.\d+\.\d+\.\d+|localhost|0\.0\.0\.0|\*|::1?)$/;
const HOW_TO_FIND = "Run %connect_info in the notebook, and give the file that it names as connection_file.";

const CONNECTION_FILE = z.object({
  transport: z.enum(["tcp", "ipc"]).default("tcp"),
  ip: z.string(),
  key: z.string(),
  shell_port: z.int(),
  iopub_port: z.int(),
  control_port: z.int(),
  curve_publickey: z.string().length(40).optional(),
  curve_secretkey: z.string().length(40).optional(),
  /** Jupyter Server puts the notebook's path here. */
  jupyter_session: z.string().default(""),
});

/** Without `file`, the newest kernel that Jupyter has started for that notebook, and that still answers. */
export async function attachKernel(
  notebook: string,
  file: string | undefined,
  listener: MessageListener,
): Promise<Kernel> {
  const zeroMq = await loadZeroMq("attach to a kernel");
  const runtime = Deno.env.get("JUPYTER_RUNTIME_DIR") || join(userDataFolder(), "runtime");
  const files = file ? [exists(file) ? file : join(runtime, file)] : connectionFilesFor(notebook, runtime);
  for (const path of files) {
    const connection = readConnection(path);
    if (!connection) throw new UserError(`${file} is not a kernel's connection file.`, HOW_TO_FIND);
    if (connection.transport === "tcp" && !THIS_MACHINE.test(connection.ip)) {
      throw new UserError(
        `That kernel is at ${connection.ip}, and nbproof attaches only on this machine.`,
        "Start the kernel on 127.0.0.1.",
      );
    }
    if (connection.curve_publickey && !zeroMq.capability.curve) {
      throw new UserError(
        "That kernel encrypts its messages with CurveZMQ, which this build of ZeroMQ lacks.",
        "Start the kernel without transport encryption.",
      );
    }
    const ip = connection.ip.replace(/^(0\.0\.0\.0|\*|localhost)$/, "127.0.0.1").replace(/^::1?$/, "[::1]");
    const ended = Promise.withResolvers<string>();
    const end = (how: string) => ended.resolve(how);
    const client = connect(
      zeroMq,
      { ...connection, ip },
      listener,
      () => end("it was shut down or restarted"),
    );
    const detached = ended.promise.finally(client.close);
    const detach = async () => {
      end("nbproof detached from it");
      await detached;
    };
    // A kernel that is busy answers only on its control channel, and some kernels never do there.
    for (
      const channel of await within(CONNECT_SECONDS, client.connected) ? ["control", "shell"] as const : []
    ) {
      const { reply } = client.ask("kernel_info_request", {}, channel);
      if (!await within(ANSWER_SECONDS, reply)) continue;
      const { name, version } = fieldsOf((await reply).language_info);
      return {
        ...client,
        ready: Promise.resolve(`${textOf(name)} ${textOf(version)} (${path})`),
        ended: detached,
        inspect: name === "python" ? client.inspect : () => Promise.resolve(undefined),
        stop: detach,
        kill: detach,
      };
    }
    await detach();
  }
  throw new UserError(
    file
      ? `The kernel of ${file} does not answer: it has ended, or its key is another.`
      : `No running kernel in ${runtime} names this notebook.`,
    HOW_TO_FIND,
  );
}

function connectionFilesFor(notebook: string, runtime: string): string[] {
  const age = (path: string) => -Number(statOf(path)?.mtime);
  return entriesOf(runtime).filter(({ name }) => /^kernel-.*\.json$/.test(name)).map(({ name }) =>
    join(runtime, name)
  )
    .filter((path) => {
      const named = readConnection(path)?.jupyter_session ?? "";
      return isAbsolute(named) && realPath(named) === notebook;
    }).sort((a, b) => age(a) - age(b));
}

function readConnection(path: string): z.output<typeof CONNECTION_FILE> | undefined {
  try {
    return statOf(path)?.isFile ? CONNECTION_FILE.parse(JSON.parse(readText(path))) : undefined;
  } catch {
    return undefined;
  }
}
