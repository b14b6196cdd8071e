import { join } from "node:path";
import type { Parameter } from "../../source/program/parameters.ts";
import type { ParameterValues } from "../../running/record/subject.ts";
import type { Change, Input } from "./input_files.ts";

const MOST_TRIED_ALONE = 4;
/** The most telling first. The rest are for a notebook that rejects it, or that it leaves unmoved. */
const CHANGES: Change[] = [
  { values: true, drop: "last" },
  { values: true },
  { values: false, drop: "last" },
  { values: false, drop: "first" },
];

/** Other inputs for one run. */
export interface VariedInputs {
  /** By the name of an input, the file that stands in for it. */
  files: Map<string, string>;
  parameters: ParameterValues;
}

export const UNVARIED: VariedInputs = { files: new Map(), parameters: {} };

export function namesOf({ files, parameters }: VariedInputs): string[] {
  return [...files.keys(), ...Object.entries(parameters).map(([name, [, value]]) => `${name}=${value}`)];
}

/** Ways to vary the files, each written to `scratch` when its turn comes. */
export async function* variedFiles(
  inputs: Map<string, Input>,
  scratch: string,
): AsyncGenerator<VariedInputs> {
  const most = [...inputs.values()].reduce((most, { rows }) => Math.max(most, rows), 0);
  const alone = inputs.size > 1
    ? [...inputs].sort((a, b) => b[1].rows - a[1].rows).slice(0, MOST_TRIED_ALONE)
    : [];
  const plans = [
    ...CHANGES.map((change) => [change, [...inputs]] as const),
    ...alone.map((input) => [CHANGES[1], [input]] as const),
  ];
  for (const [{ values, drop }, chosen] of plans) {
    const [folder, files] = [Deno.makeTempDirSync({ dir: scratch }), new Map<string, string>()];
    for (const [name, input] of chosen) {
      // A shorter table is likely to be looked up by the longest, and so keeps its rows.
      const change = { values, drop: input.isList || input.rows === most ? drop : undefined };
      const target = join(folder, String(files.size));
      if (await input.write(change, target)) files.set(name, target);
    }
    if (files.size) yield { files, parameters: {} };
  }
}

/** Ways to vary the numeric parameters: all one way, all the other way, then each alone. */
export function variedParameters(known: Parameter[], locked: ParameterValues): VariedInputs[] {
  const numeric = known.flatMap(({ name, type, default: usual }) => {
    const [kind, value] = locked[name] ?? [type, usual];
    if (typeof value !== "number" || !Number.isFinite(value)) return [];
    if (kind === "float") return [{ name, kind, others: [otherFloat(value, 0.9), otherFloat(value, 1.1)] }];
    const step = (value < 0 ? -1 : 1) * Math.max(1, Math.floor(Math.abs(value) / 10000));
    return Number.isSafeInteger(value + step) ? [{ name, kind, others: [value + step, value - step] }] : [];
  });
  const way = (chosen: typeof numeric, at: number): VariedInputs => ({
    files: new Map(),
    parameters: Object.fromEntries(chosen.map(({ name, kind, others }) => [name, [kind, others[at]]])),
  });
  const alone = numeric.length > 1 ? numeric.slice(0, MOST_TRIED_ALONE).map((one) => way([one], 0)) : [];
  return numeric.length ? [way(numeric, 0), way(numeric, 1), ...alone] : [];
}

function otherFloat(value: number, factor: number): number {
  return value ? Number((value * factor).toPrecision(12)) : 0.1;
}
