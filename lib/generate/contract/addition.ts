import type { Addition, PackageSpec } from "../project/spec.ts";
import { TEMPLATES } from "../project/templates.ts";
import checks from "../template/contract/checks.py" with { type: "text" };
import failures from "../template/contract/contract_failures.py" with { type: "text" };

/** What a package with a contract has beside `contract.py`. */
export function contractAddition({ package: name }: PackageSpec): Addition {
  const files = {
    "checks.py": checks,
    "contract_failures.py": failures,
    "__init__.py": TEMPLATES["support/__init__.py"],
  };
  return {
    files: new Map(Object.entries(files).map(([path, text]) => [`src/${name}/support/${path}`, text])),
    dependencies: ["pandera"],
    wrappers: ["contract_failures"],
    readme: [
      "## Input tables",
      `\`src/${name}/contract.py\` says what the code needs of each input table, which is checked as it is read.`,
    ],
  };
}
