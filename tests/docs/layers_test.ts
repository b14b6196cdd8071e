import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { filesBelow } from "../proof/scenes.ts";
import { ROOT } from "../support/project.ts";

/** By each TypeScript file in a folder of `lib/`, those that it imports, for their types alone too. */
const IMPORTS = new Map(
  Object.entries(filesBelow(join(ROOT, "lib"))).filter(([name]) => /\/.*\.ts$/.test(name)).map((
    [name, text],
  ) => [
    join(name),
    [...text.matchAll(/(?:from |import\(\s*)"(\.[^"]+\.ts)"/g)].map(([, path]) => join(dirname(name), path)),
  ]),
);

Deno.test("imports run down the table of the architecture", () => {
  const table = Deno.readTextFileSync(join(ROOT, "docs/architecture.md")).matchAll(/^\| `([\w/]+)`/gm);
  const layers = [...table].map(([, folder]) => join(folder, "/")).reverse();
  const layerOf = (path: string) => layers.findIndex((folder) => path.startsWith(folder));
  const upward = [...IMPORTS].flatMap(([name, targets]) =>
    targets.filter((target) => layerOf(name) === -1 || layerOf(target) > layerOf(name))
      .map((target) => `${name} imports ${target}`)
  );
  assert.ok(IMPORTS.size > 100);
  assert.deepEqual(upward, []);
});

Deno.test("no file imports itself through others", () => {
  const [done, cycles] = [new Set<string>(), [] as string[]];
  const visit = (name: string, trail: string[]) => {
    if (trail.includes(name)) return cycles.push([...trail.slice(trail.indexOf(name)), name].join(" > "));
    if (done.has(name)) return;
    for (const target of new Set(IMPORTS.get(name))) visit(target, [...trail, name]);
    done.add(name);
  };
  for (const name of IMPORTS.keys()) visit(name, []);
  assert.deepEqual(cycles, []);
});
