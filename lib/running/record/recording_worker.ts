import { Worker, WorkerDied } from "../python/worker.ts";
import type { Stored } from "./recording.ts";
import { PARENT_VARIABLE, THIS_PROCESS } from "./files/lock.ts";
import type { Data } from "./node.ts";
import type { Scrubber } from "./scrub.ts";
import { settingsToHide } from "./settings.ts";
import type { RunSettings, Selection } from "./subject.ts";
import type { Described, Transcript } from "./transcript.ts";
import { RECORD_SERVICE } from "./worker_sources.ts";
import { NEWEST_FORMAT, traitsOf } from "./format.ts";

const ENV = { SOURCE_DATE_EPOCH: "0", MPLBACKEND: "agg", COLUMNS: "80" };

export interface DescribedVariable extends Described {
  /** Set for an object that can change in place. */
  identity?: string;
  /** The type of each model in it, by identity. */
  models: Record<string, string>;
}

/** What the worker tells of code that reached its end. */
export interface Finished {
  variables: Record<string, DescribedVariable>;
  modules: { version: string; path: string[]; installed: string[]; own: string[] };
  machine: Record<string, string>;
  peakBytes: number;
  pinned: string[];
  drivers: string[];
  /** Where the predictor was saved, and the `sys.path` that loads it. Null unless the selection asks for it. */
  predictor: { folder: string; path: string[] } | { problem: string } | null;
}

/** The data in a file, and what it plots if it is a saved figure. */
export interface DescribedFile {
  content: Pick<Described, "tree" | "unread"> | null;
  /** Python found one in its content, which compression may hide in its bytes. */
  holdsSecret: boolean;
  plotted: Data | null;
}

/** Where a worker puts what it learns. The workers of one run share them. */
interface Sinks {
  /** The folder of new blobs. */
  blobs: string;
  scrubber: Scrubber;
  transcript: Transcript;
}

/** A fresh Python with the service that records a run. */
export class RecordingWorker extends Worker {
  readonly #prepared: Promise<unknown>[] = [];

  constructor(readonly cwd: string, asNotebook: boolean, settings: RunSettings, sinks: Sinks) {
    const { interpreter, hashSeed, seed = null, pin = null, perturbed = false, format = NEWEST_FORMAT } =
      settings;
    const { blobs, scrubber, transcript } = sinks;
    const parents = `${Deno.env.get(PARENT_VARIABLE) ?? ""} ${THIS_PROCESS}`;
    super({
      interpreter,
      service: RECORD_SERVICE,
      cwd,
      env: { ...ENV, PYTHONHASHSEED: String(hashSeed), [PARENT_VARIABLE]: parents },
      onText: transcript.onText,
      onEvent: (event) =>
        "secret" in event
          ? scrubber.add(String(event.secret), String(event.placeholder))
          : transcript.onEvent(event),
    });
    const { places } = scrubber;
    const chance = { seed, pin, perturbed };
    const hiding = { places, settings: traitsOf(format).hidesSettings ? settingsToHide(cwd) : null };
    this.prepare("start", { blobs, project: cwd, as_notebook: asNotebook, format, ...hiding, ...chance });
    this.prepare("set_parameters", { values: settings.parameters });
  }

  /** Sends a request ahead. Its failure shows in `ready`. */
  prepare(method: string, parameters: object): void {
    const request = this.request(method, parameters);
    request.catch(() => {});
    this.#prepared.push(request);
  }

  /** The blobs that an earlier run stored are only hashed, and the settings that it hid are hidden again. */
  follow({ recording, blobs }: Stored): void {
    const stored = recording.outputs.flatMap((output) => output.blobs).filter((blob) => blobs.pathOf(blob));
    this.prepare("follow", {
      stored: stored.map(({ sha256 }) => sha256),
      settings: recording.settings ?? [],
    });
  }

  async ready(): Promise<void> {
    await Promise.all(this.#prepared);
  }

  /** `prefix` comes before each variable's name, in the selection and in the reply. */
  finish(
    { wanted, onlyWanted, skipped = [], everyName = false, predictor }: Selection,
    prefix: string,
  ): Promise<Finished> {
    return this.request("finish", {
      wanted,
      only_wanted: onlyWanted,
      skipped,
      every_name: everyName,
      prefix,
      predictor: predictor ?? null,
    });
  }

  /** A reader that crashes leaves the files to be compared by their bytes. */
  async describeFiles(paths: string[]): Promise<DescribedFile[]> {
    return await this.request<DescribedFile[]>("describe_files", { paths }).catch(unlessDied) ?? [];
  }
}

/** For a request whose failure the next one reports, with the cell in which it came. */
export function unlessDied(error: unknown): undefined {
  if (!(error instanceof WorkerDied)) throw error;
}
