import { join } from "node:path";
import { portableRelative, typedPath } from "../../support/paths.ts";
import { quote } from "../code/text.ts";
import type { Addition, PackageSpec } from "../project/spec.ts";
import { withConstants } from "../project/templates.ts";
import dag from "../template/dags/dag.py" with { type: "text" };
import { engineDefaults, rootOption } from "./keywords.ts";
import type { Step } from "./types.ts";

/** `dags/<package>.py`, with a task for each step. */
export function airflow(project: PackageSpec, steps: Step[]): Addition {
  const { package: name, out, cwd, root = cwd } = project;
  const text = withConstants(dag, {
    PACKAGE: quote(name),
    NEEDS: pythonOf(Object.fromEntries(steps.map(({ name, needs }) => [name, needs]))),
    DEFAULTS: pythonOf(engineDefaults(project)),
    ROOT_OPTION: quote(rootOption(project)),
    FROM_PACKAGE: quote(portableRelative(out, root)),
  });
  const variable = (what: string) => `\`${name.toUpperCase()}_${what}\``;
  return {
    files: new Map([[`dags/${name}.py`, text]]),
    readme: [
      "## Airflow",
      `\`dags/${name}.py\` is a DAG for Airflow 3. Its workers need no library of this package: ${
        variable("PYTHON")
      } names the Python that has it installed, ${variable("ROOT")} the folder of the data, and ${
        variable("WORK")
      } a work folder that all workers share.`,
    ],
    nextSteps: [
      `Point Airflow at ${typedPath(join(out, "dags"))}, and try it with \`airflow dags test ${name}\`.`,
    ],
  };
}

function pythonOf(value: unknown): string {
  if (typeof value === "string") return quote(value);
  if (Array.isArray(value)) return `[${value.map(pythonOf).join(", ")}]`;
  if (value === null || typeof value === "boolean") {
    return { null: "None", true: "True", false: "False" }[`${value}`];
  }
  if (typeof value !== "object") return String(value);
  return `{${Object.entries(value).map(([key, item]) => `${quote(key)}: ${pythonOf(item)}`).join(", ")}}`;
}
