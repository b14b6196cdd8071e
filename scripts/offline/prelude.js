// Gives Deno 1.41 the parts of Deno 2 that nbproof and its libraries use. Only the offline binary runs it.
import { Buffer } from "node:buffer";
import process from "node:process";
import { clearImmediate, setImmediate } from "node:timers";

Object.assign(globalThis, { Buffer, process, setImmediate, clearImmediate, global: globalThis });
Deno.build = { ...Deno.build, standalone: true };
Deno.errors = { ...Deno.errors, NotCapable: Deno.errors.PermissionDenied };

// It gives this one in kB, so no two runs would ever be thought to fit side by side.
const { systemMemoryInfo } = Deno;
Deno.systemMemoryInfo = () => {
  const info = systemMemoryInfo();
  return { ...info, available: info.available * 1024 };
};

function provide(owner, methods) {
  for (const [name, value] of Object.entries(methods)) {
    Object.defineProperty(owner, name, { value, writable: true, configurable: true });
  }
}

const viewOf = (bytes) => Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);

provide(Uint8Array, {
  fromBase64: (text) => new Uint8Array(Buffer.from(text, "base64")),
  fromHex: (text) => new Uint8Array(Buffer.from(text, "hex")),
});
provide(Uint8Array.prototype, {
  toBase64() {
    return viewOf(this).toString("base64");
  },
  toHex() {
    return viewOf(this).toString("hex");
  },
});
for (const body of [Blob, Response]) {
  provide(body.prototype, {
    async bytes() {
      return new Uint8Array(await this.arrayBuffer());
    },
  });
}
provide(RegExp, {
  escape: (text) => text.replace(/[\\^$.*+?()[\]{}|/-]/g, (sign) => `\\x${sign.charCodeAt(0).toString(16)}`),
});

// It has only a lock that waits. Each wait takes a thread, so there is at most one for a file.
const awaited = new Set();
provide(Deno.FsFile.prototype, {
  async tryLock(exclusive) {
    const { ino, birthtime } = this.statSync();
    const key = `${ino} ${birthtime?.getTime()}`;
    if (awaited.has(key)) return false;
    awaited.add(key);
    const locked = this.lock(exclusive).then(() => true).finally(() => awaited.delete(key));
    locked.catch(() => {});
    return await Promise.race([locked, new Promise((resolve) => setTimeout(resolve, 200, false))]);
  },
});
