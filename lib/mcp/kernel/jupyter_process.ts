import { spawn } from "node:child_process";
import { join } from "node:path";
import type { Kernelspec } from "../../running/environment/kernelspec.ts";

/**
 * Becomes the kernel, and leaves a shell behind that waits on a pipe from us. However we end, the pipe closes,
 * and that shell removes the sockets' folder and kills the process group.
 */
const GUARDED_START = `exec 3<&0 </dev/null
(trap '' INT; read -r _ <&3; rm -rf -- "$0"; kill -s KILL -- -$$) >/dev/null 2>&1 &
exec "$@" 3<&-`;

/** Starts a kernelspec's program on Unix sockets that only this user can reach. */
export function launchKernel(spec: Kernelspec, cwd: string) {
  // A socket's path may have about 100 characters.
  const folder = Deno.makeTempDirSync({
    prefix: "nbproof-",
    dir: (Deno.env.get("TMPDIR") ?? "").length > 60 ? "/tmp" : undefined,
  });
  const [file, ip] = [join(folder, "connection.json"), join(folder, "socket")];
  const ports = { shell_port: 1, iopub_port: 2, stdin_port: 3, control_port: 4, hb_port: 5 };
  const connection = {
    transport: "ipc",
    ip,
    ...ports,
    key: crypto.randomUUID(),
    signature_scheme: "hmac-sha256",
    kernel_name: spec.name,
  };
  Deno.writeTextFileSync(file, JSON.stringify(connection), { mode: 0o600 });
  const argv = spec.argv.map((word) =>
    word.replaceAll("{connection_file}", () => file).replaceAll("{resource_dir}", () => spec.dir)
  );
  const env = { ...Deno.env.toObject(), ...spec.env };
  const child = spawn("/bin/sh", ["-c", GUARDED_START, folder, ...argv], {
    cwd,
    env,
    detached: true,
    stdio: ["pipe", "ignore", "pipe"],
  });
  let lastWords = "";
  child.stderr.on("data", (chunk) => lastWords = (lastWords + chunk).slice(-500));
  child.stdin.on("error", () => {});
  const release = () => void child.stdin.destroy();
  const ended = new Promise<string>((resolve) => {
    child.on("error", (error) => resolve(error.message));
    child.on("exit", release);
    child.on("exit", (code, signal) => {
      const how = signal ? `it was ended by ${signal}` : `it exited with code ${code}`;
      // A moment for the last of its stderr.
      setTimeout(() => resolve([how, lastWords.trim()].filter(Boolean).join(": ")), 50);
    });
  });
  return { pid: child.pid ?? NaN, ended, connection, kill: release };
}
