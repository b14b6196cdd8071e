// Names the library, and its first version, that changed each result.
import { Installer } from "../../running/environment/installer.ts";
import type { Interpreter } from "../../running/environment/interpreter.ts";
import { minorAsOf } from "../../running/environment/pythons.ts";
import { EARLIEST, today } from "../../running/environment/releases.ts";
import { discard, environmentAsOf } from "../../running/environment/shared.ts";
import { CannotBuild } from "../../running/environment/tools.ts";
import { compareVersions } from "../../running/environment/versions.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import type { Context } from "../../lock/options/context.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { failuresOf } from "../../lock/trial/verification.ts";
import { type Day, type Turn, turnsBetween, type Versions } from "./bisect.ts";
import { type NeedsOfLock, publicVersion } from "./needs_of_lock.ts";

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

/** Bisects the days between the lock and `failed`, by running the code on each day's libraries. */
export class Blamer {
  /** Every trial that was made. */
  readonly trials: Trial[] = [];
  readonly #changed = new Map<string, string[] | undefined>();
  readonly #old: Versions;

  /** `latest` has the versions on which the code `failed`. */
  constructor(
    private readonly reference: Reference,
    private readonly needs: NeedsOfLock,
    private readonly failed: Trial,
    private readonly latest: Versions,
    private readonly base: Interpreter,
    private readonly tryOn: (interpreter: Interpreter) => Promise<Trial>,
    private readonly context: Context,
  ) {
    this.#old = needs.versions;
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

  /** Each library, direct or not, lies between its locked version and the one that failed. */
  async versionsOn(date: string): Promise<Versions | undefined> {
    const minorOf = ({ python }: Versions) => Number(python.split(".")[1]);
    const python = `3.${Math.max(minorOf(this.#old), Math.min(minorAsOf(date), minorOf(this.latest)))}`;
    const needs = this.needs.with((locked, name) => {
      if (!this.latest[name]) return `>=${locked}`;
      const [low, high] = [locked, publicVersion(this.latest[name])].sort(compareVersions);
      return `>=${low},<=${high}`;
    });
    const all = await new Installer({ ...needs, asOf: date }, this.context).resolve(
      python,
      needs.requirements,
    );
    // A dependency that came with a newer release can be to blame too.
    return all && { python, ...Object.fromEntries(all.map(({ name, version }) => [name, version])) };
  }

  async changedOn({ date, versions }: Day): Promise<string[] | undefined> {
    const key = JSON.stringify(versions);
    if (this.#changed.has(key) || this.#changed.size >= MOST_RUNS) return this.#changed.get(key);
    this.#changed.set(key, undefined);
    const { python, ...libraries } = versions;
    // Every library is pinned, so the date would only hold back the tools that build one from its source.
    const needs = { ...this.needs.with(() => ""), asOf: today() };
    needs.constraints.push(...Object.entries(libraries).map(([name, version]) => `${name}==${version}`));
    try {
      const shared = await environmentAsOf(needs, this.base, this.context, { python });
      const trial = await this.tryOn({ ...shared.interpreter, why: `as of ${date}` }).finally(() =>
        discard(shared, this.context)
      );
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
