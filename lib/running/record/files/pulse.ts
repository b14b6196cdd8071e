import { join } from "node:path";
import { statOf } from "../../../support/paths.ts";

const BEAT_MS = 1000;
/** For the file system's clock, and for the signal to arrive. */
const KILL_MS = 20;

/**
 * Keeps the time at which a run was last alive in its folder, so that after a kill its changes can be told from the
 * user's later ones. Python's watchdog touches `endMark` as it ends the run. The beats are for when it dies too.
 */
export class Pulse {
  readonly endMark: string;
  readonly #timer: ReturnType<typeof setInterval>;

  constructor(folder: string) {
    Deno.writeTextFileSync(this.endMark = join(folder, "ended"), "");
    Deno.utimeSync(this.endMark, 1, 1);
    const beat = () => {
      try {
        Deno.writeTextFileSync(join(folder, "alive"), ".");
      } catch {
        // The disk is full, which the run reports.
      }
    };
    beat();
    this.#timer = setInterval(beat, BEAT_MS);
  }

  stop(): void {
    clearInterval(this.#timer);
  }
}

/** The latest time at which the killed run of this folder can have written. */
export function timeOfDeath(folder: string): number {
  const [ended, alive] = ["ended", "alive"].map((name) => statOf(join(folder, name))?.mtime?.getTime());
  if (alive === undefined) return Infinity;
  return ended !== undefined && ended >= alive ? ended + KILL_MS : alive + 3 * BEAT_MS;
}
