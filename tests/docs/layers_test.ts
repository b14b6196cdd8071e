import assert from "node:assert/strict";
import { dirname, join } from "node:path";
import { filesBelow } from "../proof/scenes.ts";
import { ROOT } from "../support/project.ts";

Deno.test("imports run down the table of the architecture", () => {
  const table = Deno.readTextFileSync(join(ROOT, "docs/architecture.md")).matchAll(/^\| (`\w+`.*?)\|/gm);
  const layers = [...table].flatMap(([, cell]) => cell.match(/\w+/g)!).reverse();
  const layerOf = (path: string) => layers.indexOf(path.split(/[\\/]/)[0]);
  const files = Object.entries(filesBelow(join(ROOT, "lib"))).filter(([name]) => /\/.*\.ts$/.test(name));
  const upward = files.flatMap(([name, text]) =>
    [...text.matchAll(/(?:from |import\(\s*)"(\.[^"]+\.ts)"/g)].map(([, path]) => join(dirname(name), path))
      .filter((target) => layerOf(name) === -1 || layerOf(target) > layerOf(name)).map((target) =>
        `${name} imports ${target}`
      )
  );
  assert.ok(files.length > 100);
  assert.deepEqual(upward, []);
});
