import assert from "node:assert/strict";
import { describePackages } from "../../lib/running/environment/packages.ts";
import { Project } from "../support/project.ts";

Deno.test("what a library loads is a dependency, unless it is pytest and the code does not import it", () => {
  using project = new Project({
    "pandas-1.dist-info/METADATA": "",
    "xlrd-1.dist-info/METADATA": "",
    "pytest-1.dist-info/METADATA": "Requires-Dist: pluggy",
    "pluggy-1.dist-info/METADATA": "",
  });
  const needed = (...imported: string[]) => {
    const loaded = ["pandas", "xlrd", "pytest", "pluggy"];
    const { direct, indirect } = describePackages([project.dir], loaded, new Set(imported));
    return Object.keys({ ...direct, ...indirect });
  };
  assert.deepEqual(needed("pandas"), ["pandas", "xlrd"]);
  assert.deepEqual(needed("pandas", "pytest"), ["pandas", "pytest", "xlrd", "pluggy"]);
});
