import * as z from "zod";
import { within } from "../../support/timers.ts";
import { UserError } from "../../support/errors.ts";
import { typedPath } from "../../support/paths.ts";
import { UNSAVED_CHANGES } from "../cell_text.ts";
import { jobReply } from "../job_text.ts";
import { EFFECTS, NOTEBOOK, PAGED, type Tool, tool } from "../tool.ts";
import { listVariables } from "../variables.ts";

const STOPPING_SECONDS = 2;
const JOBS_SHOWN = 5;

export const KERNEL_TOOLS: Tool[] = [
  tool({
    name: "exec_status",
    description: "The notebook's active or latest job, with its new output.",
    annotations: EFFECTS.reads,
    parameters: {
      ...NOTEBOOK,
      job_id: z.string().optional(),
      block_for: z.number().min(0).describe("seconds to wait for its end").optional(),
      include_images: z.boolean().optional(),
      ...PAGED,
    },
    async run({ notebook_path, job_id, block_for, ...showing }, { workspace }) {
      const session = workspace.session(notebook_path);
      if (!session.jobs.length) session.read();
      const job = job_id
        ? session.jobs.find(({ id }) => id === job_id)
        : session.activeJobs[0] ?? session.jobs.at(-1);
      if (job_id && !job) {
        throw new UserError(`This notebook has no recent job ${job_id}.`, "status lists the recent jobs.");
      }
      if (!job) return "No job has run on this notebook.";
      if (block_for) await within(block_for, job.ended);
      const queued = session.activeJobs.filter((other) => other !== job);
      const reply = await jobReply(session, job, showing);
      return {
        ...reply,
        parts: [...reply.parts, ...queued.map(({ id, what, state }) => `Job ${id} (${what}) is ${state}.`)],
      };
    },
  }),
  tool({
    name: "interrupt",
    description: "Stop the running job. The kernel keeps its variables.",
    annotations: EFFECTS.changes,
    parameters: NOTEBOOK,
    async run({ notebook_path }, { workspace }) {
      const session = workspace.session(notebook_path);
      const job = session.interrupt();
      if (!job) {
        session.read();
        return "No job is running on this notebook.";
      }
      const hasEnded = await within(STOPPING_SECONDS, job.ended);
      const advice = hasEnded
        ? []
        : ["The code has not stopped yet. Interrupt it again, or end it with shutdown_kernel."];
      const reply = await jobReply(session, job, {});
      return { ...reply, parts: [...reply.parts, ...advice] };
    },
  }),
  tool({
    name: "shutdown_kernel",
    description: "End the notebook's kernel and jobs. The next exec starts a fresh one.",
    annotations: EFFECTS.changes,
    parameters: NOTEBOOK,
    async run({ notebook_path }, { workspace }) {
      const session = workspace.session(notebook_path);
      const { kernel, isAttached } = session.runner;
      await session.shutDown();
      const done = isAttached
        ? "nbproof has left the attached kernel, which goes on"
        : "The kernel is shut down";
      if (kernel) return `${done}. The next exec starts a fresh one.`;
      session.read();
      return "No kernel is running for this notebook.";
    },
  }),
  tool({
    name: "nb_variables",
    description: "The kernel's names, each with its type, shape and a preview.",
    annotations: EFFECTS.reads,
    parameters: { ...NOTEBOOK, ...PAGED },
    run: ({ notebook_path }, { workspace }) => listVariables(workspace.session(notebook_path)),
  }),
  tool({
    name: "attach_kernel",
    description:
      "Run cells in the user's live Jupyter kernel: that of connection_file, else this notebook's.",
    annotations: EFFECTS.runs,
    parameters: { ...NOTEBOOK, connection_file: z.string().optional() },
    async run({ notebook_path, connection_file }, { workspace }) {
      const session = workspace.session(notebook_path);
      session.read();
      if (session.activeJobs.length) {
        throw new UserError(
          "A job is running on this notebook.",
          "Wait for it with exec_status, or interrupt it.",
        );
      }
      const kernel = await session.inTurn(async () => {
        const { attachKernel } = await import("../kernel/attach_kernel.ts");
        return await session.runner.attach((listener) =>
          attachKernel(session.path, connection_file, listener)
        );
      });
      return `Attached to ${await kernel
        .ready}. Code now changes the user's variables. shutdown_kernel only detaches.\n${UNSAVED_CHANGES}`;
    },
  }),
  tool({
    name: "status",
    description: "Live kernels and recent jobs.",
    annotations: EFFECTS.reads,
    parameters: {},
    run: (_, { workspace }) =>
      workspace.sessions.filter((session) => session.jobs.length || session.runner.kernel).flatMap((
        { path, runner: { kernel }, jobs, activeJobs },
      ) => [
        `${typedPath(path)}: ${
          kernel
            ? `kernel ${activeJobs.length ? "busy" : "idle"}, ${
              kernel.pid ? `pid ${kernel.pid}` : "attached"
            }`
            : "no kernel"
        }`,
        ...jobs.slice(-Math.max(JOBS_SHOWN, activeJobs.length)).map(({ id, what, state, seconds }) =>
          `  job ${id} (${what}): ${state}, ${seconds.toFixed(1)} s`
        ),
      ]).join("\n") || "No kernels and no jobs.",
  }),
];
