// Writes nbproof as plain JavaScript that needs no package: `main.js`, and chunks that load when first used.
// Run as a script, it writes what the wheel holds: that, the assets and Deno's flags.
import { cpSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import config from "../deno.json" with { type: "json" };
import { DENO_FLAGS } from "../lib/support/self.ts";
import { ASSETS, readAsset } from "../wasm/assets.ts";
import { pushedSource } from "./source.ts";
import { ROOT, run } from "./shell.ts";

const READS_ASSETS =
  "export const readAsset = (name) => Deno.readFile(new URL(`assets/${name}.bin`, import.meta.url));";
const LOADS_ADDON = `import { createRequire } from "node:module";
  export default createRequire(import.meta.url)("./assets/zeromq.node");`;

/**
 * `assetsModule` is JavaScript that takes the place of wasm/assets.ts. With `hasAddon`, ZeroMQ is bundled, and loads
 * assets/zeromq.node. Otherwise Deno fetches its package on first use.
 */
export async function bundle(folder: string, assetsModule: string, hasAddon = false): Promise<void> {
  await run([Deno.execPath(), "install", "--quiet"]);
  const scratch = Deno.makeTempDirSync({ prefix: "nbproof-bundle-" });
  const write = (name: string, text: string) => {
    Deno.writeTextFileSync(join(scratch, name), text);
    return pathToFileURL(join(scratch, name)).href;
  };
  try {
    if (hasAddon) {
      cpSync(zeroMqPath("lib"), join(scratch, "zeromq"), { recursive: true });
      write("zeromq/load-addon.js", LOADS_ADDON);
    }
    const zeroMq = hasAddon
      ? `export { Dealer, Subscriber } from "./zeromq/index.js";`
      : fetchedOnDemand(config.imports.zeromq, ["Dealer", "Subscriber"]);
    const imports = {
      ...config.imports,
      // An import map, unlike deno.json, needs an entry of its own for the paths inside a package.
      ...Object.fromEntries(
        Object.entries(config.imports).map(([name, to]) => [`${name}/`, `${to.replace("npm:", "npm:/")}/`]),
      ),
      [pathToFileURL(join(ROOT, "wasm/assets.ts")).href]: write("assets.js", assetsModule),
      zeromq: write("zeromq.js", zeroMq),
    };
    const importMap = write("imports.json", JSON.stringify({ imports }));
    const flags = ["--quiet", "--code-splitting", "--import-map", importMap, "--outdir", folder];
    await run([Deno.execPath(), "bundle", ...flags, "main.ts"]);
    await noteSource(join(folder, "main.js"));
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

/** A native addon cannot be bundled. A specifier in a variable keeps Deno from fetching it at start-up. */
function fetchedOnDemand(specifier: string, names: string[]): string {
  return `const specifier = ${JSON.stringify(specifier)};
    export const { ${names.join(", ")} } = await import(specifier);`;
}

/** The bundle and its assets. With a target of `deno compile`, those include that system's build of ZeroMQ. */
export async function bundleWithAssets(folder: string, target?: string): Promise<void> {
  await bundle(folder, READS_ASSETS, target !== undefined);
  Deno.mkdirSync(join(folder, "assets"));
  for (const name of ASSETS) Deno.writeFileSync(join(folder, "assets", `${name}.bin`), await readAsset(name));
  if (target) Deno.copyFileSync(addonFor(target), join(folder, "assets", "zeromq.node"));
}

function addonFor(target: string): string {
  const [system, build] = target.includes("windows")
    ? ["win32", "msvc-115"]
    : target.includes("darwin")
    ? ["darwin", "libc-115"]
    : ["linux", "glibc-127"];
  const cpu = target.startsWith("aarch64") ? "arm64" : "x64";
  return zeroMqPath(`build/${system}/${cpu}/node/${build}-Release/addon.node`);
}

function zeroMqPath(path: string): string {
  return fileURLToPath(new URL(`../${path}`, import.meta.resolve("zeromq")));
}

/** Generated workflows install nbproof from there, so that the user need not name it. */
async function noteSource(main: string): Promise<void> {
  const source = await pushedSource();
  if (!source) return;
  const note = `Deno.env.get("NBPROOF_SOURCE") || Deno.env.set("NBPROOF_SOURCE", ${
    JSON.stringify(source)
  });\n`;
  Deno.writeTextFileSync(main, note + Deno.readTextFileSync(main));
}

if (import.meta.main) {
  const folder = resolve(Deno.args[0]);
  await bundleWithAssets(folder);
  Deno.writeTextFileSync(join(folder, "flags.txt"), `${DENO_FLAGS.join("\n")}\n`);
}
