import { join, resolve } from "node:path";
import { Session } from "./kernel/session.ts";
import { UserError } from "../support/errors.ts";
import { homeDir, isInside, realPath, statOf } from "../support/paths.ts";
import { oneAtATime } from "../support/turns.ts";

/** The paths that a server may touch, and the notebooks that it has open. */
export class Workspace {
  readonly #root?: string;
  readonly #sessions = new Map<string, Session>();
  /** One at a time, for commands that set a folder's files aside while they run. */
  readonly inTurn = oneAtATime();

  constructor(root?: string) {
    if (root !== undefined && !statOf(root)?.isDirectory) {
      throw new UserError(`There is no folder at ${root} (from --root).`, "Give a folder that exists.");
    }
    this.#root = root && realPath(root);
  }

  get isConfined(): boolean {
    return this.#root !== undefined;
  }

  get sessions(): Session[] {
    return [...this.#sessions.values()];
  }

  /** Whether the path, as it is written, lies in the root. */
  holds(path: string): boolean {
    return this.#root === undefined || isInside(this.#root, path);
  }

  /** Absolute. A relative path starts at the working directory or, where that would leave the root, at the root. */
  path(given: string): string {
    if (!given.trim() || given.includes("\0")) {
      throw new UserError(`${JSON.stringify(given)} is not a path.`, "Give an absolute or a relative path.");
    }
    const expanded = /^~([\\/]|$)/.test(given) ? join(homeDir() ?? "~", given.slice(1)) : given;
    const usual = resolve(expanded);
    const path = this.holds(usual) || this.holds(realPath(usual))
      ? usual
      : resolve(this.#root ?? "", expanded);
    if (this.holds(realPath(path))) return path;
    throw new UserError(
      `${given} leads outside ${this.#root}, the folder that this server is confined to (--root).`,
      "Give a path inside that folder.",
    );
  }

  /** One for each file, whatever links lead to it. */
  session(given: string): Session {
    const path = realPath(this.path(given));
    const session = this.#sessions.get(path) ?? new Session(path);
    this.#sessions.set(path, session);
    return session;
  }

  async close(): Promise<void> {
    await Promise.all(this.sessions.map((session) => session.shutDown()));
  }
}
