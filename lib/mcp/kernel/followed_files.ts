import { type Probe, stateOf } from "../../running/record/files/states.ts";
import { statOf } from "../../support/paths.ts";

/** What a probe found at the last look. A file that is written again as it was has a new stamp, and the same digest. */
interface Finding {
  probe: Probe;
  stamp: string;
  digest?: string;
}

/** How many bytes are hashed at one look. Beyond that, only a file's size and time tell. */
const MOST_HASHED = 64 << 20;

export function keyOfProbe([how, path]: Probe): string {
  return `${how} ${path}`;
}

/** Notices when something that a cell has read, listed or asked about is no longer the same. */
export class FollowedFiles {
  /** By `keyOfProbe`. */
  findings = new Map<string, Finding>();
  #budget = MOST_HASHED;

  /** The `notebook` itself changes with every run, so it does not count. */
  constructor(private readonly notebook: string) {}

  follow(probes: Probe[]): void {
    this.#budget = MOST_HASHED;
    for (const probe of probes) {
      if (!this.findings.has(keyOfProbe(probe))) this.findings.set(keyOfProbe(probe), this.#look(probe));
    }
  }

  /** Of a followed file's content as it is now. */
  digestOf(path: string): string | undefined {
    const last = this.findings.get(keyOfProbe(["content", path]));
    return last && this.#look(last.probe, last).digest;
  }

  /** Those that have changed since the last call. */
  changed(): Probe[] {
    this.#budget = MOST_HASHED;
    return [...this.findings].flatMap(([key, last]) => {
      const now = this.#look(last.probe, last);
      this.findings.set(key, now);
      return now.stamp === last.stamp || (now.digest && now.digest === last.digest) ? [] : [last.probe];
    });
  }

  #look(probe: Probe, last?: Finding): Finding {
    const [how, path] = probe;
    const found = statOf(path);
    if (how !== "content" || path === this.notebook) {
      // To save the notebook also changes the time of its folder.
      const asked: Probe = how === "stat" && found?.isDirectory ? ["exists", path] : probe;
      return { probe, stamp: stateOf(asked, (one) => one === this.notebook) };
    }
    const stamp = found?.isFile ? `${found.ino} ${found.size} ${found.mtime?.getTime()}` : "";
    if (stamp === last?.stamp) return last;
    if (!found?.isFile || found.size > this.#budget) return { probe, stamp };
    this.#budget -= found.size;
    try {
      return { probe, stamp, digest: stateOf(probe) };
    } catch {
      // It cannot be read, or has just gone.
      return { probe, stamp };
    }
  }
}
