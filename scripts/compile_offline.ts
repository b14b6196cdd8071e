// Builds the binary where `deno compile` cannot download its runtime. Deno 1.41 can be its own runtime, so it
// compiles the bundle behind a prelude. The argument is the output, dist/nbproof by default.
import { dirname, join, resolve } from "node:path";
import { exists } from "../lib/support/paths.ts";
import { PERMISSIONS } from "../lib/support/self.ts";
import { which } from "../lib/support/which.ts";
import { ASSETS, readAsset } from "../wasm/assets.ts";
import { bundle } from "./bundle.ts";
import { fail, ROOT, run } from "./shell.ts";

const output = resolve(Deno.args[0] ?? join(ROOT, "dist/nbproof"));
const prefix = join(ROOT, "dist/deno-1.41");
const oldDeno = join(prefix, "bin/deno");
if (!exists(oldDeno)) {
  const micromamba = which("micromamba") ?? fail("This needs micromamba. Online, use `deno task compile`.");
  await run([
    micromamba,
    "create",
    "--yes",
    "--quiet",
    "--prefix",
    prefix,
    "-c",
    "conda-forge",
    "deno=1.41.0",
  ]);
}

const folder = Deno.makeTempDirSync({ prefix: "nbproof-offline-" });

// Deno checks every embedded module at each start, so the assets follow the runtime instead, and are read from there.
const runtime = join(folder, "runtime");
Deno.copyFileSync(oldDeno, runtime);
await run([Deno.execPath(), "install", "--quiet"]);
const places: Record<string, [offset: number, size: number]> = {};
for (const name of ASSETS) {
  const bytes = await readAsset(name);
  places[name] = [Deno.statSync(runtime).size, bytes.length];
  Deno.writeFileSync(runtime, bytes, { append: true });
}
const reader = Deno.readTextFileSync(join(ROOT, "scripts/offline/assets.js"));
await bundle(folder, `${reader}\nexport const readAsset = readerOf(${JSON.stringify(places)});`);

// Its V8 is Chrome 121's, which lacks some syntax, such as `using`.
const esbuild = [Deno.execPath(), "run", "--quiet", "--no-config", "-A", "npm:esbuild@0.25.5"];
const lowering = [
  "--target=chrome121",
  "--minify-whitespace",
  "--outdir=.",
  "--allow-overwrite",
  "--log-level=error",
];
await run([...esbuild, ...lowering, "*.js"], { cwd: folder });
for (const path of [...Deno.readDirSync(folder)].map(({ name }) => join(folder, name))) {
  if (!path.endsWith(".js")) continue;
  Deno.writeTextFileSync(
    path,
    Deno.readTextFileSync(path).replaceAll('from"node:buffer"', 'from"./buffer.js"'),
  );
}
for (const name of ["prelude.js", "buffer.js"]) {
  Deno.copyFileSync(join(ROOT, "scripts/offline", name), join(folder, name));
}
Deno.writeTextFileSync(join(folder, "entry.js"), `import "./prelude.js";\nimport "./main.js";\n`);

// Deno 1.41 has no permission named homedir, and calls FsFile's sync methods unstable.
const flags = [...PERMISSIONS.map((flag) => flag.replace(",homedir", "")), "--no-prompt", "--unstable-fs"];
// WASM runs too briefly here to repay optimizing it.
flags.push("--v8-flags=--liftoff-only");
Deno.mkdirSync(dirname(output), { recursive: true });
await run([
  oldDeno,
  "compile",
  "--quiet",
  "--no-config",
  "--no-check",
  ...flags,
  "--output",
  output,
  "entry.js",
], {
  cwd: folder,
  env: { DENORT_BIN: runtime, DENO_DIR: join(folder, "cache"), DENO_NO_UPDATE_CHECK: "1" },
});
Deno.removeSync(folder, { recursive: true });
console.log(`Wrote ${output}`);
