// FUZZ_RUNS=200000 searches for longer.
import assert from "node:assert/strict";
import { Buffer } from "node:buffer";
import * as fc from "fast-check";
import { ipynbEditor } from "../../lib/source/notebook/edit_ipynb.ts";
import { decode } from "../../lib/support/encoding.ts";
import { outputSize, outputsText } from "../../lib/source/notebook/output_text.ts";
import { parseNotebook } from "../../lib/source/notebook/read.ts";
import { UserError } from "../../lib/support/errors.ts";
import { notebookJson } from "../support/project.ts";
import { SAVED } from "./samples.ts";

const SEARCH = { seed: 4, numRuns: Number(Deno.env.get("FUZZ_RUNS") ?? 2000) };

/** Either a refusal that names the file, or cells that can be shown and edited. */
function checkReading(name: string, bytes: Uint8Array) {
  try {
    const file = decode(bytes);
    const contents = parseNotebook(name, file.text);
    for (const { source, outputs } of contents.cells) {
      assert.ok(
        !source.includes("\r") && typeof outputsText(outputs) === "string" &&
          outputs.every((output) => outputSize(output) >= 0),
      );
    }
    if (contents.format !== "ipynb") return;
    const edited = ipynbEditor("nb.ipynb", file, contents).insert(contents.cells.length, {
      type: "code",
      source: "new",
    });
    assert.deepEqual(parseNotebook(name, edited).cells.map((cell) => cell.source), [
      ...contents.cells.map((cell) => cell.source),
      "new",
    ]);
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    assert.ok(
      (error.message.startsWith(name) || /no worksheet/.test(error.message)) && error.message.length < 400 &&
        error.nextStep,
    );
  }
}

Deno.test("mutated bytes give a notebook or a clear refusal", async () => {
  const token = fc.constantFrom(
    ...'"\\{}[],:\n\r\0#',
    "NaN",
    "null",
    "\\ud800",
    "# %%\n",
    '"""',
    "<<<<<<< a\n",
    "# coding: utf-16\n",
  );
  const inserted = fc.oneof(token.map((text) => Buffer.from(text)), fc.uint8Array({ maxLength: 3 }));
  const splices = fc.array(fc.tuple(fc.integer({ min: 0, max: 5000 }), fc.nat(12), inserted), {
    minLength: 1,
    maxLength: 3,
  });
  const property = fc.property(fc.constantFrom(...Object.keys(SAVED)), splices, (name, splices) => {
    let bytes = Buffer.from(SAVED[name]);
    for (const [place, removed, added] of splices) {
      const at = place % (bytes.length + 1);
      bytes = Buffer.concat([bytes.subarray(0, at), added, bytes.subarray(at + removed)]);
    }
    checkReading(name, bytes);
  });
  await fc.assert(property, SEARCH);
});

Deno.test("any value in any field gives a notebook or a clear refusal", async () => {
  const outputs = [
    { output_type: "stream", name: "stdout", text: ["a"] },
    { output_type: "error", ename: "E", evalue: "", traceback: ["t"] },
    {
      output_type: "execute_result",
      execution_count: 1,
      metadata: {},
      data: { "text/plain": ["1"], "application/json": {} },
    },
  ];
  const format3 = (SAVED["format 3.ipynb"] as string).replace(
    '"outputs": []',
    '"outputs": [{"output_type": "pyout", "text": ["1"], "prompt_number": 1}]',
  );
  const samples = [
    JSON.stringify(notebookJson(["md:a", { source: "b", tags: ["t"], count: 1, outputs }])),
    format3,
  ];
  const value = fc.oneof(
    fc.jsonValue({ maxDepth: 2 }),
    fc.constantFrom(undefined, null, [], {}, [null], { toString: 1, valueOf: 1 }),
  );
  const property = fc.property(
    fc.constantFrom(...samples),
    fc.array(fc.tuple(fc.nat(55), value), { minLength: 1, maxLength: 3 }),
    (sample, changes) => {
      const replacements = new Map(changes);
      let place = 0;
      const text = JSON.stringify(
        JSON.parse(sample, (_, old) => replacements.has(++place) ? replacements.get(place) : old),
      );
      checkReading("nb.ipynb", Buffer.from(text ?? ""));
    },
  );
  await fc.assert(property, SEARCH);
});
