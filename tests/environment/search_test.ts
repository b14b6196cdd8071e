import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { cluesOf } from "../../lib/tasks/revival/clues.ts";
import { isPython2, looksLikeAge, missingModule } from "../../lib/running/environment/errors.ts";
import { daysAfter } from "../../lib/running/environment/releases.ts";
import { together } from "../../lib/running/environment/requirements.ts";
import { lastDayFor, lastDayWithout } from "../../lib/tasks/revival/removals.ts";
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
  const clues = await cluesOf(
    readNotebook(project.write("nb.ipynb", JSON.stringify(json))),
    together([{ constraints: ["pandas==1.1.4"] }]),
    {},
  );
  assert.deepEqual(clues.map(({ date }) => date), ["2020-12-24", "2021-02-28", "2020-11-30", "2021-04-23"]);

  // The picture's version is pinned, so the later pin decides.
  const pins = together([{ constraints: ["matplotlib==3.3.2", "pandas==1.2.0"] }]);
  assert.equal((await cluesOf(readNotebook(project.path("nb.ipynb")), pins, {}))[1].date, "2021-06-30");
});

/** The dates that the search tries for code that runs from `first` to `last`. Too early, it stops sooner than too late. */
function datesTried(first: string, last: string, clues = []) {
  const outcome = (date) =>
    date < first
      ? { error: "too new", progress: 1 }
      : date > last
      ? { error: "too old", progress: 2 }
      : { progress: 3 };
  const [evidence, tried] = [{ clues, own: { date: TODAY, ...outcome(TODAY) }, today: TODAY }, []];
  for (let next = nextDate(evidence, tried); next; next = nextDate(evidence, tried)) {
    tried.push({ date: next.date, ...outcome(next.date) });
    if (!tried.at(-1).error) break;
  }
  return tried;
}

Deno.test("with no help from the error, the search finds any year in which the code ran", () => {
  for (let days = -300; days < 2200; days += 50) {
    const first = daysAfter("2018-08-31", days);
    const tried = datesTried(first, daysAfter(first, 365));
    assert.ok(!tried.at(-1).error && tried.length <= 6, `${first}: ${tried.map(({ date }) => date)}`);
  }
});

Deno.test("an error that stays the same leads further back, and ends the search early", () => {
  const dates = datesTried("2010-01-01", "2011-01-01").map(({ date }) => date);
  assert.deepEqual(dates, ["2022-08-31", "2019-11-01", "2018-08-31"]);
});

Deno.test("errors rule dates out, whatever the clues say", () => {
  const clues = [{ date: "2025-05-05", from: "its last commit" }];
  const limit = { date: lastDayWithout("module 'numpy' has no attribute 'float'."), from: "the error" };
  assert.equal(
    nextDate({ clues, own: { date: TODAY, error: "x", progress: 0, limit }, today: TODAY }, []).date,
    "2022-11-30",
  );
  const likelyLimit = lastDayFor("from sklearn.cross_validation import KFold");
  assert.equal(nextDate({ clues, likelyLimit, today: TODAY }, []).date, "2018-08-31");
  assert.equal(lastDayFor("# from sklearn.cross_validation import KFold"), undefined);
});

Deno.test("an error tells which module a library lacks, or that the code is Python 2", () => {
  const asked = {
    "Missing optional dependency 'tabulate'.  Use pip or conda": "tabulate",
    "Couldn't find a tree builder with the features you requested: xml.": "lxml",
    "Install xlrd >= 0.9.0 for Excel support": "xlrd",
    "Mime type rendering requires nbformat>=4.2.0 but it is not installed": "nbformat",
    "No module named 'sklearn.cross_validation'": undefined,
  };
  for (const [evalue, module] of Object.entries(asked)) assert.equal(missingModule({ evalue }), module);
  assert.ok(isPython2({ ename: "NameError", evalue: "name 'xrange' is not defined" }));
  assert.ok(!isPython2({ ename: "NameError", evalue: "name 'rows' is not defined" }));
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
