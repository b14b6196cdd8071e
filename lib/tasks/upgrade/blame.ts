// Names the library, and its first version, that changed each result.
import type { Needs } from "../../running/environment/install.ts";
import { Installer } from "../../running/environment/installer.ts";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import { minorAsOf } from "../../running/environment/pythons.ts";
import { environmentAsOf, today } from "../../running/environment/shared.ts";
import { CannotBuild } from "../../running/environment/tools.ts";
import { EARLIEST } from "../../lock/project/environments.ts";
import type { Environment } from "../../running/record/recording.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Context } from "../../lock/options/context.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { failuresOf } from "../../lock/trial/verification.ts";
import { type Day, type Turn, turnsBetween, type Versions } from "./bisect.ts";

/** Stands among the outputs for a run that stops with an error. */
export const ERROR = "(the error)";
const MOST_RUNS = 20;

/** A release that changed results. */
export interface Blame {
  /** A distribution, or `python`. */
  package: string;
  last_same: string;
  first_changed: string;
  outputs: string[];
}

export function versionsOf({ python, packages }: Environment): Versions {
  return { python: python.split(".", 2).join("."), ...packages.direct, ...packages.indirect };
}

/** What an environment needs to run the locked code. `versionOf` gives a direct dependency's specifier. */
export function needsOfLock(
  { recording, capture }: Reference,
  versionOf: (name: string, locked: string) => string,
): Needs {
  const { direct, origins = {} } = recording.environment.packages;
  const requirements = Object.entries(direct).map(([name, version]) =>
    origins[name] ? `${name} @ ${origins[name]}` : name + versionOf(name, version.split("+")[0])
  );
  return { requirements, constraints: [], indexes: capture.recipe?.indexes ?? [] };
}

/** Bisects the days between the lock and `failed`, by running the code on each day's libraries. */
export class Blamer {
  /** Every trial that was made. */
  readonly trials: Trial[] = [];
  readonly #changed = new Map<string, string[] | undefined>();
  readonly #old: Versions;
  readonly #new: Versions;
  readonly #needs: Needs;

  constructor(
    private readonly reference: Reference,
    private readonly failed: Trial,
    private readonly base: Interpreter,
    private readonly tryOn: (interpreter: Interpreter) => Promise<Trial>,
    private readonly context: Context,
  ) {
    this.#old = versionsOf(reference.recording.environment);
    this.#new = versionsOf(failed.candidate?.recording.environment ?? reference.recording.environment);
    const limits = Object.entries(this.#new).filter(([name]) => name !== "python" && name in this.#old);
    this.#needs = {
      ...needsOfLock(reference, (_, locked) => `>=${locked}`),
      constraints: limits.map(([name, version]) => `${name}<=${version.split("+")[0]}`),
    };
  }

  async blamed(): Promise<Blame[]> {
    const versions = await this.versionsOn(today());
    const changed = versions && await this.changedOn({ date: today(), versions });
    if (!versions || !changed) return [];
    const outputs = changedIn(this.failed).filter((name) => changed.includes(name));
    const first = this.reference.capture.recipe?.asOf ?? EARLIEST;
    const blamed: Blame[] = [];
    for (const turn of await turnsBetween(first, { date: today(), versions }, outputs, this)) {
      blamed.push(...await this.#culprits(turn));
    }
    return blamed;
  }

  async versionsOn(date: string): Promise<Versions | undefined> {
    const minorOf = ({ python }: Versions) => Number(python.split(".")[1]);
    const python = `3.${
      Math.max(minorOf(this.#old), Math.min(minorAsOf(date), minorOf(this.#new) || Infinity))
    }`;
    const all = await new Installer({ ...this.#needs, asOf: date }, this.context).resolve(
      python,
      this.#needs.requirements,
    );
    return all &&
      { python, ...Object.fromEntries(all.filter(([name]) => name in this.#old)) };
  }

  async changedOn({ date, versions }: Day): Promise<string[] | undefined> {
    const key = JSON.stringify(versions);
    if (this.#changed.has(key) || this.#changed.size >= MOST_RUNS) return this.#changed.get(key);
    this.#changed.set(key, undefined);
    const { python, ...libraries } = versions;
    const needs = {
      ...needsOfLock(this.reference, () => ""),
      constraints: Object.entries(libraries).map(([name, version]) => `${name}==${version}`),
      asOf: date,
    };
    try {
      const { interpreter } = await environmentAsOf(needs, this.base, this.context, python);
      const trial = await this.tryOn(interpreter);
      this.trials.push(trial);
      // A run that stops says nothing about its values, and another error says nothing about this one.
      const { error } = trial.verification;
      const wanted = this.failed.verification.error;
      if (!error || (error.ename === wanted?.ename && error.index === wanted.index)) {
        this.#changed.set(key, changedIn(trial));
      }
    } catch (error) {
      if (!(error instanceof CannotBuild)) throw error;
    }
    return this.#changed.get(key);
  }

  /** Of several releases on one day, those without which the outputs stay as locked. If none is, they share the blame. */
  async #culprits({ before, after, outputs }: Turn): Promise<Blame[]> {
    const moved = Object.keys(after.versions).filter((name) =>
      before.versions[name] && before.versions[name] !== after.versions[name]
    );
    const blame = (name: string, its: string[]) => (
      { package: name, last_same: before.versions[name], first_changed: after.versions[name], outputs: its }
    );
    const sure: Blame[] = [];
    for (const name of moved.length > 1 ? moved : []) {
      const still = await this.changedOn({
        date: after.date,
        versions: { ...after.versions, [name]: before.versions[name] },
      });
      const its = outputs.filter((output) => still && !still.includes(output));
      if (its.length) sure.push(blame(name, its));
    }
    const rest = outputs.filter((output) => !sure.some((one) => one.outputs.includes(output)));
    return [...sure, ...rest.length ? moved.map((name) => blame(name, rest)) : []];
  }
}

export function changedIn({ verification }: Trial): string[] {
  return verification.error ? [ERROR] : failuresOf(verification).map(({ name }) => name);
}
