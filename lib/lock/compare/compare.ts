import { AbsentBlob, Blobs } from "../../running/record/blobs.ts";
import { typeOf } from "../../running/record/node.ts";
import {
  holdsTree,
  type Masks,
  type Output,
  type PrintedLine,
  type Stored,
} from "../../running/record/recording.ts";
import { count, listed } from "../../support/text.ts";
import { type Exception, Exceptions } from "./exceptions.ts";
import { ONLY_A_HASH, withValuesFrom } from "./hashed.ts";
import { findMoved, rootOf } from "./moved.ts";
import type { Outcome, Status } from "./outcome.ts";
import { compareOutput, type Extras } from "./output.ts";
import { pairOutputs } from "./pair_outputs.ts";
import { Place } from "./place.ts";
import { type Rules, Tally } from "./tally.ts";
import { type FormatVersion, NEWEST_FORMAT } from "../../running/record/format.ts";

export interface CompareSettings extends Rules {
  /** Says why an output is not to be compared, if it is not. */
  skips?: (output: Output) => string | undefined;
  /** From a name of the reference to a name of the candidate, or to a path such as `metrics['auc']`. */
  renames?: Map<string, string>;
  exceptions?: readonly Exception[];
}

export interface Compared {
  outcome: Outcome;
  reference: Output;
  candidate?: Output;
  /** The parts that differed. */
  moved: Masks;
  diff?: () => Uint8Array;
}

export interface Comparison {
  /** One for each output of the reference. */
  compared: Compared[];
  /** For each missing output whose value the candidate has elsewhere, the name or path of that place. */
  renamed: Record<string, string>;
  /** What only the candidate has. */
  extra: Output[];
  /** What only the candidate printed, where that is no difference. */
  newLines: string[];
  unusedExceptions: Exception[];
}

const MOST_NAMED = 20;
const PASSED: Partial<Record<Status, boolean>> = {
  identical: true,
  close: true,
  differs: false,
  missing: false,
};

/** Two recordings in, what differs out. */
export async function compare(
  reference: Stored,
  candidate: Stored,
  settings: CompareSettings = {},
): Promise<Comparison> {
  const blobs = new Blobs([...candidate.blobs.folders, ...reference.blobs.folders]);
  const exceptions = new Exceptions(settings.exceptions ?? []);
  const theirs = candidate.recording.outputs;
  const locked = withValuesFrom(reference.recording.outputs, theirs, blobs);
  const { pairs, extra } = await pairOutputs(locked, theirs, blobs, settings);
  const draws = theirs.some(isDrawing);
  const tallied = async (mine: Output, partner: Output, rules: Rules, explains = false) => {
    const tally = Object.assign(new Tally(rules, blobs, mine.unstable), { explains });
    return { tally, extras: await compareOutput(mine, partner, Place.of(mine.name, exceptions), tally) };
  };

  const compared: Compared[] = [];
  const newLines = extra.flatMap(({ role, data }) =>
    role === "printed" && data ? blobs.json<PrintedLine[]>(data).map(([text]) => text) : []
  );
  for (const [mine, partner] of pairs) {
    const place = Place.of(mine.name, exceptions);
    const skipped = settings.skips?.(mine);
    const { tally, extras }: { tally: Tally; extras?: Extras } = partner && !skipped && !place.leeway.ignore
      ? await tallied(mine, partner, settings, !settings.now)
      : { tally: new Tally(settings, blobs) };
    const [status, detail]: [Status, string] = skipped
      ? ["not_compared", skipped]
      : place.leeway.ignore
      ? ["ignored", "ignored by nbproof.toml"]
      : partner
      ? statusOf(mine, place, tally)
      : statusOfAbsent(mine, place, tally, draws);
    const outcome = outcomeOf(mine, status, detail, tally, {
      cell: extras?.cell ?? mine.cell?.index,
      paired_with: partner?.name,
    });
    if (mine.hashed && !outcome.unread && (status === "differs" || status === "inconclusive")) {
      Object.assign(outcome, ONLY_A_HASH);
    }
    if (settings.byValue && outcome.passed && partner) {
      [outcome.by_value] = (await tallied(mine, partner, { ...settings, byValue: false })).tally.differences;
      if (outcome.by_value) Object.assign(outcome, { status: "close", detail: "the same by value" });
    }
    extras?.newLines?.forEach((line) => newLines.push(line));
    compared.push({ outcome, reference: mine, candidate: partner, moved: tally.moved, diff: extras?.diff });
  }

  const missing = compared.filter(({ outcome }) => outcome.status === "missing" && !settings.now);
  const { moved, open } = await findMoved(
    missing.map(({ reference }) => reference),
    extra,
    blobs,
    async (mine, other) => {
      const { tally } = await tallied(mine, other, settings);
      return tally.compared > 0 && tally.agrees;
    },
  );
  const renamed = Object.fromEntries([...moved].map(([{ name }, place]) => [name, place.name]));
  for (const { outcome, reference } of missing) {
    const name = moved.get(reference)?.name;
    if (name) Object.assign(outcome, { moved_to: name, detail: `the same value is now ${name}` });
    const may_be = open.get(reference)?.map((place) => place.name);
    if (may_be) {
      Object.assign(outcome, { may_be, detail: `it is gone, and its value is in ${listed(may_be)}` });
    }
  }
  const homes = new Set(Object.values(renamed).flatMap((path) => [path, rootOf(path)]));
  return {
    compared,
    renamed,
    extra: extra.filter(({ name }) => !homes.has(name)),
    newLines,
    unusedExceptions: exceptions.all.filter((one) => !exceptions.matched.has(one)),
  };
}

/** The first run's outputs, marked where a second run of the same code did not repeat them. */
export async function withInstability(
  first: Stored,
  second: Stored,
  exceptions: readonly Exception[] = [],
  format: FormatVersion = NEWEST_FORMAT,
): Promise<Output[]> {
  const { compared } = await compare(first, second, { format, now: Date.now() / 1000, exceptions });
  return compared.map(({ reference, candidate, moved }) => {
    if (candidate && holdsTree(reference) && moved[""] === "nothing") moved = { ...moved, "": "presence" };
    const unstable = { ...reference.unstable };
    for (const [mask, keeps] of Object.entries(moved)) {
      if (!unstable[mask] || unstable[mask] === "type" || keeps === "nothing") unstable[mask] = keeps;
    }
    return Object.keys(unstable).length ? { ...reference, unstable } : reference;
  });
}

function outcomeOf(
  output: Output,
  status: Status,
  detail: string,
  tally: Tally,
  more: Partial<Outcome>,
): Outcome {
  const [passed, left_out] = [PASSED[status] ?? null, [...tally.leftOut.values()]];
  return {
    name: output.name,
    kind: kindOf(output, tally.blobs),
    role: output.role,
    status,
    passed,
    detail,
    differences: tally.differences,
    difference_count: tally.differenceCount,
    tables: tally.tables.length ? tally.tables : undefined,
    left_out,
    through_atol: tally.throughAtol,
    within_tolerance: [...tally.tolerated].slice(0, MOST_NAMED),
    in_part: !!passed && left_out.some(({ why }) => why === "opaque"),
    unread: status === "inconclusive" ? tally.unreadPath : undefined,
    undecided: status === "inconclusive" ? tally.undecided?.path : undefined,
    drift: status === "differs" ? tally.drift : undefined,
    ...more,
  };
}

function statusOf({ role }: Output, place: Place, tally: Tally): [Status, string] {
  const { differenceCount } = tally;
  if (role === "printed" && differenceCount && (!tally.rules.strict || place.leeway.optional)) {
    return ["not_compared", `${count(differenceCount, "line")} not printed; --strict counts that`];
  }
  if (tally.drift?.pixels) return ["differs", `${count(tally.drift.pixels, "pixel")} changed`];
  if (differenceCount) return ["differs", count(differenceCount, "difference")];
  if (tally.undecided) return ["inconclusive", tally.undecided.detail];
  const [part] = tally.leftOut.values();
  if (part && !tally.compared) {
    return [part.why, part.why === "unstable" ? "changes between runs" : `not compared: ${part.why}`];
  }
  const rest = part ? `, but for ${count(tally.leftOut.size, "part")} left out` : "";
  return tally.tolerated.size ? ["close", `within tolerance${rest}`] : ["identical", `identical${rest}`];
}

/** `draws` says whether the candidate made any figure or chart. */
function statusOfAbsent(
  output: Output,
  place: Place,
  { rules, blobs, moved }: Tally,
  draws: boolean,
): [Status, string] {
  const { role, unstable } = output;
  moved[""] = "nothing";
  if (unstable?.[""] === "nothing" || (role === "printed" && needsNoLine(output, blobs))) {
    return ["unstable", "not produced by every run"];
  }
  if (place.leeway.optional) return ["not_compared", "not produced, and optional by nbproof.toml"];
  const isNeeded = role === "variable" || role === "file" || rules.strict || (draws && isDrawing(output));
  return [isNeeded ? "missing" : "not_compared", "the pipeline did not produce it"];
}

function isDrawing({ role }: Output): boolean {
  return role === "figure" || role === "chart";
}

function needsNoLine({ data, unstable, blobs: stored }: Output, blobs: Blobs): boolean {
  if (!data || stored.some((blob) => !blobs.pathOf(blob))) return false;
  return blobs.json<PrintedLine[]>(data).every((_, at) => unstable?.[at] === "nothing");
}

/** A value's Python type, read from the start of its tree so that a large one is not parsed for it. */
export function kindOf(output: Output, blobs: Blobs): string {
  if (!holdsTree(output) || !output.data) return output.role;
  try {
    const text = blobs.text(output.data);
    const type = /^\{"kind":"\w+","type":("[^"]*")/.exec(text)?.[1];
    return type ? JSON.parse(type) : typeOf(JSON.parse(text));
  } catch (error) {
    if (error instanceof AbsentBlob) return "value";
    throw error;
  }
}
