import { pathOf } from "../../running/record/names.ts";
import type { Stored } from "../../running/record/recording.ts";
import type { Subject } from "../../running/record/subject.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { copyWritable, moveFile } from "../../support/file_system.ts";
import { type Candidate, runCandidate, type TrialSetup, type Variation } from "../../lock/trial/candidate.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import type { Rules } from "../../lock/trial/rules.ts";
import { trial } from "../../lock/trial/trial.ts";
import { Mirror } from "../../lock/trial/mirror.ts";
import type { VariedInputs } from "./varied_inputs.ts";

/** Runs code in a copy of the project, on varied inputs. Every run starts from the same files. */
export class VariedCopy {
  readonly mirror: Mirror;

  constructor(readonly reference: Reference, readonly setup: TrialSetup) {
    this.mirror = Mirror.below(setup.recorder.scratch, reference);
  }

  /** A `repeat` has another hash seed and other clocks. */
  runNotebook(notebook: Subject, inputs: VariedInputs, activity: string, repeat = 0): Promise<Candidate> {
    const interpreter = this.setup.portedFrom ?? this.setup.interpreter;
    const setup = { ...this.setup, interpreter, activity, rules: { ...this.setup.rules, rename: undefined } };
    const hashSeed = this.reference.conditions.hashSeed + repeat;
    return this.#with(
      inputs,
      (variation) =>
        runCandidate(this.referenceTo(this.reference), notebook, setup, {
          ...variation,
          hashSeed,
          perturbed: repeat > 0,
        }),
    );
  }

  /** Runs the code of an `earlier` run again, in its Python, and compares nothing. */
  runAgain(earlier: Candidate, inputs: VariedInputs, activity: string): Promise<Candidate> {
    // Other data can keep a loop from ever converging.
    const subject = this.moved(earlier, 30);
    const setup = { ...this.setup, interpreter: earlier.interpreter, activity };
    return this.#with(
      inputs,
      (variation) => runCandidate(this.referenceTo(this.reference), subject, setup, variation),
    );
  }

  /** The subject of a run on the user's own data, for this copy. It gets at least `timeout` seconds. */
  moved({ recording, cwd, subject, seconds, read }: Candidate, timeout: number): Subject {
    const named = [...recording.inputs, ...recording.modules].map(({ name }) => pathOf(name, cwd));
    this.mirror.add([...read, ...named]);
    return this.mirror.moved({ ...subject, timeout: Math.max(timeout, 10 * seconds) });
  }

  /** Tries `subject` against what the notebook gave on these inputs. The recorder seeds it with `seed`. */
  tryOn(
    inputs: VariedInputs,
    expected: Stored,
    subject: Subject,
    rules: Rules,
    seed?: number,
  ): Promise<Trial> {
    const setup = { ...this.setup, rules, activity: "challenge: running the pipeline in a copy" };
    return this.#with(
      inputs,
      (variation) => trial(this.referenceTo(expected), subject, setup, { ...variation, seed }),
    );
  }

  /** The reference, with the outputs of another run. */
  referenceTo({ recording: { outputs }, blobs }: Stored): Reference {
    const { recording } = this.reference;
    // The copy has the originals of overwritten inputs in place, where they can be varied.
    const { overwritten, inPlace = [] } = recording.footprint;
    const footprint = {
      ...recording.footprint,
      overwritten: [],
      inPlace: [...inPlace, ...overwritten.map(({ name }) => name)],
    };
    return { ...this.reference, blobs, recording: { ...recording, footprint, outputs } };
  }

  async #with<Value>(inputs: VariedInputs, body: (variation: Variation) => Promise<Value>): Promise<Value> {
    const { cwd } = this.mirror;
    for (const [name, standIn] of inputs.files) {
      moveFile(pathOf(name, cwd), `${standIn}.original`);
      copyWritable(standIn, pathOf(name, cwd));
    }
    try {
      return await body({
        cwd,
        parameters: { ...this.reference.conditions.parameters, ...inputs.parameters },
      });
    } finally {
      for (const [name, standIn] of inputs.files) moveFile(`${standIn}.original`, pathOf(name, cwd));
    }
  }
}
