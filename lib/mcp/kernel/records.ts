// What servers leave on disk for `status`, `watch` and `cleanup`: a record for each kernel and job.
import { join, resolve } from "node:path";
import { entriesOf } from "../../support/file_system.ts";
import { homeDir, IS_WINDOWS } from "../../support/paths.ts";
import { identify, type ProcessIdentity } from "../../support/processes.ts";

export type JobState = "queued" | "running" | "done" | "failed" | "interrupted";

interface Records {
  kernels: { id: string; notebook: string; language: string; process: ProcessIdentity };
  jobs: { id: string; notebook: string; what: string; state: JobState; submitted: string };
}

export type StateRecord<Kind extends keyof Records> = Records[Kind] & { server: ProcessIdentity };

let thisServer: ProcessIdentity | undefined;

/** A record's file ends in `.json`. Its other files, such as a job's log, have the same id and another ending. */
export function statePath(kind: keyof Records | "notebooks", name = ""): string {
  return join(stateFolder(), kind, name);
}

export function isUnfinished(state: JobState): boolean {
  return state === "queued" || state === "running";
}

/** A full disk or a home that is read-only costs a job its record, not its work. */
export function unlessDiskFails(write: () => void): void {
  try {
    write();
  } catch {
    return;
  }
}

export function writeRecord<Kind extends keyof Records>(kind: Kind, record: Records[Kind]): void {
  const path = statePath(kind, record.id);
  unlessDiskFails(() => {
    Deno.mkdirSync(statePath(kind), { recursive: true, mode: 0o700 });
    // No sync: a record means nothing after a power cut, and every job would wait for it.
    Deno.writeTextFileSync(
      `${path}.tmp`,
      JSON.stringify({ ...record, server: thisServer ??= identify(Deno.pid) }),
    );
    Deno.renameSync(`${path}.tmp`, `${path}.json`);
  });
}

export function readRecord<Kind extends keyof Records>(
  kind: Kind,
  id: string,
): StateRecord<Kind> | undefined {
  if (!/^[\w-]+$/.test(id)) return undefined;
  try {
    const record = JSON.parse(Deno.readTextFileSync(statePath(kind, `${id}.json`)));
    return record.id === id && record.server && (record.process || record.submitted) ? record : undefined;
  } catch {
    return undefined;
  }
}

export function readRecords<Kind extends keyof Records>(kind: Kind): StateRecord<Kind>[] {
  return namesIn(kind).filter((name) => name.endsWith(".json"))
    .flatMap((name) => readRecord(kind, name.slice(0, -".json".length)) ?? []);
}

export function removeRecords(kind: keyof Records, ids: string[]): void {
  for (const name of namesIn(kind).filter((name) => ids.includes(name.split(".")[0]))) {
    try {
      Deno.removeSync(statePath(kind, name));
    } catch (error) {
      // Another server may be tidying too.
      if (!(error instanceof Deno.errors.NotFound)) throw error;
    }
  }
}

export function newId(): string {
  return crypto.randomUUID().slice(0, 8);
}

function namesIn(kind: keyof Records): string[] {
  return entriesOf(statePath(kind)).map(({ name }) => name);
}

function stateFolder(): string {
  const chosen = Deno.env.get("NBPROOF_STATE_DIR");
  if (chosen) return resolve(chosen);
  const usual = Deno.build.os === "darwin" ? "Library/Application Support" : ".local/state";
  return join(
    Deno.env.get(IS_WINDOWS ? "LOCALAPPDATA" : "XDG_STATE_HOME") || join(homeDir() ?? "/tmp", usual),
    "nbproof",
  );
}
