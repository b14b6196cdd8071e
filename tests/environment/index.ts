import { delimiter, dirname, join } from "node:path";
import { pathToFileURL } from "node:url";
import { strToU8, zipSync } from "fflate";
import { which } from "../../lib/support/which.ts";
import { Project, PYTHON } from "../support/project.ts";

const UV = which(join(dirname(PYTHON), "uv")) ?? which("uv");
export const NEEDS_UV = { ignore: Deno.build.os === "windows" || (!UV && !Deno.env.get("CI")) };

/** Without `files`, the release is a source archive whose build must never start. */
export type Release = [
  name: string,
  version: string,
  day: string,
  files?: Record<string, string>,
  needs?: string,
];

export function wheelOf([name, version, , files, needs]: Release): Uint8Array {
  const info = `${name.replaceAll("-", "_")}-${version}.dist-info`;
  const all = {
    ...files,
    [`${info}/METADATA`]: `Metadata-Version: 2.1\nName: ${name}\nVersion: ${version}\n${
      needs ? `Requires-Dist: ${needs}\n` : ""
    }`,
    [`${info}/WHEEL`]: "Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n",
  };
  all[`${info}/RECORD`] = [...Object.keys(all), `${info}/RECORD`].map((path) => `${path},,\n`).join("");
  return zipSync(Object.fromEntries(Object.entries(all).map(([path, text]) => [path, strToU8(text)])));
}

const SERVER = `
import http.server, os
class Index(http.server.SimpleHTTPRequestHandler):
    def guess_type(self, path): return "application/vnd.pypi.simple.v1+json"
    def log_request(self, *_):
        with open("requests", "a") as log: print(self.path.split("/")[1], file=log)
server = http.server.ThreadingHTTPServer(("127.0.0.1", 0), Index)
os.write(1, b"%d" % server.server_port)
server.serve_forever()`;

/** A project whose package index is a server on this machine, and whose every Python is the tests' own. */
export class Indexed extends Project {
  #server: Deno.ChildProcess;

  async serving(given: Release[]) {
    const tools = ["ipython", "pytest", "setuptools"].map((name): Release => [name, "1", "2018-01-01", {}]);
    const releases = [...given, ...tools];
    const fileOf = ([name, version, , files]: Release) =>
      `${name.replaceAll("-", "_")}-${version}${files ? "-py3-none-any.whl" : ".tar.gz"}`;
    for (const release of releases) {
      const files = releases.filter(([name]) => name === release[0]).map((one) => (
        { filename: fileOf(one), url: `/${fileOf(one)}`, hashes: {}, "upload-time": `${one[2]}T12:00:00Z` }
      ));
      this.write(`../home/index/${release[0]}/index.html`, JSON.stringify({ name: release[0], files }));
      this.write(`../home/index/${fileOf(release)}`, wheelOf(release));
    }
    const options = {
      args: ["-c", SERVER],
      cwd: join(this.home, "index"),
      stdout: "piped",
      stderr: "null",
    } as const;
    this.#server = new Deno.Command(PYTHON, options).spawn();
    const reader = this.#server.stdout.getReader();
    const port = parseInt(new TextDecoder().decode((await reader.read()).value));
    await reader.cancel();
    const [cache, bin] = [join(this.home, "cache"), join(this.home, "bin")];
    Deno.mkdirSync(bin);
    Deno.symlinkSync(UV, join(bin, "uv"));
    Object.assign(this.env, {
      NBPROOF_CACHE_DIR: cache,
      PATH: [bin, "/usr/bin", "/bin"].join(delimiter),
      UV_DEFAULT_INDEX: `http://127.0.0.1:${port}`,
      UV_CACHE_DIR: join(this.home, "uv"),
      UV_PYTHON_DOWNLOADS: "never",
    });
    this.providePythons();
    return this;
  }

  /** A second index, in a folder and with no upload times. Gives its address. */
  privateIndex(releases: Release[]): string {
    for (const release of releases) {
      const fileOf = ([name, version]: Release) => `${name}-${version}-py3-none-any.whl`;
      const links = releases.filter(([name]) => name === release[0]).map((one) =>
        `<a href="${fileOf(one)}">${fileOf(one)}</a>`
      );
      this.write(`../home/private/${release[0]}/index.html`, links.join(""));
      this.write(`../home/private/${release[0]}/${fileOf(release)}`, wheelOf(release));
    }
    return pathToFileURL(join(this.home, "private")).href;
  }

  providePythons() {
    for (let minor = 7; minor < 30; minor++) {
      const folder = join(this.env.NBPROOF_CACHE_DIR, "pythons", `3.${minor}`, "bin");
      Deno.mkdirSync(folder, { recursive: true });
      Deno.symlinkSync(Deno.realPathSync(PYTHON), join(folder, "python"));
    }
  }

  /** The names that were asked for since the last call. */
  requests(): string[] {
    const names = this.read("../home/index/requests").split("\n").filter(Boolean);
    this.write("../home/index/requests", "");
    return names;
  }

  environments(): number {
    return [...Deno.readDirSync(join(this.env.NBPROOF_CACHE_DIR, "environments"))].length;
  }

  async [Symbol.asyncDispose]() {
    this.#server.kill();
    await this.#server.status;
    this[Symbol.dispose]();
  }
}
