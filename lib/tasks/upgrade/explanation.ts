import type { Interpreter } from "../../running/environment/interpreter.ts";
import { look } from "../../running/environment/install.ts";
import { versionsIn } from "../../running/environment/packages.ts";
import type { Context } from "../../lock/options/context.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { listed } from "../../support/text.ts";
import { which } from "../../support/which.ts";
import type { Trial } from "../../lock/trial/judge.ts";
import { isRefuted } from "../../lock/trial/verification.ts";
import { type Blame, Blamer, changedIn } from "./blame.ts";
import { NeedsOfLock } from "./needs_of_lock.ts";
import { earlierWarnings } from "./warnings.ts";
import type { Target } from "./newer_environment.ts";

export interface Explanation {
  blamed: Blame[];
  /** The deprecation warnings that older libraries gave for the code that now stops or differs. */
  warnings: string[];
  notes: string[];
}

/** Which releases are to blame for a trial that `failed` in the `target`. */
export async function explained(
  reference: Reference,
  failed: Trial,
  target: Target,
  base: Interpreter,
  tryOn: (interpreter: Interpreter) => Promise<Trial>,
  context: Context,
): Promise<Explanation> {
  const none = (...notes: string[]) => ({ blamed: [], warnings: [], notes });
  if (!isRefuted(failed.verification)) return none();
  if (reference.recording.effects.length) {
    return none("No library is blamed, since that takes many runs, and each would write to a server.");
  }
  if (!which("uv")) return none("To name the library that is to blame, install uv: `pip install uv`.");
  // A run that stops does not tell its libraries, so the interpreter is asked.
  const { searchPath, version } = await look(target.interpreter.path, [], context);
  const latest = { ...versionsIn(searchPath), python: version };
  const blamer = new Blamer(
    reference,
    new NeedsOfLock(reference, base.path),
    failed,
    latest,
    base,
    tryOn,
    context,
  );
  const blamed = await blamer.blamed();
  const rest = changedIn(failed).filter((name) => !blamed.some(({ outputs }) => outputs.includes(name)));
  const notes = rest.length
    ? [`No release was found that explains ${listed(rest)}. The code or its inputs may have changed.`]
    : [];
  return { blamed, warnings: earlierWarnings(failed, blamer.trials), notes };
}

export function hintsOf({ blamed, warnings }: Pick<Explanation, "blamed" | "warnings">): string[] {
  return [
    ...blamed.map((one) =>
      `${one.package} ${one.first_changed} is to blame for ${
        listed(one.outputs, 8)
      }; ${one.last_same} was the last to match.`
    ),
    ...warnings.map((warning) => `Older libraries warned: ${warning}`),
  ];
}
