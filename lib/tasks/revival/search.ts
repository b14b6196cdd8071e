// Looks for an environment in which the notebook runs, and gives what its author saw.
import type { NeedsOfCode, Placed } from "../../lock/project/environments.ts";
import type { Project } from "../../lock/project/project.ts";
import type { Recorder } from "../../lock/trial/recorder.ts";
import { distributionOf, knownDistribution } from "../../running/environment/distributions.ts";
import { librariesIn, mayBeAge, missingModule } from "../../running/environment/errors.ts";
import { mayBeOnIndex } from "../../running/environment/imports.ts";
import { canonicalName } from "../../running/environment/packages.ts";
import { today } from "../../running/environment/releases.ts";
import { declaresVersions, loosened, nameOf } from "../../running/environment/requirements.ts";
import { discard, environmentAsOf, type Shared } from "../../running/environment/shared.ts";
import { type Absence, CannotBuild, checkUv } from "../../running/environment/tools.ts";
import type { Failure } from "../../running/record/execute.ts";
import type { Ran } from "../../running/record/run.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import { EXIT, UserError } from "../../support/errors.ts";
import { STANDARD_LIBRARY } from "../../support/standard_library.ts";
import type { Clue } from "./clues.ts";
import { nextDate, type Tried } from "./dates_to_try.ts";
import { lastDayWith, missingName } from "./last_release.ts";
import type { Mender } from "./mender.ts";
import { type Agreement, agreementOf, errorOf, progressOf, rehearse } from "./rehearsal.ts";
import { lastDayFor, lastDayWithout } from "./removals.ts";
import { joinProse, type Prose, prose } from "../../support/prose.ts";

const MOST_ATTEMPTS = 8;

interface Attempt extends Tried {
  /** For the user: the date, why it was tried and how it went. */
  line: Prose;
  /** What to do about an environment that could not be built. */
  help?: string;
  /** Absent for the user's own Python. */
  shared?: Shared;
  /** Set if it ran. */
  agreement?: Agreement;
  /** The distributions that it loaded. */
  loaded?: string[];
  /** No other date can do better. */
  isFinal?: boolean;
}

export interface Found {
  /** Empty for the user's own Python. */
  place: Partial<Placed>;
  agreement?: Agreement;
  /** The libraries that no cell imports. */
  libraries: Mend[];
  notes: Prose[];
}

export class Search {
  readonly #attempts: Attempt[] = [];
  /** The libraries that a run asked for. */
  readonly #libraries: Mend[] = [];
  /** By error, the last day before it began. */
  readonly #limits = new Map<string, Clue | undefined>();

  constructor(
    private readonly project: Project,
    private needs: NeedsOfCode,
    private readonly recorder: Recorder,
    private readonly hasStarImports: boolean,
    private readonly mender?: Mender,
  ) {}

  /** If the notebook runs nowhere, this gives where it got furthest, so that the capture fails with the most useful error. */
  async anyDate(clues: Clue[]): Promise<Found> {
    const ran = await rehearse(this.project, this.project, this.recorder, "your own Python", this.mender);
    const onOwn = (note: string, agreement?: Agreement) => ({
      place: {},
      agreement,
      libraries: [],
      notes: [note],
    });
    if (ran.failure && !mayBeAge(ran.failure, this.hasStarImports)) {
      return onOwn("No date can mend this error, so none was tried.");
    }
    const agreement = ran.failure ? undefined : agreementOf(ran, this.project.notebook);
    const nothingSaysOtherwise = !clues.length && !declaresVersions(this.needs);
    if (agreement && (agreement.saved ? !agreement.disagrees : nothingSaysOtherwise)) {
      return onOwn(`It runs on your own Python, and ${agreement.text}, so no date was tried.`, agreement);
    }
    checkUv();
    const missing = ran.failure && missingModule(ran.failure);
    const lacksLibrary = missing && !STANDARD_LIBRARY.has(missing);
    const own = lacksLibrary
      ? undefined
      : { date: today(), ...await this.#outcomeOf(ran, today(), !clues.length) };
    const code = runnableCells(this.project.notebook).map(({ source }) => source).join("\n");
    const evidence = { clues, own, likelyLimit: ran.failure && lastDayFor(code), today: today() };
    const found = await this.#tryDates(() => nextDate(evidence, this.#attempts), own);
    const isOwnBetter = agreement && agreement.disagrees < (found.agreement?.disagrees ?? Infinity);
    if (!isOwnBetter) return found;
    await this.#keepOnly(undefined);
    const { notes, ...rest } = onOwn(
      `Your own Python was chosen: it runs there, and ${agreement.text}.`,
      agreement,
    );
    return { ...rest, notes: [...this.#lines(), ...notes] };
  }

  onDate(date: string): Promise<Found> {
    return this.#tryDates(() => this.#attempts.length ? undefined : { date, from: "--as-of" });
  }

  async #tryDates(next: () => Clue | undefined, own?: Tried): Promise<Found> {
    const attempts = this.#attempts;
    try {
      for (let clue = next(); clue && attempts.length < MOST_ATTEMPTS; clue = next()) {
        const [before, attempt] = [bestOf(attempts), await this.#attempt(clue)];
        attempts.push(attempt);
        this.recorder.context.onProgress?.({ activity: String(attempt.line) });
        await this.#keepOnly(bestOf(attempts));
        // Once it runs, other dates are tried only while they agree better with the saved outputs.
        const isSettled = before?.agreement ? bestOf(attempts) === before : attempt.isFinal;
        const isOwnEnough = own && !own.error && !bestOf(attempts)?.agreement && attempts.length >= 2;
        if (isSettled || isOwnEnough || attempt.agreement?.disagrees === 0) break;
        // Pins that do not run the notebook would give the same libraries on every date.
        if (attempt.error && attempt.shared) this.needs = loosened(this.needs);
      }
    } catch (error) {
      await this.#keepOnly(undefined);
      throw error;
    }
    const { shared, error, date, help, agreement, loaded = [] } = bestOf(attempts) ?? {};
    if (shared) {
      const chosen = error
        ? `No date ran the notebook. It got furthest as of ${date}.`
        : `--as-of auto chose ${date}.`;
      return {
        place: shared,
        agreement,
        libraries: [...this.#implied(loaded), ...this.#libraries],
        notes: [...this.#lines(), chosen, ...shared.notes],
      };
    }
    if (own && !own.error) return { place: {}, libraries: [], notes: [] };
    throw new UserError(
      joinProse(["No environment could be built.", ...this.#lines()], "\n"),
      help ?? "Pass --as-of with a date.",
      EXIT.runFailed,
    );
  }

  /** Of the libraries that were installed in case a call needs them, those that one did and that nothing declares. */
  #implied(loaded: string[]): Mend[] {
    const declared = this.needs.requirements.map(nameOf);
    return this.needs.implied.filter((module) => {
      const name = canonicalName(distributionOf(module));
      return loaded.includes(name) && !declared.includes(name);
    }).map((module) => libraryMend(module, null));
  }

  #lines(): Prose[] {
    return this.#attempts.map(({ line }, at) =>
      prose(`Attempt ${at + 1} of at most ${MOST_ATTEMPTS}: `, line)
    );
  }

  async #keepOnly(kept: Attempt | undefined): Promise<void> {
    for (const { shared } of this.#attempts) {
      if (!shared?.built || shared.built === kept?.shared?.built) continue;
      await discard(shared, this.recorder.context);
      shared.built = undefined;
    }
  }

  /** A library that the run asks for is added to the same environment, since that is no fault of the date. */
  async #attempt({ date, from }: Clue, growing?: Shared): Promise<Attempt> {
    const { project, recorder } = this;
    const start = `${date} (from ${from})`;
    let shared: Shared;
    try {
      shared = await environmentAsOf({ ...this.needs, asOf: date }, project.interpreter, recorder.context, {
        growing,
      });
    } catch (error) {
      if (!(error instanceof CannotBuild)) throw error;
      return {
        date,
        error: error.message,
        progress: -1,
        line: `${start}: ${error.message}`,
        help: error.nextStep,
        isFinal: error.absence === "always",
      };
    }
    if (growing && shared.built) shared.notes = [...new Set([...growing.notes, ...shared.notes])];
    const ran = await rehearse(project, shared, recorder, `the libraries of ${date}`, this.mender).catch(
      async (error) => {
        await discard(shared, recorder.context);
        throw error;
      },
    );
    if (ran.failure && this.#addLibrary(ran.failure)) return await this.#attempt({ date, from }, shared);
    const on = `${start} on Python ${shared.recipe.python}`;
    if (!ran.failure) {
      const agreement = agreementOf(ran, project.notebook);
      const { direct, indirect } = ran.recording.environment.packages;
      return {
        date,
        loaded: Object.keys({ ...direct, ...indirect }),
        progress: progressOf(ran),
        shared,
        agreement,
        line: `${on}: it runs, and ${agreement.text}.`,
      };
    }
    const absence = absenceOf(ran.failure, shared);
    const isFinal = absence === "always" || !mayBeAge(ran.failure, this.hasStarImports);
    const outcome = await this.#outcomeOf(ran, date, !isFinal);
    const line = prose(`${on}: `, errorOf(ran) ?? "");
    return { date, ...outcome, shared, isFinal, isTooEarly: absence === "until later", line };
  }

  /** Only an installed library, or IPython, may ask for one. A name in the user's own code may be anybody's. */
  #addLibrary(failure: Failure): boolean {
    const [module, { modules, own }] = [missingModule(failure), this.needs];
    const isNew = module && mayBeOnIndex(module) && ![...modules, ...own].includes(module);
    if (!isNew || !librariesIn(failure).length) return false;
    this.needs = { ...this.needs, modules: [...modules, module] };
    this.#libraries.push(libraryMend(module, failure.cell?.index ?? null));
    return true;
  }

  /** With `mayLook`, an error that is not well known is traced through the library's releases. */
  async #outcomeOf(ran: Ran, date: string, mayLook: boolean): Promise<Omit<Tried, "date">> {
    const [error, progress] = [errorOf(ran)?.toString(), progressOf(ran)];
    if (!error || !ran.failure) return { progress };
    const known = lastDayWithout(ran.failure.evalue);
    if (known && known < date) return { error, progress, limit: { date: known, from: "the error" } };
    const name = missingName(ran.failure, this.needs.modules);
    if (!name || !mayLook || this.#limits.has(error)) return { error, progress };
    const limit = await lastDayWith(
      name,
      date,
      this.needs,
      this.project.interpreter.path,
      this.recorder.context,
    );
    this.#limits.set(error, limit);
    return { error, progress, limit };
  }
}

/** For how long the module that a run lacks cannot be had. */
function absenceOf(failure: Failure, { leftOut }: Shared): Absence {
  const module = missingModule(failure);
  if (!module || STANDARD_LIBRARY.has(module)) return "unknown";
  const name = canonicalName(distributionOf(module));
  if (Object.hasOwn(leftOut, name)) return leftOut[name];
  return knownDistribution(module) || librariesIn(failure).length ? "unknown" : "always";
}

function libraryMend(module: string, cell: number | null): Mend {
  return {
    kind: "library",
    cell,
    detail: `${distributionOf(module)} is installed, which a library needs and no cell imports.`,
  };
}

/** One that ran and agrees best, else the one that got furthest. The earlier attempt wins a tie. */
function bestOf(attempts: Attempt[]): Attempt | undefined {
  const rank = ({ agreement, progress }: Attempt) => agreement?.disagrees ?? 1e9 - progress;
  return attempts.toSorted((a, b) => rank(a) - rank(b))[0];
}
