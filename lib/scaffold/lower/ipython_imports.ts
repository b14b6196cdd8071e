import { boundName, type Import, importsIn, importStatements, rootOf } from "../code/imports.ts";
import { replace } from "../code/insert.ts";
import type { Step } from "../code/step.ts";

/** Calls that make IPython's shell do something, for which no stand-in will do. */
const DRIVES_SHELL = /\.(run_\w+|magic|system|getoutput|push|ex|ev|user_ns|register_magics?\w*)\b/;

export function needsRealIPython(steps: readonly Step[]): Step | undefined {
  const asksForShell = steps.some((step) => step.uses.some((use) => use.name === "get_ipython"));
  return steps.find((step) =>
    asksForShell &&
      step.nodes("attribute").some((node) =>
        DRIVES_SHELL.test(node.text.slice(node.children[0].text.length)) &&
        /ip|shell/i.test(node.children[0].text)
      ) ||
    step.nodes("import_from_statement").some((node) => node.text.includes("IPython.core.magic"))
  );
}

/** Imports the package's stand-ins in place of IPython, or with `keepsIPython` only its own way to a real shell. */
export function withStandIns(step: Step, packageName: string, keepsIPython: boolean): Step[] {
  const support = `${packageName}.support`;
  const standIn = (one: Import): Import => {
    const { module, member, alias } = one;
    if (
      /^tqdm\.(notebook|_tqdm_notebook)$/.test(module) ||
      module === "tqdm" && /notebook|tnrange/.test(member ?? "")
    ) {
      return member
        ? { module: "tqdm.auto", member: /range/.test(member) ? "trange" : "tqdm", alias: boundName(one) }
        : one;
    }
    if (rootOf(one) !== "IPython") return one;
    if (keepsIPython) return member === "get_ipython" ? { ...one, module: `${support}.magics` } : one;
    const file = /\.display(_functions)?$/.test(module) && (member || alias) ? "rich" : "ipython";
    if (!member) return { module: support, member: file, alias: boundName(one) };
    return { ...one, module: `${support}.${file === "rich" && member === "display" ? "display" : file}` };
  };
  const imports = step.nodes("import_statement", "import_from_statement").flatMap((statement) => {
    const before = importsIn(statement);
    const after = before.map(standIn);
    if (after.every((one, at) => one === before[at])) return [];
    return [replace(statement, importStatements(after).join("; "))];
  });
  // Plotly refuses this call without IPython, and it only prepares the browser.
  const setUp = step.nodes("call").filter((call) => /\binit_notebook_mode$/.test(call.children[0].text));
  return step.edited([...imports, ...setUp.map((call) => replace(call, "None"))]);
}
