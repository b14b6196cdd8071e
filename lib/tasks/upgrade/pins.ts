import { join } from "node:path";
import { canonicalName } from "../../running/environment/packages.ts";
import type { Environment } from "../../running/record/recording.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { versionsOf } from "./blame.ts";

const PINNED_IN = ["pyproject.toml", "requirements.txt", "constraints.txt", ".python-version"];
const WORKFLOWS = ".github/workflows";

/** Moves the versions that the package in `folder` pins. The rest of each file stays as its owner has it. Gives the changed files. */
export function movePins(folder: string, before: Environment, after: Environment): string[] {
  const [old, { python, ...libraries }] = [versionsOf(before), versionsOf(after)];
  const oldPython = new RegExp(
    String.raw`(^|requires-python = ">=|python-version: ")${old.python.replace(".", "\\.")}(?=["\r\n])`,
    "gm",
  );
  const workflows = entriesOf(join(folder, WORKFLOWS)).map(({ name }) => join(WORKFLOWS, name));
  return [...PINNED_IN, ...workflows].map((name) => join(folder, name)).filter((path) => {
    const text = textIfThere(path) ?? "";
    const moved = text.replace(oldPython, (_, start) => start + python).replace(
      /([\w.-]+)==[\w.!+]+/g,
      (pin, name) => {
        const version = libraries[canonicalName(name)];
        if (version) return `${name}==${version.split("+")[0]}`;
        // A constraint on what is no longer needed must not hold the new libraries back.
        return canonicalName(name) in old ? pin.replace("==", ">=") : pin;
      },
    );
    if (moved !== text) writeAtomically(path, moved);
    return moved !== text;
  });
}
