import { describePackages } from "../environment/packages.ts";
import { runnableCells } from "../../source/notebook/notebook.ts";
import { textIfThere } from "../../support/file_system.ts";
import { isInside } from "../../support/paths.ts";
import { withoutColour } from "../../support/text.ts";
import { Blobs } from "./blobs.ts";
import { execute, type Execution, failureOfDeath, newExecution } from "./execute.ts";
import { type CollectedFiles, collectFiles, type Doubts } from "./files/collect.ts";
import type { Consulted } from "./files/consulted.ts";
import { destroyedBy, type Destruction } from "./files/destroyed.ts";
import { isFixedBy } from "./files/fixed_paths.ts";
import { checkCopies, Guard } from "./files/guard.ts";
import { type Observed, unclaimedIn } from "./files/undo.ts";
import { traitsOf } from "./format.ts";
import { fixedName, storedName } from "./names.ts";
import { projectRoot } from "./project_root.ts";
import type { Footprint, Output, Recording, Stored } from "./recording.ts";
import { type DescribedFile, type Finished, RecordingWorker, unlessDied } from "./recording_worker.ts";
import { Scrubber } from "./scrub.ts";
import { portionsOf, type RunSettings, type Selection, type Subject } from "./subject.ts";
import { Transcript } from "./transcript.ts";

export type { DescribedVariable } from "./recording_worker.ts";

/** A finished run. After a failure, the recording is not whole. */
export interface Ran extends Stored, Execution {
  seconds: number;
  /** The most memory that Python held, or 0 where the system does not say. */
  peakBytes: number;
  transcript: Transcript;
  variables: Finished["variables"];
  predictor?: Finished["predictor"];
  /** The paths of the existing files that it opened for reading. */
  read: string[];
  /** The paths that changed during the run, with nothing to point to it. */
  changedByOthers: string[];
  /** All else that it looked at. This names private files and settings, so it is never stored in a reference. */
  consulted: Consulted;
  /** It started a program whose reads were not seen. Those of a pool's workers are. */
  spawned: boolean;
  /** It wrote no file and reached no other process, so another run beside it cannot get in its way. */
  isSelfContained: boolean;
  /** Names that it read and then overwrote. */
  overwrittenInputs: string[];
  doubts: Doubts;
  scrubber: Scrubber;
  notes: string[];
  /** Files that changed, and that no run has been shown to write. `notesOfRun` tells of them. */
  unclaimed: string[];
  /** Files that the earlier run overwrote, whose originals were not here for this one. */
  lacking: string[];
  /** What it did to existing files, and the earlier run did not. */
  destroyed: Destruction[];
  /** The unseeded generators that it drew from under `Conditions.pin`. */
  pinned: string[];
  /**
   * For each part of the subject that started: the files that it read or tried to, those that it wrote, and the
   * project's folders that it listed, with the paths that the user's code looked for in vain.
   */
  parts: CollectedFiles["parts"];
}

/** The files that a run starts from. */
export interface Start {
  /** What an earlier run did to the files, which this one must not find done, and the originals of those. */
  rewind: { footprint: Footprint; blobs: Blobs };
  /** With an earlier run of the same notebook, this one stores only what differs and leaves no file changed. */
  earlier?: Stored;
}

/** One run in a fresh Python, which starts at once so that it is ready when `record` is called. */
export class Run {
  #worker: RecordingWorker;
  readonly #blobs: Blobs;
  readonly #scrubber: Scrubber;
  readonly #transcript: Transcript;
  readonly #execution = newExecution();
  /** One for each part that reached its end. */
  readonly #finished: Finished[] = [];
  /** By stamp and path. */
  readonly #describedFiles = new Map<string, DescribedFile>();
  #selection?: Selection;
  readonly #kill = () => void this.#worker.kill();

  constructor(private readonly scratch: string, asNotebook: boolean, private readonly settings: RunSettings) {
    const { cwd, format, signal } = settings;
    signal?.throwIfAborted();
    this.#blobs = new Blobs([Deno.makeTempDirSync({ dir: scratch })]);
    this.#scrubber = new Scrubber(cwd, traitsOf(format).hidesRoot ? projectRoot(cwd) : cwd);
    this.#transcript = new Transcript(this.#blobs, this.#scrubber, format);
    this.#worker = this.#startWorker(cwd, asNotebook);
    signal?.addEventListener("abort", this.#kill);
  }

  /** Imports what the run will import first, while it waits for its turn. */
  preload(statements: string[]): this {
    this.#worker.prepare("preload", { statements });
    return this;
  }

  /**
   * Runs `subject` and guards the user's files meanwhile. `select` is called as the code starts and awaited when it
   * has ended, so that it works while Python does.
   */
  async record(subject: Subject, select: () => Promise<Selection>, { rewind, earlier }: Start): Promise<Ran> {
    this.#blobs.folders.push(...earlier?.blobs.folders ?? []);
    let [guard, observed, ran]: [Guard?, Observed?, Ran?] = [];
    try {
      guard = await Guard.take(this.settings, this.scratch, rewind, earlier?.recording);
      const started = performance.now();
      observed = await this.#runParts(subject, select(), guard, earlier);
      this.settings.signal?.throwIfAborted();
      checkCopies(observed.journal);
      return ran = await this.#ranOf(subject, guard, observed, started, earlier);
    } finally {
      await this.cancel();
      guard?.finish(observed ?? guard.observe(), !!ran && !ran.failure);
    }
  }

  /** Ends a run that was started and is not needed after all. */
  async cancel(): Promise<void> {
    this.settings.signal?.removeEventListener("abort", this.#kill);
    await this.#worker.kill();
  }

  #startWorker(cwd: string, asNotebook: boolean): RecordingWorker {
    const sinks = { blobs: this.#blobs.folders[0], scrubber: this.#scrubber, transcript: this.#transcript };
    return new RecordingWorker(cwd, asNotebook, this.settings, sinks);
  }

  /** Runs each part in a Python of its own, up to the first failure. Gives what they did to the files. */
  async #runParts(subject: Subject, selecting: Promise<Selection>, guard: Guard, earlier?: Stored) {
    const [{ settings, scratch }, execution] = [this, this.#execution];
    selecting.catch(() => {});
    let seen: Observed | undefined;
    for (const part of portionsOf(subject, settings.cwd)) {
      if (seen || this.#worker.cwd !== part.cwd) {
        await this.#worker.kill();
        settings.signal?.throwIfAborted();
        this.#worker = this.#startWorker(part.cwd, part.kind === "notebook");
      }
      const worker = this.#worker;
      if (earlier) worker.follow(earlier);
      // A copy of the project may lie in the scratch folder.
      const own = isInside(scratch, settings.cwd) ? this.#blobs.folders[0] : scratch;
      await worker.ready().then(() => guard.startJournal(worker, own, settings.onWarning)).catch(unlessDied);
      await execute(worker, part, settings, this.#transcript, execution);
      seen = execution.failure ? undefined : await this.#finishPart(await selecting, part.prefix, guard);
      await worker.stop();
      if (execution.failure) break;
    }
    // Exit handlers may have written since. Only a program that was left running could do so unannounced.
    return guard.observe(seen?.journal.spawned ? undefined : seen?.scanned);
  }

  async #finishPart(selection: Selection, prefix: string, guard: Guard): Promise<Observed | undefined> {
    try {
      this.#finished.push(await this.#worker.finish(this.#selection = selection, prefix));
    } catch (error) {
      this.#execution.failure = failureOfDeath(error, this.#transcript);
      return undefined;
    }
    const seen = guard.observe();
    const files = seen.changes.filter(({ now, path }) =>
      now !== null && !this.#describedFiles.has(now + path)
    );
    const described = await this.#worker.describeFiles(files.map(({ path }) => path));
    described.forEach((file, at) => this.#describedFiles.set(files[at].now + files[at].path, file));
    return seen;
  }

  async #ranOf(subject: Subject, guard: Guard, observed: Observed, started: number, earlier?: Stored) {
    const [blobs, scrubber, transcript, finished] = [
      this.#blobs,
      this.#scrubber,
      this.#transcript,
      this.#finished,
    ];
    const nameOf = namer(subject, this.settings.cwd, guard);
    const files = await collectFiles(observed, {
      root: guard.root,
      settings: this.settings,
      blobs,
      scrubber,
      nameOf,
      needsOriginal: (path) => !earlier || guard.names.has(path),
      described: this.#describedFiles,
    });
    const { network } = observed.journal;
    transcript.connected ||= network.connected;
    transcript.effects.push(...[...network.effects].map((what) => ({ what })));
    const variables: Ran["variables"] = Object.assign({}, ...finished.map((part) => part.variables));
    const { journal: { spawned, hadWorkers, folders, announcedWrites }, changes } = observed;
    const { failure } = this.#execution;
    const plain = (text: string) => scrubber.hideSecrets(withoutColour(text));
    return {
      ...this.#execution,
      failure: failure &&
        {
          ...failure,
          evalue: plain(failure.evalue),
          traceback: plain(failure.traceback.join("\n")).split("\n"),
        },
      recording: this.#recordingOf(subject, variables, files),
      blobs,
      seconds: (performance.now() - started) / 1000,
      peakBytes: Math.max(0, ...finished.map(({ peakBytes }) => peakBytes)),
      transcript,
      variables,
      predictor: finished.at(-1)?.predictor,
      read: files.read,
      changedByOthers: changes.filter(({ author }) => author === "other").map(({ path }) => path),
      consulted: observed.journal.consulted,
      spawned,
      isSelfContained:
        !(changes.length || folders.size || announcedWrites || spawned || hadWorkers || transcript.connected),
      overwrittenInputs: files.overwrittenInputs,
      doubts: files.doubts,
      scrubber,
      notes: guard.notes,
      unclaimed: unclaimedIn(changes),
      lacking: guard.lacking,
      destroyed: earlier ? destroyedBy(changes, guard.names, earlier.recording.footprint, nameOf) : [],
      pinned: [...new Set(finished.flatMap(({ pinned }) => pinned))],
      parts: files.parts,
    } satisfies Ran;
  }

  #recordingOf(subject: Subject, variables: Ran["variables"], files: CollectedFiles): Recording {
    const [transcript, selection, finished] = [this.#transcript, this.#selection, this.#finished];
    const cells = subject.kind === "notebook" ? subject.notebook.cells : [];
    const held = Object.entries(variables).map(([name, value]): Output => {
      const bound = this.#execution.boundIn.get(name)?.index ?? -1;
      const cell = cells[Math.max(bound, selection?.changedIn?.get(name) ?? -1)];
      return transcript.outputOf(name, value.chart ? "chart" : "variable", value, cell);
    });
    const modules = (
      key: "path" | "installed" | "own",
    ) => [...new Set(finished.flatMap((part) => part.modules[key]))];
    const drivers = [...new Set(finished.flatMap((part) => part.drivers))];
    return {
      outputs: [...transcript.outputs(held, modules("own")), ...files.outputs],
      inputs: files.inputs,
      modules: files.modules,
      footprint: files.footprint,
      effects: [
        ...transcript.effects,
        ...files.lost.map((name) => ({ what: `a write over ${name}, with no copy kept` })),
      ],
      connected: transcript.connected,
      drivers: drivers.length ? drivers : undefined,
      settings: transcript.settings.length ? transcript.settings : undefined,
      environment: {
        python: finished.at(0)?.modules.version ?? "",
        packages: describePackages(
          modules("path"),
          modules("installed"),
          selection?.imports ?? new Set(),
          selection?.distributions,
        ),
        machine: Object.assign({}, ...finished.map(({ machine }) => machine)),
      },
    };
  }
}

/** How the recording names a file. One in the project moves with it, however the code builds its path. */
function namer(subject: Subject, cwd: string, { root, names }: Guard): (path: string) => string {
  let isFixed: ((path: string) => boolean) | undefined;
  const staysBehind = (path: string) =>
    !isInside(root, path) && (isFixed ??= isFixedBy(sourcesOf(subject)))(path);
  return (path) => names.get(path) ?? (staysBehind(path) ? fixedName(path) : storedName(path, cwd));
}

function sourcesOf(subject: Subject): string[] {
  if (subject.kind === "notebook") return runnableCells(subject.notebook).map(({ source }) => source);
  if (subject.kind === "command") return [`%%sh\n${subject.line}`];
  return [subject.isFile && textIfThere(subject.where) || ""];
}
