// Writes nbproof as plain JavaScript that needs no package: `main.js`, and chunks that load when first used.
import { Buffer } from "node:buffer";
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import config from "../deno.json" with { type: "json" };
import { PERMISSIONS } from "../lib/support/self.ts";
import { ASSETS, readAsset } from "../wasm/assets.ts";
import { ROOT, run } from "./shell.ts";

export async function bundle(folder: string): Promise<void> {
  const deno = Deno.execPath();
  await run([deno, "install", "--quiet"]);
  const scratch = Deno.makeTempDirSync({ prefix: "nbproof-bundle-" });
  const write = (name: string, text: string) => {
    Deno.writeTextFileSync(join(scratch, name), text);
    return pathToFileURL(join(scratch, name)).href;
  };
  try {
    for (const name of ASSETS) {
      write(`${name}.js`, `export default "${Buffer.from(await readAsset(name)).toString("base64")}";`);
    }
    const imports = {
      ...config.imports,
      // An import map, unlike deno.json, needs an entry of its own for the paths inside a package.
      ...Object.fromEntries(
        Object.entries(config.imports).map(([name, to]) => [`${name}/`, `${to.replace("npm:", "npm:/")}/`]),
      ),
      [pathToFileURL(join(ROOT, "wasm/assets.ts")).href]: write("assets.js", embeddedAssets()),
      zeromq: write("zeromq.js", fetchedOnDemand(config.imports.zeromq, ["Dealer", "Subscriber"])),
    };
    const importMap = write("imports.json", JSON.stringify({ imports }));
    const flags = ["--quiet", "--code-splitting", "--import-map", importMap, "--outdir", folder];
    await run([deno, "bundle", ...flags, "main.ts"]);
    Deno.writeTextFileSync(join(folder, "permissions.txt"), `${PERMISSIONS.join("\n")}\n`);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

function embeddedAssets(): string {
  const loaders = ASSETS.map((name) => `${name}: () => import("./${name}.js")`);
  return `const LOADERS = { ${loaders.join(", ")} };
    export const readAsset = async (name) => Uint8Array.fromBase64((await LOADERS[name]()).default);`;
}

/** A native addon cannot be bundled. A specifier in a variable keeps Deno from fetching it at start-up. */
function fetchedOnDemand(specifier: string, names: string[]): string {
  return `const specifier = ${JSON.stringify(specifier)};
    export const { ${names.join(", ")} } = await import(specifier);`;
}

if (import.meta.main) await bundle(resolve(Deno.args[0]));
