import { pythonCommand } from "../project/automation.ts";
import type { Addition, PackageSpec } from "../project/spec.ts";
import { TEMPLATES } from "../project/templates.ts";
import { PREDICTOR_FILES } from "./templates.ts";

/** What a package with a predictor has beside `predictor.py`. Where none could be derived, one that is written by hand can use it. */
export function predictorAddition(project: PackageSpec, predictions: string): Addition {
  const { package: name, code } = project;
  const files = { ...PREDICTOR_FILES, "support/__init__.py": TEMPLATES["support/__init__.py"] };
  const python = `${pythonCommand(project)} -m ${name}`;
  const [train, score] = [
    `${python} --out results`,
    `${python} predict new.csv --model results/predictor.joblib --out scored.csv`,
  ];
  return {
    files: new Map(Object.entries(files).map(([path, text]) => [`src/${name}/${path}`, text])),
    dependencies: ["joblib"],
    readme: [
      "## Scoring new rows",
      `The first command trains, and saves all that was learned. The second writes the rows with a column \`${predictions}\`.`,
      `\`\`\`sh\n${train}\n${score}\n\`\`\``,
      "In Python, `run().predictor.predict(rows)` takes a frame of raw rows.",
    ],
    nextSteps: code.unpredicted ? [] : [`Train with \`${train}\`, then score new rows with \`${score}\`.`],
  };
}
