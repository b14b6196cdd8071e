import { join } from "node:path";
import { runnerFor } from "../../generate/project/automation.ts";
import { hashesOf, readRecord, writeRecord } from "../../lock/project/package_record.ts";
import { canonicalName } from "../../running/environment/packages.ts";
import type { Environment } from "../../running/record/recording.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { unique } from "../../support/collections.ts";
import { entriesOf, textIfThere } from "../../support/file_system.ts";
import { gitRoot, portableRelative } from "../../support/paths.ts";
import { versionsOf } from "./needs_of_lock.ts";

const PINNED_IN = ["pyproject.toml", "requirements.txt", "constraints.txt", ".python-version"];
const WORKFLOWS = ".github/workflows";

/** A pin as nbproof writes it: a line of its own, or a whole string. `python_version=="3.9"` is none. */
const PIN = /(?<=^|")([\w.-]+)(\[[\w,-]*\])?==[\w.!+]+/gm;

/** Moves the versions that the package in `folder` pins. The rest of each file stays as its owner has it. Gives the changed files. */
export function movePins(folder: string, before: Environment, after: Environment): string[] {
  const record = readRecord(folder);
  const workflows = workflowsOf(folder);
  const changed = [...PINNED_IN.map((name) => join(folder, name)), ...workflows].filter((path) => {
    const text = textIfThere(path) ?? "";
    const withPython = withPythonOf(text, before, after);
    const moved = workflows.includes(path) ? withPython : withLibrariesOf(withPython, before, after);
    if (moved === text) return false;
    writeAtomically(path, moved);
    // A file that was as nbproof wrote it still is.
    const name = portableRelative(folder, path);
    if (record?.files[name] === hashesOf(text)) record.files[name] = hashesOf(moved);
    return true;
  });
  if (record && changed.length) writeRecord(folder, record);
  return changed;
}

/** Those in the package, and those at the root of the repository that work in it. */
function workflowsOf(folder: string): string[] {
  const root = gitRoot(folder) ?? folder;
  const filesIn = (above: string) =>
    entriesOf(join(above, WORKFLOWS)).map(({ name }) => join(above, WORKFLOWS, name));
  const mark = `working-directory: ${JSON.stringify(portableRelative(root, folder))}`;
  return unique([...filesIn(folder), ...filesIn(root).filter((path) => textIfThere(path)?.includes(mark))]);
}

function withPythonOf(text: string, before: Environment, after: Environment): string {
  const [old, now] = [before, after].map((environment) => versionsOf(environment).python);
  const pattern = String.raw`(^|requires-python = ">=|python-version: ")${
    old.replace(".", "\\.")
  }(?=["\r\n])`;
  const [oldRunner, runner] = [runnerFor(before.machine.system, old), runnerFor(after.machine.system, now)];
  return text.replace(new RegExp(pattern, "gm"), (_, start) => start + now)
    .replace(new RegExp(`runs-on: ${oldRunner}(?=\\s)`), `runs-on: ${runner}`);
}

/** A library that the upgraded run did not load was not tried in any version, so its pin must hold nothing back. */
function withLibrariesOf(text: string, before: Environment, after: Environment): string {
  const [old, now] = [versionsOf(before), versionsOf(after)];
  return text.replace(PIN, (pin, name, extras = "") => {
    const version = now[canonicalName(name)];
    if (version) return `${name}${extras}==${version.split("+")[0]}`;
    const mayClash = canonicalName(name) in old || old.python !== now.python;
    return mayClash ? pin.replace("==", ">=") : pin;
  });
}
