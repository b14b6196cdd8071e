import assert from "node:assert/strict";
import { compare, type CompareSettings, withInstability } from "../../lib/lock/compare/compare.ts";
import { notesOn } from "../../lib/lock/compare/notes.ts";
import { movedMasks } from "../../lib/lock/compare/unstable_lines.ts";
import { Blobs } from "../../lib/running/record/blobs.ts";

/** A run that printed these lines. A list of lists is a notebook's cells, and a flat list is a script. */
function printed(lines: string[] | string[][]) {
  const all = lines.flatMap((item, cell) =>
    Array.isArray(item) ? item.map((text) => [text, cell]) : [[item, null]]
  );
  const outputs = [{ name: "printed", role: "printed", data: { text: JSON.stringify(all) }, blobs: [] }];
  // deno-lint-ignore no-explicit-any
  return { recording: { outputs }, blobs: new Blobs([]) } as any;
}

async function locked(first: string[][], second = first) {
  const reference = printed(first);
  reference.recording.outputs = await withInstability(reference, printed(second));
  const comparison = (lines: string[] | string[][], settings: CompareSettings = {}) =>
    compare(reference, printed(lines), { strict: true, ...settings });
  const passes = async (lines: string[] | string[][], settings?: CompareSettings) =>
    (await comparison(lines, settings)).compared[0].outcome.passed !== false;
  return { comparison, passes, masks: reference.recording.outputs[0].unstable };
}

const MOVING: [first: string, second: string, same: string, wrong: string][] = [
  [
    "2021-03-01 09:05:30,123 acc 0.91",
    "2021-03-01 09:05:31,007 acc 0.91",
    "2022-11-30 23:59:00,000 acc 0.91",
    "2021-03-01 09:05:30,123 acc 0.92",
  ],
  [
    "Mon Mar  1 09:05:30 2021 approved",
    "Mon Mar  1 09:05:32 2021 approved",
    "Sat Nov 12 10:00:00 2022 approved",
    "Mon Mar  1 09:05:30 2021 denied",
  ],
  [
    "run_20210301_090530 n=3",
    "run_20210301_090531 n=3",
    "run_20221130_235959 n=3",
    "run_20210301_090530 n=4",
  ],
  [
    "10/10 - 1s - 5ms/step - loss: 0.51",
    "10/10 - 2s - 7ms/step - loss: 0.51",
    "10/10 - 0s - 950us/step - loss: 0.51",
    "10/10 - 1s - 5ms/step - loss: 0.15",
  ],
  ["auc=0.8,took=9.5 s", "auc=0.8,took=10.25 s", "auc=0.8,took=120 ms", "auc=0.7,took=9.5 s"],
  [
    "#T_ab12f_row0 T_ab12f 7",
    "#T_99999_row0 T_99999 7",
    "#T_1e345_row0 T_1e345 7",
    "#T_ab12f_row1 T_ab12f 7",
  ],
  ["a#ab12f to #ab12f", "a#cd34e to #cd34e", "a#12345 to #12345", "a#cd34e to #ef56a"],
  [
    "rows 12 in /tmp/a_b_c ok",
    "rows 12 in /tmp/xyz ok",
    "rows 12 in /tmp/q_r ok",
    "rows 13 in /tmp/a_b_c ok",
  ],
];

Deno.test("only the field of a line that moves is left out", async () => {
  for (const [first, second, same, wrong] of MOVING) {
    const { passes } = await locked([[first]], [[second]]);
    assert.deepEqual(
      [await passes([same]), await passes([wrong]), await passes([])],
      [true, false, false],
      first,
    );
  }
});

Deno.test("today's date is left out, though two runs agree on it", async () => {
  const { passes } = await locked([[`made ${new Date().toISOString().slice(0, 10)}, from 2020-01-01`]]);
  assert.ok(await passes(["made 2001-01-01, from 2020-01-01"]));
  assert.ok(!await passes(["made 2001-01-01, from 2020-01-02"]));
});

Deno.test("a field that moves in a loop moves in each of its lines", async () => {
  const rows = (...times: number[]) => times.map((time, at) => `fold ${at} score 0.${at + 5} in ${time}`);
  const { passes } = await locked([rows(1, 2, 3)], [rows(1, 2, 4)]);
  assert.ok(await passes(rows(7, 8, 9)));
  assert.ok(!await passes(rows(1, 2, 3).map((row) => row.replace("0.5", "0.4"))));
  const timed = await locked([["0.91", "0.88", "1.2345678"]], [["0.91", "0.88", "1.3456789"]]);
  assert.ok(!await timed.passes(["0.11", "0.88", "1.2345678"]));
});

Deno.test("a column that moves may change the padding of its table", async () => {
  const { passes } = await locked([["auc  s", "0.9  9"]], [["auc  s", "0.9  8"]]);
  assert.ok(await passes(["auc   s", "0.9  10"]));
});

Deno.test("lines that come in any order must all come", async () => {
  const { passes } = await locked([["a 1", "b 2", "c 3"], ["end"]], [["b 2", "a 1", "c 3"], ["end"]]);
  assert.ok(await passes(["c 3", "a 1", "b 2", "end"]));
  assert.ok(!await passes(["c 3", "a 1", "b 9", "end"]));
});

Deno.test("printed floats get the tolerance, and nothing else does", async () => {
  const { passes, comparison } = await locked([["mean  0.30000000000000004 of 3, v3.1 1e-30"]]);
  assert.match(
    notesOn(await comparison(["mean 0.3 of 3, v3.1 1e-30"]))[0],
    /within the tolerance: printed\[line 1\]/,
  );
  for (const wrong of ["0.3001 of 3, v3.1 1e-30", "0.3 of 3.0, v3.1 1e-30", "0.3 of 3, v3.1 9e-11"]) {
    assert.ok(!await passes([`mean  ${wrong}`]), wrong);
  }
  assert.ok(!await (await locked([["Python 3.1"]])).passes(["Python 3.10"]));
  assert.ok(!await (await locked([["a  b"]])).passes(["a b"]));
});

Deno.test("more lines differ when they are results, and are noted otherwise", async () => {
  const cells = [["alice 0.9", "bob 0.8"], ["total: 3"]];
  const { passes, comparison } = await locked(cells);
  assert.ok(!await passes(["alice 0.9", "bob 0.8", "carol 0.1", "total: 3"]));
  assert.ok(!await passes(["total: 4", ...cells.flat()]));
  assert.ok(!await passes([cells[0], ["total: 3", "and more"]]));
  assert.ok(await passes([...cells, ["a new cell"]]));
  assert.ok(await passes([...cells.flat(), "total: 4"], { strict: false }));
  assert.ok(!await passes([...cells.flat(), "total: 4"], { format: 1 }));
  assert.deepEqual(notesOn(await comparison(["loading...", ...cells.flat()])), [
    "1 new printed line, not locked: 'loading...'.",
  ]);
});

Deno.test("a cell that prints more in one run may print more again", async () => {
  const { passes } = await locked([["start", "try 1"], ["n 1"]], [["start", "try 1", "try 2"], ["n 1"]]);
  assert.ok(await passes([["start", "try 1", "try 2", "try 3"], ["n 1"]]));
  assert.ok(await passes(["start", "n 1"]));
  assert.ok(!await passes(["start", "try 1", "n 1", "n 2"]));
});

Deno.test("lines that depend on the machine's speed are no result, in a reference of either format", async () => {
  const { passes } = await locked([[
    "[LightGBM] [Info] Auto-choosing row-wise multi-threading, the overhead of testing was 0.000045 seconds.",
    "You can set `force_row_wise=true` to remove the overhead.",
    "And if memory is not enough, you can set `force_col_wise=true`.",
    " 3/10 ━━━━━━━━━━━━━━━━━━━━ 0s 5ms/step",
    "[LightGBM] [Info] Total Bins 204",
  ]]);
  assert.ok(await passes(["[LightGBM] [Info] Total Bins 204"], { format: 1 }));
  assert.ok(!await passes(["[LightGBM] [Info] Total Bins 205"]));
});

Deno.test("a user's mask hides just what it matches, also beside a moving field", async () => {
  const { passes } = await locked([["09:00:01 on host-a score 5"]], [["09:00:02 on host-a score 5"]]);
  const exceptions = [{ glob: "printed", mask: [String.raw`host\S*`] }];
  assert.ok(await passes(["10:00:00 on host.b.example score 5"], { exceptions }));
  assert.ok(!await passes(["10:00:00 on host-a score 6"], { exceptions }));
});

Deno.test("by value, a line is its words and numbers", async () => {
  const pairs = [
    ["[0.5, 1]", "[np.float64(0.5), np.int64(1)]", "[np.float64(-0.5), np.int64(1)]"],
    ["Index(['a', 'b'], dtype='object')", "Index(['a', 'b'], dtype='str')", "Index(['b', 'a'], dtype='str')"],
    [" 0   shop  2 non-null   object", " 0   shop  2 non-null   str", " 0   shop  1 non-null   str"],
    ["p < 0.05 True nan", "p <0.050 np.True_ <NA>", "p > 0.05 True nan"],
    ["id 12345678901234567890 -inf", "id: 12345678901234567890 -inf", "id 12345678901234567891 -inf"],
  ];
  for (const [was, same, wrong] of pairs) {
    const { passes } = await locked([[was]]);
    const verdicts = [
      await passes([same]),
      await passes([same], { byValue: true }),
      await passes([wrong], { byValue: true }),
    ];
    assert.deepEqual(verdicts, [false, true, false], was);
  }
});

Deno.test("accepted lines keep the masks of their moving fields", async () => {
  const { masks } = await locked([["09:00:01 acc 0.9", "n 1"]], [["09:00:02 acc 0.9", "n 1"]]);
  const lines = (...texts: string[]) => texts.map((text): [string, null] => [text, null]);
  assert.deepEqual(
    movedMasks(lines("09:00:01 acc 0.9", "n 1"), masks, lines("new", "10:00:00 acc 0.8", "n 1")),
    {
      "1<fields 0>": "type",
    },
  );
});
