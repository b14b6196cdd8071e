// What `--revive` costs: the environments that it builds for a notebook, what stays in the cache, and what a second command builds.
//
//   deno run -A bench/revival.ts NOTEBOOK...
//
// It needs uv, and installs packages. A notebook runs where it lies: give a copy.
import { basename, dirname, join, resolve } from "node:path";
import { bytesIn } from "../lib/running/environment/cache.ts";
import { cachePath } from "../lib/running/environment/tools.ts";
import { entriesOf, makeLink, withScratch } from "../lib/support/file_system.ts";
import { selfCommand } from "../lib/support/self.ts";
import { byteSize } from "../lib/support/text.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { median, printTable } from "./measure.ts";

const python = await virtualenvWith("examples/requirements.txt");
const rows = [["notebook", "revived", "built", "kept", "in the cache", "seconds", "built by a check"]];
for (const notebook of Deno.args.map((path) => resolve(path))) {
  await withScratch(async (cache) => {
    // Each notebook starts with no environments, but need not fetch its Pythons again.
    Deno.mkdirSync(cachePath("pythons"), { recursive: true });
    makeLink(cachePath("pythons"), join(cache, "pythons"));
    const [program, ...first] = selfCommand();
    const nbproof = (...args: string[]) =>
      new Deno.Command(program, {
        args: [...first, ...args],
        cwd: dirname(notebook),
        env: { NBPROOF_CACHE_DIR: cache },
      }).output();
    const environments = join(cache, "environments");

    const started = performance.now();
    const { success, stdout } = await nbproof("capture", notebook, "--revive", "--python", python, "--json");
    const seconds = (performance.now() - started) / 1000;
    const built = new TextDecoder().decode(stdout).match(/Attempt \d+ of/g)?.length ?? 0;
    const [kept, bytes] = [entriesOf(environments).length, bytesIn(environments)];
    await nbproof("check", notebook);
    const byCheck = entriesOf(environments).length - kept;
    rows.push(
      [basename(notebook), success ? "yes" : "no", built, kept, byteSize(bytes), seconds.toFixed(1), byCheck]
        .map(String),
    );
  });
}
printTable(rows);
const revived = rows.filter(([, isRevived]) => isRevived === "yes");
console.log(`Median built for a revived notebook: ${median(revived.map(([, , built]) => Number(built)))}`);
