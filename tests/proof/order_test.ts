// The order of a proof's runs, with a script in place of Python.
import assert from "node:assert/strict";
import { openProject } from "../../lib/lock/project/project.ts";
import { prove } from "../../lib/tasks/proof/prove.ts";
import { Blobs } from "../../lib/running/record/blobs.ts";
import { NO_FOOTPRINT } from "../../lib/running/record/recording.ts";
import { Scrubber } from "../../lib/running/record/scrub.ts";
import { Transcript } from "../../lib/running/record/transcript.ts";
import { Project } from "../support/project.ts";

const FAILURE = { kind: "error", ename: "ValueError", evalue: "no", traceback: [] };

/** A recorder whose runs give `total` by turns from `script.notebook` and `script.package`. The last value stays. */
function scripted(folder, script, log) {
  const turns = { notebook: [...script.notebook ?? [1]], package: [...script.package ?? [1]] };
  let running = 0;
  return {
    context: {},
    scratch: folder.home,
    prepare: () => {},
    async record({ subject, settings, activity }) {
      const who = subject.kind === "notebook" ? "notebook" : "package";
      const name = activity.replace("running the ", "").replace("notebook again", "repeat");
      log.push(`${running++ ? "+ " : ""}${name}${name === "repeat" && !settings.perturbed ? ", calm" : ""}`);
      const value = turns[who].length > 1 ? turns[who].shift() : turns[who][0];
      await new Promise((resolve) => setTimeout(resolve));
      running--;
      const [blobs, scrubber] = [new Blobs([folder.home]), new Scrubber(folder.dir)];
      const variable = (name, held) => ({ name, role: "variable", data: blobs.putJson(held), blobs: [] });
      return {
        recording: {
          outputs: [variable("total", String(value)), variable("steady", "same")],
          inputs: [],
          modules: [],
          footprint: NO_FOOTPRINT,
          effects: script.effects ?? [],
          connected: false,
          environment: { python: "3.12.0", packages: { direct: {}, indirect: {} }, machine: {} },
        },
        failure: value === "fails" ? FAILURE : undefined,
        transcript: new Transcript(blobs, scrubber),
        isSelfContained: !script.writes,
        doubts: { locked: [], left: [] },
        consulted: { elsewhere: new Set(), url: new Set(), native: new Set() },
        seconds: script.seconds ?? 1,
        ...{ blobs, scrubber, variables: {}, boundIn: new Map(), peakBytes: 0, cellsRun: 1 },
        ...Object.fromEntries(
          "leavingFigures read overwrittenInputs notes unclaimed lacking destroyed pinned parts".split(" ")
            .map((
              key,
            ) => [key, []]),
        ),
      };
    },
  };
}

async function proofOf(folder, script) {
  const [log, out] = [[], folder.path("out")];
  const options = { python: Deno.execPath(), jobs: 2, out, ...script.options };
  if (script.sets) options.params = folder.write("sets.toml", script.sets);
  const notebook = folder.notebook(["size = 3", "total = str(size)\nsteady = total.upper()"]);
  const project = await openProject(notebook, folder.path("out/tests/reference"), options, {});
  const { verification } = await prove(project, scripted(folder, script, log), options);
  return `${log.join("; ")} => ${verification?.verdict ?? "no reference"}`;
}

const CASES = {
  "the repeat and the package run side by side": [{}, "notebook; repeat; + package => equivalent"],
  "so they do under --lean": [{ options: { lean: true } }, "notebook; repeat; + package => equivalent"],
  "runs that write take turns": [{ writes: true }, "notebook; repeat; package => equivalent"],
  "--jobs 1 runs one at a time": [{ options: { jobs: 1 } }, "notebook; repeat; package => equivalent"],
  "a notebook that fails ends the proof": [{ notebook: ["fails"] }, "notebook => no reference"],
  "a repeat that fails is tried with a calm clock": [
    { writes: true, notebook: [1, "fails", 1] },
    "notebook; repeat; repeat, calm; package => equivalent",
  ],
  "a side effect is not repeated": [{ effects: [{ what: "a POST" }] }, "notebook => inconclusive"],
  "a failure beside the repeat is tried again alone": [
    { package: ["fails", 1] },
    "notebook; repeat; + package; package => equivalent",
  ],
  "two runs that agree by luck do not convict the package": [
    { writes: true, notebook: [1, 1, 1, 2], package: [3] },
    "notebook; repeat; package; repeat; repeat => equivalent",
  ],
  "a difference is believed after three repeats and the plainer form": [
    { writes: true, package: [2] },
    "notebook; repeat; package; repeat; repeat; repeat; package => differs",
  ],
  "a slow notebook is repeated once": [
    { writes: true, seconds: 60, package: [2, 1] },
    "notebook; repeat; package; repeat; package => equivalent",
  ],
  "each parameter set is recorded and tried": [
    { writes: true, sets: "[big]\nsize = 9" },
    "notebook; repeat; notebook with the set big; repeat with the set big; package; package => equivalent",
  ],
};

for (const [name, [script, expected]] of Object.entries(CASES)) {
  Deno.test(name, async () => {
    using folder = new Project();
    assert.equal(await proofOf(folder, script), expected);
  });
}

Deno.test("a notebook that no longer matches its reference gets no new package", async () => {
  using folder = new Project();
  await proofOf(folder, {});
  assert.equal(await proofOf(folder, { notebook: [2] }), "notebook; repeat => differs");
  const forced = { notebook: [2], package: [2], options: { force: true } };
  assert.equal(await proofOf(folder, forced), "notebook; repeat; + package => equivalent");
});
