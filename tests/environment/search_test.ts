import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { cluesOf } from "../../lib/running/environment/evidence.ts";
import { daysAfter, looksLikeAge } from "../../lib/running/environment/releases.ts";
import { readNotebook } from "../../lib/source/notebook/read.ts";
import { nextDate } from "../../lib/tasks/revival/dates_to_try.ts";
import { turnsBetween } from "../../lib/tasks/upgrade/bisect.ts";
import { notebookJson, Project } from "../support/project.ts";

const TODAY = "2026-01-01";

Deno.test("a notebook's metadata and pictures say when it ran", async () => {
  using project = new Project();
  const png = Buffer.from("\x89PNG....tEXtSoftware\0Matplotlib version3.3.2, https://", "latin1").toString(
    "base64",
  );
  const json = notebookJson([{
    source: "1",
    outputs: [{ output_type: "display_data", data: { "image/png": png } }],
  }]);
  json.cells[0].metadata.execution = { "iopub.status.idle": "2020-12-24T10:00:00Z" };
  json.metadata.language_info = { name: "python", version: "3.8.5" };
  const clues = await cluesOf(readNotebook(project.write("nb.ipynb", JSON.stringify(json))), {});
  assert.deepEqual(clues.map(({ date }) => date), ["2020-12-24", "2021-02-28", "2021-04-23"]);
});

Deno.test("errors rule dates out, whatever the clues say", () => {
  const clues = [{ date: "2025-05-05", from: "its last commit" }];
  const removed = "AttributeError: module 'numpy' has no attribute 'float'.";
  assert.equal(nextDate(clues, [], removed, TODAY).date, "2022-11-30");
  assert.equal(nextDate(clues, [{ date: "2025-05-05", error: "other" }], "KeyError", TODAY).date, TODAY);
  assert.equal(
    nextDate(clues, [{ date: "2025-05-05", error: "KeyError" }], "KeyError", TODAY).date,
    "2024-05-01",
  );
});

Deno.test("only an error that a library can cause looks like age", () => {
  const aged = (ename: string, evalue: string) => looksLikeAge({ ename, evalue }, false);
  assert.ok(aged("OSError", "'seaborn' not found in the style library and input is not a valid URL or path"));
  assert.ok(
    !aged("OSError", "data.txt not found.") && !aged("NameError", "") && !aged("FileNotFoundError", ""),
  );
});

Deno.test("bisecting finds the day of each output's change, and none before the lock", async () => {
  const first = "2020-01-01";
  await fc.assert(
    fc.asyncProperty(
      fc.array(fc.integer({ min: 101, max: 2000 }), { minLength: 1, maxLength: 4 }),
      async (days) => {
        const changes = days.map((day) => daysAfter(first, day));
        const turns = await turnsBetween(first, { date: TODAY, versions: {} }, [
          "always",
          ...new Set(changes),
        ], {
          versionsOn: (date) => Promise.resolve(date < daysAfter(first, 100) ? undefined : {}),
          changedOn: ({ date }) => Promise.resolve(["always", ...changes.filter((change) => change <= date)]),
        });
        const expected = [...new Set(changes)].sort().map((date) => [date, [date]]);
        assert.deepEqual(turns.map(({ after, outputs }) => [after.date, outputs]), expected);
      },
    ),
    { seed: 1, numRuns: 50 },
  );
});
