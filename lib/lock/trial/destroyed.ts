import type { Compared } from "../compare/compare.ts";
import type { Ran } from "../../running/record/run.ts";

/** What a candidate did to existing files, and the notebook did not, counts as files that differ. */
export function withDestroyed(compared: Compared[], destroyed: Ran["destroyed"]): Compared[] {
  const names = new Set(destroyed.map(({ name }) => name));
  return [
    ...compared.filter(({ reference: { role, name } }) => role !== "file" || !names.has(name)),
    ...destroyed.map(({ name, detail }): Compared => ({
      reference: { name, role: "file", data: null, blobs: [] },
      moved: {},
      outcome: {
        name,
        kind: "file",
        role: "file",
        status: "differs",
        passed: false,
        detail,
        differences: [],
        difference_count: 1,
        left_out: [],
        through_atol: 0,
      },
    })),
  ];
}
