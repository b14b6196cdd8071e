import { jsonSchemaOf } from "./arguments.ts";
import type { Group } from "./groups.ts";
import type { Tool } from "./tool.ts";
import { EDIT_TOOLS } from "./tools/edit.ts";
import { EXEC_TOOLS } from "./tools/exec.ts";
import { KERNEL_TOOLS } from "./tools/kernels.ts";
import { PIPELINE_TOOLS } from "./tools/pipeline.ts";
import { READ_TOOLS } from "./tools/read.ts";
import { SEARCH_TOOLS } from "./tools/search.ts";

/** Every tool, and what the server's instructions say of each group. */
export const REGISTRY: Record<Group, { tools: Tool[]; advice: string }> = {
  read: {
    tools: [...READ_TOOLS, ...SEARCH_TOOLS],
    advice:
      "Do not read or grep an .ipynb file: it is JSON, mostly base64. Call nb_overview, then nb_read_cell, " +
      "nb_read_section, nb_search or nb_trace.",
  },
  edit: {
    tools: EDIT_TOOLS,
    advice:
      "Do not edit an .ipynb file as text: use nb_edit or nb_rename, which change only those cells and keep the " +
      "file valid. Replies name the cells now stale. nb_undo takes an edit back.",
  },
  exec: {
    tools: [...EXEC_TOOLS, ...KERNEL_TOOLS],
    advice:
      "Run cells with the exec tools, in place of nbconvert or a script; the kernel keeps its variables, and " +
      "run_scratch inspects them. After an edit, exec_stale runs just the stale cells. A job that outlasts " +
      "block_for goes on: wait for it with exec_status.",
  },
  pipeline: {
    tools: PIPELINE_TOOLS,
    advice: "To turn a notebook into a tested package, call pipeline, and sync after the notebook changes. " +
      "To prove a rewrite of your own: capture_reference, write the code, verify_pipeline until it is equivalent. " +
      "Never change the reference or loosen a tolerance to get a pass.",
  },
};

export function toolList(groups: Group[], hasOlderNames = false) {
  const tools = groups.flatMap((group) => REGISTRY[group].tools).filter((tool) =>
    hasOlderNames || !tool.isOlder
  );
  return tools.map(({ name, description, parameters, annotations }) => (
    { name, description, inputSchema: jsonSchemaOf(parameters), annotations }
  ));
}

export function instructions(groups: Group[]): string {
  return [
    "Tools for Jupyter notebooks (.ipynb, or .py with # %% cells). Cell indices start at 0; cell_id can stand in " +
    "for an index. A long reply is cut, and names the offset that gives the rest.",
    ...groups.map((group) => REGISTRY[group].advice),
  ].join("\n");
}
