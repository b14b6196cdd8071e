import { quote } from "../code/text.ts";
import { pythonCommand } from "../project/automation.ts";
import type { Addition, PackageSpec } from "../project/spec.ts";
import { withConstants } from "../project/templates.ts";
import step from "../template/commands/step.py" with { type: "text" };
import listing from "../template/commands/steps.py" with { type: "text" };
import values from "../template/support/values.py" with { type: "text" };
import work from "../template/support/work.py" with { type: "text" };
import { airflow } from "./airflow.ts";
import { dvc } from "./dvc.ts";
import { rootKeyword } from "./keywords.ts";
import type { Step } from "./types.ts";

/** The commands `steps` and `step`, and the engine's file. `wrappers` are those of the command line. */
export function stepsAdditions(project: PackageSpec, steps: Step[], wrappers: string[]): Addition[] {
  const engine = project.engine === "dvc" ? dvc : project.engine === "airflow" ? airflow : undefined;
  return [commands(project, steps, wrappers, !!engine), ...engine ? [engine(project, steps)] : []];
}

function commands(project: PackageSpec, steps: Step[], wrappers: string[], hasEngine: boolean): Addition {
  const { package: name } = project;
  const files = {
    "steps/__init__.py": tableOf(steps),
    "commands/step.py": withConstants(step, {
      ROOT: quote(rootKeyword(project)),
      WRAPPERS: `[${wrappers.map(quote).join(", ")}]`,
    }),
    "commands/steps.py": listing,
    "support/values.py": values,
    "support/work.py": work,
  };
  const python = `${pythonCommand(project)} -m ${name}`;
  return {
    files: new Map(Object.entries(files).map(([path, text]) => [`src/${name}/${path}`, text])),
    readme: [
      "## Steps",
      "Each step runs by itself, and has a module in `steps/`. They pass their values through a work folder, which git ignores.",
      `\`\`\`sh\n${python} steps\n${python} step ${steps[0].name}\n\`\`\``,
      "After you change how `run()` calls a function, change its step's `run_step()` too. The test proves both.",
    ],
    nextSteps: hasEngine ? [] : [`List the steps with \`${python} steps\`.`],
  };
}

function tableOf(steps: Step[]): string {
  const rows = steps.map(({ name, notebook, cells, needs }) =>
    `    ${quote(name)}: ${JSON.stringify({ needs, cells, notebook })},\n`
  );
  return `"""The steps, in an order that runs. \`notebook\` names the module whose \`run()\` a step is a part of."""

STEPS: dict = {\n${rows.join("")}}\n`;
}
