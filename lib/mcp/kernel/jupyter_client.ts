import { Buffer } from "node:buffer";
import kernel_inspect from "../../running/python/worker/kernel_inspect.py" with { type: "text" };
import { messageOf, UserError } from "../../support/errors.ts";
import { type Fields, fieldsOf, textOf } from "../../support/json_values.ts";
import { JupyterWire } from "./jupyter_wire.ts";
import type { Kernel, MessageListener } from "./kernel.ts";

/** As in Jupyter's connection files. */
export interface Connection {
  transport: string;
  ip: string;
  key: string;
  shell_port: number;
  iopub_port: number;
  control_port: number;
  /** The kernel's key pair, if it encrypts its messages. A client uses the same pair. */
  curve_publickey?: string;
  curve_secretkey?: string;
}

export type JupyterClient = ReturnType<typeof connect>;

const [BUSY_POLL_MS, IDLE_POLL_MS] = [4, 100];
const MESSAGES_A_TURN = 500;

/** `task` says what cannot be done in a build without it. */
export async function loadZeroMq(task: string) {
  try {
    return await import("zeromq");
  } catch (error) {
    throw new UserError(
      `This nbproof cannot ${task}, since ZeroMQ did not load: ${messageOf(error).split("\n")[0]}`,
      "Run nbproof with Deno 2, or from its Python wheel. Reading and editing the notebook work as it is.",
    );
  }
}

/** Speaks to a kernel until `close`. `onLost` is called when the kernel hangs up. */
export function connect(
  { Dealer, Subscriber }: Awaited<ReturnType<typeof loadZeroMq>>,
  connection: Connection,
  listener: MessageListener,
  onLost: () => void,
) {
  const wire = new JupyterWire(connection.key);
  const { curve_publickey: curvePublicKey, curve_secretkey: curveSecretKey } = connection;
  const options = {
    ...curvePublicKey && curveSecretKey && { curveServerKey: curvePublicKey, curvePublicKey, curveSecretKey },
    linger: 0,
    reconnectInterval: 20,
    receiveHighWaterMark: 0,
    receiveTimeout: 0,
    ipv6: connection.ip.includes(":"),
  };
  // With `immediate`, a socket is writable only while it is connected.
  const [shell, control] = [new Dealer({ ...options, immediate: true }), new Dealer(options)];
  const iopub = new Subscriber(options);
  const { transport, ip } = connection;
  const address = (port: number) => `${transport}://${ip}${transport === "ipc" ? "-" : ":"}${port}`;
  shell.connect(address(connection.shell_port));
  control.connect(address(connection.control_port));
  iopub.connect(address(connection.iopub_port));
  iopub.subscribe();

  /** The request in progress. Its reply and the idle status that follows its outputs come in either order. */
  let waiting: { id: string; reply(content: Fields): void; busy(): void; idle(): void } | undefined;
  const [connected, closed] = [Promise.withResolvers<void>(), Promise.withResolvers<undefined>()];
  let [wasConnected, isClosed] = [false, false];
  const receive = async (socket: typeof shell | typeof iopub) => {
    for (let taken = 0; taken < MESSAGES_A_TURN && !isClosed && socket.readable; taken++) {
      const message = wire.unpack(await socket.receive());
      if (!message) continue;
      const request = message.parentId === waiting?.id ? waiting : undefined;
      if (socket !== iopub) request?.reply(message.content);
      else if (message.type !== "status") listener(message);
      else if (message.content.execution_state === "busy") request?.busy();
      else request?.idle();
    }
  };
  // Deno misses some of the addon's wake-ups, so nothing waits for a socket: each is asked in turn.
  let timer: ReturnType<typeof setTimeout> | undefined;
  const poll = () => {
    clearTimeout(timer);
    if (isClosed) return;
    timer = setTimeout(poll, waiting || !wasConnected ? BUSY_POLL_MS : IDLE_POLL_MS);
    for (const socket of [shell, control, iopub]) receive(socket).catch(onLost);
    if (shell.writable) connected.resolve(void (wasConnected = true));
    else if (wasConnected) onLost();
  };
  poll();
  /** `done` gives the reply once its outputs are in, or nothing if the client closes first. */
  const ask = (type: string, content: Fields, channel: "shell" | "control" = "shell") => {
    const { id, frames } = wire.pack(type, content);
    const [reply, busy, idle] = [
      Promise.withResolvers<Fields>(),
      Promise.withResolvers<void>(),
      Promise.withResolvers<void>(),
    ];
    waiting = { id, reply: reply.resolve, busy: busy.resolve, idle: idle.resolve };
    if (!isClosed) ({ shell, control })[channel].send(frames).catch(() => {});
    poll();
    const done = Promise.race([idle.promise.then(() => reply.promise), closed.promise]);
    done.then(() => waiting = waiting?.id === id ? undefined : waiting);
    return { reply: reply.promise, begun: busy.promise, done };
  };
  let begun = Promise.resolve();
  const run = (request: Fields) => {
    const defaults = { silent: false, user_expressions: {}, allow_stdin: false, stop_on_error: false };
    const asked = ask("execute_request", { ...defaults, ...request });
    begun = asked.begun;
    return asked.done;
  };
  const execute: Kernel["execute"] = async (code, { isScratch }) => {
    const reply = await run({ code, store_history: !isScratch });
    return !reply ? "died" : reply.status === "ok" ? "ok" : "error";
  };
  /** For an IPython kernel. It binds no name there, and shows nothing to the kernel's other clients. */
  const inspect: Kernel["inspect"] = async (question) => {
    const call = `own["${question}"](get_ipython().user_ns, get_ipython().user_ns_hidden).encode().hex()`;
    const answer = `(lambda own: __import__("builtins").exec(${
      JSON.stringify(kernel_inspect)
    }, own) or ${call})({})`;
    const reply = await run({ code: "", silent: true, store_history: false, user_expressions: { answer } });
    const text = textOf(fieldsOf(fieldsOf(fieldsOf(reply?.user_expressions).answer).data)["text/plain"]);
    return Buffer.from(text.slice(1, -1), "hex").toString() || undefined;
  };
  const tell = (type: string, content: Fields) => {
    if (!isClosed) control.send(wire.pack(type, content).frames).catch(() => {});
  };
  return {
    connected: connected.promise,
    ask,
    tell,
    execute,
    inspect,
    /** Waits until the code is running, since the kernel may first be busy with someone else's. */
    interrupt: () => void begun.then(() => tell("interrupt_request", {})),
    close() {
      isClosed = true;
      clearTimeout(timer);
      closed.resolve(undefined);
      for (const socket of [shell, control, iopub]) socket.close();
    },
  };
}
