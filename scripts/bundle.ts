// Writes nbproof as plain JavaScript that needs no package: `main.js`, and chunks that load when first used.
// Run as a script, it writes what the wheel holds: that, the assets and the permissions.
import { join, resolve } from "node:path";
import { pathToFileURL } from "node:url";
import config from "../deno.json" with { type: "json" };
import { PERMISSIONS } from "../lib/support/self.ts";
import { ASSETS, readAsset } from "../wasm/assets.ts";
import { ROOT, run } from "./shell.ts";

/** `assetsModule` is JavaScript that takes the place of wasm/assets.ts. */
export async function bundle(folder: string, assetsModule: string): Promise<void> {
  await run([Deno.execPath(), "install", "--quiet"]);
  const scratch = Deno.makeTempDirSync({ prefix: "nbproof-bundle-" });
  const write = (name: string, text: string) => {
    Deno.writeTextFileSync(join(scratch, name), text);
    return pathToFileURL(join(scratch, name)).href;
  };
  try {
    const imports = {
      ...config.imports,
      // An import map, unlike deno.json, needs an entry of its own for the paths inside a package.
      ...Object.fromEntries(
        Object.entries(config.imports).map(([name, to]) => [`${name}/`, `${to.replace("npm:", "npm:/")}/`]),
      ),
      [pathToFileURL(join(ROOT, "wasm/assets.ts")).href]: write("assets.js", assetsModule),
      zeromq: write("zeromq.js", fetchedOnDemand(config.imports.zeromq, ["Dealer", "Subscriber"])),
    };
    const importMap = write("imports.json", JSON.stringify({ imports }));
    const flags = ["--quiet", "--code-splitting", "--import-map", importMap, "--outdir", folder];
    await run([Deno.execPath(), "bundle", ...flags, "main.ts"]);
  } finally {
    Deno.removeSync(scratch, { recursive: true });
  }
}

/** A native addon cannot be bundled. A specifier in a variable keeps Deno from fetching it at start-up. */
function fetchedOnDemand(specifier: string, names: string[]): string {
  return `const specifier = ${JSON.stringify(specifier)};
    export const { ${names.join(", ")} } = await import(specifier);`;
}

if (import.meta.main) {
  const folder = resolve(Deno.args[0]);
  await bundle(
    folder,
    "export const readAsset = (name) => Deno.readFile(new URL(`${name}.bin`, import.meta.url));",
  );
  for (const name of ASSETS) Deno.writeFileSync(join(folder, `${name}.bin`), await readAsset(name));
  Deno.writeTextFileSync(join(folder, "permissions.txt"), `${PERMISSIONS.join("\n")}\n`);
}
