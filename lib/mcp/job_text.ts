import type { Job, StartedTask } from "./kernel/job.ts";
import type { Session } from "./kernel/session.ts";
import { outputsText } from "../source/notebook/output_text.ts";
import { count } from "../support/text.ts";
import { staleLine } from "./cell_text.ts";
import { withImages } from "./images.ts";
import { LONGEST_REPLY } from "./paging.ts";
import type { Reply } from "./tool.ts";

/** The output that replies have shown of each task, until one has told of its job's end. */
const shown = new WeakMap<StartedTask, string>();
const LINES_REPEATED = 3;

/** A job's state, its outputs, and what to do next. Without `offset`, output that was shown before is left out. */
export async function jobReply(
  session: Session,
  job: Job,
  { include_images, offset }: { include_images?: boolean; offset?: number },
): Promise<Reply> {
  const revision = session.document.lastRead();
  const isActive = job.isActive;
  const texts = job.started.map(({ area }) => outputsText(area.outputs));
  const news = job.started.map((task, at) =>
    unseen(texts[at], shown.get(task), isActive && at === texts.length - 1)
  );
  // An offset counts in the whole text, so a reply that will be cut is whole.
  const isShort = offset === undefined && news.join().length < LONGEST_REPLY / 2;
  job.started.forEach((task, at) => isActive ? shown.set(task, texts[at]) : shown.delete(task));
  const outputs = job.started.flatMap(({ task, index }, at) => {
    const text = (isShort ? news : texts)[at];
    if (typeof task === "string") return text || [];
    const now = revision.keys.indexOf(task);
    const isRunning = isActive && at === texts.length - 1;
    const heading = `--- cell ${now === -1 ? `${index}, since removed` : now}${
      isRunning ? " (running)" : ""
    }`;
    return text || isRunning ? `${heading}\n${text}`.trimEnd() : [];
  });
  const cells = job.started.filter(({ task }) => typeof task !== "string").length;
  const progress = cells ? `, ${count(cells, "cell")} ${isActive ? "begun" : "run"}` : "";
  const waitsFor = job.state === "queued" && session.activeJobs[0] !== job && session.activeJobs[0];
  const parts = [
    `Job ${job.id} (${job.what}): ${job.state}${progress}, ${job.seconds.toFixed(1)} s`,
    ...job.notes,
    ...isShort && news.join() !== texts.join()
      ? ["[Output that was shown before is left out; offset=0 gives all.]"]
      : [],
    ...texts.some(Boolean) || isActive || !texts.length ? outputs : ["(no output)"],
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
