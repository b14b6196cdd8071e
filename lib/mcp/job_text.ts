import type { Job, StartedTask } from "./kernel/job.ts";
import type { Session } from "./kernel/session.ts";
import { outputsText } from "../source/notebook/output_text.ts";
import type { CellKey } from "../source/notebook/revision.ts";
import { count } from "../support/text.ts";
import { staleLine } from "./cell_text.ts";
import { withImages } from "./images.ts";
import { areSameOutputs, cellRanges, changedLines } from "./output_changes.ts";
import { LONGEST_REPLY } from "./paging.ts";
import type { Reply } from "./tool.ts";

/** The output that replies have shown of each task, until one has told of its job's end. */
const shown = new WeakMap<StartedTask, string>();
const LINES_REPEATED = 3;

/** A job's state, its outputs, and what to do next. Without `offset`, output is left out that a reply has shown, or that the cell had before the job. */
export async function jobReply(
  session: Session,
  job: Job,
  { include_images, offset }: { include_images?: boolean; offset?: number },
): Promise<Reply> {
  const revision = session.document.lastRead();
  const isActive = job.isActive;
  const texts = job.started.map(({ area }) => outputsText(area.outputs));
  const isRunning = (at: number) => isActive && at === texts.length - 1;
  const isAsBefore = job.started.map(({ before, area }, at) =>
    offset === undefined && !!before && !isRunning(at) && areSameOutputs(before, area.outputs)
  );
  const news = job.started.map((task, at) => {
    if (isAsBefore[at]) return "";
    const isWhole = !task.before || shown.has(task) || isRunning(at);
    return isWhole
      ? unseen(texts[at], shown.get(task), isRunning(at))
      : changedLines(outputsText(task.before ?? []), texts[at]);
  });
  // An offset counts in the whole text, so a reply that will be cut is whole.
  const isShort = offset === undefined && news.join().length < LONGEST_REPLY / 2;
  const seenBefore = job.started.map((task) => shown.has(task));
  job.started.forEach((task, at) => isActive ? shown.set(task, texts[at]) : shown.delete(task));
  const indexOf = ({ task }: StartedTask) => revision.keys.indexOf(task as CellKey);
  const outputs = job.started.flatMap((started, at) => {
    const text = (isShort ? news : texts)[at];
    if (typeof started.task === "string") return text || [];
    const place = indexOf(started) === -1 ? `${started.index}, since removed` : indexOf(started);
    const heading = `--- cell ${place}${isRunning(at) ? " (running)" : ""}`;
    if (text || isRunning(at)) return `${heading}\n${text}`.trimEnd();
    return started.before?.length && !texts[at] ? `${heading}\n(no output any more)` : [];
  });
  const unchanged = job.started.filter((_, at) => isShort && isAsBefore[at] && texts[at]).map(indexOf);
  const wasShown = job.started.some((_, at) => seenBefore[at] && !isAsBefore[at] && news[at] !== texts[at]);
  const cells = job.started.filter(({ task }) => typeof task !== "string").length;
  const progress = cells ? `, ${count(cells, "cell")} ${isActive ? "begun" : "run"}` : "";
  const waitsFor = job.state === "queued" && session.activeJobs[0] !== job && session.activeJobs[0];
  const parts = [
    `Job ${job.id} (${job.what}): ${job.state}${progress}, ${job.seconds.toFixed(1)} s`,
    ...job.notes,
    ...isShort && wasShown ? ["[Output that was shown before is left out; offset=0 gives all.]"] : [],
    ...unchanged.length ? [`Same output as before: ${cellRanges(unchanged)}.`] : [],
    ...outputs.length || texts.some(Boolean) || isActive || !texts.length ? outputs : ["(no output)"],
    ...job.stop && !isActive ? [job.stop.reason] : [],
    ...isActive
      ? [
        `${
          waitsFor ? `It waits for job ${waitsFor.id}` : "It goes on"
        }. Ask exec_status, or follow it from a shell:`,
        `nbproof watch --job ${job.id}`,
      ]
      : await staleLine(session, revision),
  ];
  const reply = { parts, restFrom: `exec_status with job_id="${job.id}" and` };
  return withImages(reply, include_images ? job.started.flatMap(({ area }) => area.outputs) : []);
}

/** What has been added to the text. The last lines of a task that still runs are repeated, to show where it is. */
function unseen(text: string, seen = "", isRunning: boolean): string {
  if (text === seen && !isRunning) return "";
  const kept = seen.split("\n").slice(0, -LINES_REPEATED).map((line) => `${line}\n`).join("");
  return text.startsWith(kept) ? text.slice(kept.length) : text;
}
