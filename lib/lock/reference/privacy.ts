import { basename } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { projectRoot } from "../../running/record/project_root.ts";
import { type Input, touchedFiles } from "../../running/record/recording.ts";
import type { Ran } from "../../running/record/run.ts";
import { isSettingsFile, LARGEST_SETTINGS_FILE } from "../../running/record/settings.ts";
import { unique } from "../../support/collections.ts";
import { leftOutByGit } from "../../support/git.ts";
import { listed } from "../../support/text.ts";
import {
  exists,
  gitRoot,
  homeDir,
  isInside,
  realPath,
  statOf,
  typedPath,
  withTilde,
} from "../../support/paths.ts";
import { referencesOfProject } from "./find_reference.ts";
import { type Privacy, type Reference, tryOpenReference } from "./reference.ts";

/** Why a run's values must stay out of git. Undefined if git takes all that the run read. `code` is its source. */
export function privacyOf(ran: Ran, cwd: string, code: string): Privacy | undefined {
  const { recording, consulted } = ran;
  const isInRepository = !!gitRoot(cwd);
  const overwritten = recording.footprint.overwritten.filter(({ name }) =>
    ran.overwrittenInputs.includes(name)
  );
  // The texts of a small module are hidden as settings are. A larger one may hold any data.
  const largeModules = recording.modules.filter(({ size }) => size > LARGEST_SETTINGS_FILE);
  const read = [...recording.inputs, ...overwritten, ...largeModules];
  const sources = [
    ...privateOf(read, cwd, lazily(() => otherLocks(cwd))).map(({ name }) => name),
    ...[...consulted.elsewhere].filter((path) => isDataInHiddenFolder(path, code)).map(withTilde),
    ...recording.connected || consulted.url.size ? ["a server"] : [],
    ...recording.drivers?.map((driver) => `a database, through ${driver}`) ?? [],
    ...ran.spawned && isInRepository ? ["another program, whose reads cannot be seen"] : [],
    ...recording.settings?.filter((one) => one.isTooShortToHide).map(({ name }) =>
      `the short secret ${name}`
    ) ?? [],
    ...drawsASecret(ran) ? ["a secret that a figure shows"] : [],
  ];
  return sources.length ? { sources, names: namesFromData(ran, cwd, code) } : undefined;
}

/** A note on the files that a private run wrote, and that git would commit. They are the user's, so nbproof only tells. */
export function exposureNotes({ privacy, recording, conditions: { cwd } }: Reference): string[] {
  if (!privacy || !gitRoot(cwd)) return [];
  const paths = touchedFiles(recording.footprint).map((name) => pathOf(name, cwd)).filter(exists);
  const leftOut = leftOutByGit(paths, cwd);
  const exposed = paths.filter((path) => !leftOut.has(path)).map(typedPath);
  if (!exposed.length) return [];
  return [
    `The run read private data, and wrote ${
      listed(exposed, 5)
    }, which git would commit. If that must stay private too, list it in .gitignore.`,
  ];
}

function privateOf(inputs: Input[], cwd: string, locks: () => Reference[]): Input[] {
  const data = inputs.filter(({ name, size }) => !isSettingsFile(name, size));
  const paths = data.map(({ name }) => pathOf(name, cwd));
  const root = projectRoot(cwd);
  const leftOut = gitRoot(cwd)
    ? leftOutByGit(paths, cwd)
    : new Set(paths.filter((path) => !isInside(root, realPath(path))));
  return data.filter((input, at) => leftOut.has(paths[at]) && !isMadeFromCommittedData(input, locks()));
}

/** Whether another lock of the project has these very bytes as an output, and nothing private went into that. */
function isMadeFromCommittedData(input: Input, locks: Reference[]): boolean {
  return locks.some((lock) => {
    const { recording, conditions: { cwd } } = lock;
    const makesIt = recording.outputs.some(({ role, data }) =>
      role === "file" && !!data && "sha256" in data && data.sha256 === input.sha256
    );
    const others = () => locks.filter((other) => other !== lock);
    return makesIt && !lock.privacy && !recording.connected &&
      !privateOf(recording.inputs, cwd, others).length;
  });
}

function otherLocks(cwd: string): Reference[] {
  return referencesOfProject(cwd).flatMap((folder) => tryOpenReference(folder) ?? []);
}

function lazily<Value>(make: () => Value): () => Value {
  let made: Value | undefined;
  return () => made ??= make();
}

/** Libraries keep their own files in the home's hidden folders, but the code does not name those. */
function isDataInHiddenFolder(path: string, code: string): boolean {
  const home = homeDir();
  return !!home && isInside(realPath(home), path) && code.includes(basename(path)) && !/cache/i.test(path) &&
    !isSettingsFile(path, statOf(path)?.size ?? 0);
}

/** A placeholder stands for a secret in what a figure plots, but its pixels still show it. */
function drawsASecret({ recording, blobs }: Ran): boolean {
  return recording.outputs.some(({ plotted }) => plotted && blobs.text(plotted).includes("<secret"));
}

/** The names of files and variables that the code does not spell out, such as one file for each customer. */
function namesFromData({ recording, parts, types }: Ran, cwd: string, code: string): string[] {
  const spelled = new Set(wordsOf(code));
  const isFromData = (name: string) => wordsOf(name).some((word) => !spelled.has(word));
  const named = (role: string) =>
    recording.outputs.filter((output) => output.role === role).map(({ name }) => name);
  const files = unique([
    ...named("file"),
    ...recording.inputs.map(({ name }) => name),
    ...touchedFiles(recording.footprint),
    ...recording.footprint.folders,
    ...parts.flatMap((part) => Object.values(part).flat()),
  ]).filter(isFromData);
  const leftOut = leftOutByGit(files.map((name) => pathOf(name, cwd)), cwd);
  const hidden = gitRoot(cwd) ? files.filter((name) => leftOut.has(pathOf(name, cwd))) : files;
  return unique(
    [...hidden, ...named("variable"), ...Object.values(types).flatMap(Object.keys)].flatMap((name) =>
      name.split("/")
    ),
  ).filter(isFromData);
}

function wordsOf(text: string): string[] {
  return text.match(/\p{L}+|\d+/gu) ?? [];
}
