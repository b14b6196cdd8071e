// What says when a notebook last ran.
import { Buffer } from "node:buffer";
import { basename, dirname } from "node:path";
import type { Notebook } from "../../source/notebook/notebook.ts";
import { readText } from "../../support/encoding.ts";
import { which } from "../../support/which.ts";
import { dayOfVersion, daysAfter, daysBetween } from "../../running/environment/releases.ts";
import { type Building, runTool } from "../../running/environment/tools.ts";
import { type Declared, nameOf, pinnedVersion } from "../../running/environment/requirements.ts";

export interface Clue {
  date: string;
  /** Continues "because of ...". */
  from: string;
}

/** As JupyterLab, the ExecuteTime extension, papermill and Colab record it. */
const RAN_AT =
  /"(?:iopub\.[\w.]+|shell\.execute_reply|end_time)": *"(\d{4}-\d\d-\d\d)|"timestamp": *(1\d{12})\b/g;
const LIBRARY_VERSION =
  /\b(matplotlib|pandas|numpy|scikit-learn|sklearn)(?:[ :=-]|version|v){1,20}(\d+\.\d+)/gi;

/** The most telling first. */
export async function cluesOf(notebook: Notebook, declared: Declared, building: Building): Promise<Clue[]> {
  const text = notebook.format === "ipynb" ? readText(notebook.path) : "";
  const ran = [...text.matchAll(RAN_AT)].map(([, day, ms]) =>
    day ?? new Date(Number(ms)).toISOString().slice(0, 10)
  );
  const log = [
    "git",
    "-C",
    dirname(notebook.path),
    "log",
    "-1",
    "--format=%as",
    "--",
    basename(notebook.path),
  ];
  const commit = { date: which("git") && (await runTool(log, building)).output, from: "its last commit" };
  // A version gives the last day on which it was the newest. A commit in the year before that day tells more.
  const untilCommit = (clue: Partial<Clue>) => {
    const days = commit.date && clue.date ? daysBetween(commit.date, clue.date) : 0;
    return days > 0 && days < 365 ? commit : clue;
  };
  const clues: Partial<Clue>[] = [
    { date: declared.asOf, from: "the date that it declares" },
    { date: ran.sort().at(-1), from: "the times at which its cells ran" },
    ...savedVersions(notebook, declared).map(untilCommit),
    ...declaredVersions(declared),
    commit,
    pythonVersion(text),
  ];
  return clues.flatMap(({ date = "", from = "" }) => Date.parse(date) ? { date, from } : []);
}

/** The newest of the pinned versions, since all of them must have come out. */
function declaredVersions({ constraints }: Declared): Partial<Clue>[] {
  const clues = constraints.flatMap((line) => {
    const [name = "", version = ""] = [nameOf(line), pinnedVersion(line)];
    const date = dayOfVersion(name, version);
    return date ? { date, from: `${name} ${version} in its requirements` } : [];
  });
  return clues.sort((a, b) => a.date.localeCompare(b.date)).slice(-1);
}

/** Matplotlib writes its version into the first bytes of every picture. */
function savedVersions({ cells }: Notebook, { constraints }: Declared): Partial<Clue>[] {
  const texts = cells.flatMap(({ outputs }) => outputs).flatMap((output) => {
    if (output.output_type === "error") return [];
    if (output.output_type === "stream") return output.text;
    const { "image/png": png = "", "image/svg+xml": svg = "", "text/plain": plain = "" } = output.data;
    return [
      Buffer.from(String(png).slice(0, 300), "base64").toString("latin1"),
      String(svg).slice(0, 1000),
      String(plain),
    ];
  });
  const versions = new Map(
    [...texts.join("\n").matchAll(LIBRARY_VERSION)].map((
      [, name, version],
    ) => [name.toLowerCase().replace("sklearn", "scikit-learn"), version]),
  );
  // A pin may have held a library back, so its version does not date the run. The other pins may be later.
  const isPinned = ([name, version]: [string, string]) =>
    constraints.some((line) => nameOf(line) === name && `${pinnedVersion(line)}.`.startsWith(`${version}.`));
  return [...versions].filter((one) => !isPinned(one)).map(([name, version]) => ({
    date: dayOfVersion(name, version),
    from: `${name} ${version} in its saved outputs`,
  }));
}

/** People run a Python from about nine months after its release, and each patch release is two months later. */
function pythonVersion(text: string): Partial<Clue> {
  const [, version, minor, patch] =
    /"language_info"[^]{0,600}?"version": *"(3\.(\d{1,2})\.(\d{1,2}))/.exec(text) ?? [];
  const months = Math.min(9 + 2 * Number(patch), 30);
  return {
    date: version && daysAfter(`${2011 + Number(minor)}-10`, 30 * months),
    from: `Python ${version} in its metadata`,
  };
}
