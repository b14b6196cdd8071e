import type { Prose } from "./prose.ts";

/** The exit codes that scripts rely on. */
export const EXIT = { ok: 0, differs: 1, usage: 2, runFailed: 3, noReference: 4, interrupted: 130 } as const;

/** A failure that the user can mend: `message` names the cause and `nextStep` says what to do. */
export class UserError extends Error {
  override name = "UserError";

  /** `problem` is the message, with its cells as data. */
  constructor(readonly problem: Prose, readonly nextStep: string, readonly exitCode: number = EXIT.usage) {
    super(String(problem));
  }
}

export function isReadOnly(error: unknown): boolean {
  return error instanceof Deno.errors.PermissionDenied || /read-only|os error 30\b/i.test(String(error));
}

export function messageOf(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}

/** Any thrown value as something to show, so that no face prints a stack trace. */
export function asUserError(error: unknown): UserError {
  if (error instanceof UserError) return error;
  const fromSystem = /\(os error \d+\)|^Requires \w+ access/.test(messageOf(error));
  return fromSystem
    ? new UserError(
      messageOf(error),
      "Check that path, its permissions and the free disk space, then try again.",
    )
    : new UserError(
      `nbproof hit a bug of its own: ${messageOf(error)}`,
      "Run it again with NBPROOF_DEBUG=1 and report what it prints.",
    );
}
