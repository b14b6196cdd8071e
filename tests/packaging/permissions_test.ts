import assert from "node:assert/strict";
import { join } from "node:path";
import config from "../../deno.json" with { type: "json" };
import { DENO_FLAGS } from "../../lib/support/self.ts";
import { ROOT } from "../support/project.ts";

Deno.test("the task and the manual give the product's permissions and tuning", () => {
  for (const text of [config.tasks.nbproof, Deno.readTextFileSync(join(ROOT, "docs/install.md"))]) {
    assert.deepEqual(text.match(/--(allow-(?!side)|v8-flags)[\w=,-]+/g), DENO_FLAGS);
  }
});

Deno.test("the tests, like the product, have no network", () => {
  assert.notEqual(Deno.permissions.querySync({ name: "net" }).state, "granted");
});
