import * as z from "zod";
import { followRename, type Rename } from "../kernel/renaming.ts";
import type { Session } from "../kernel/session.ts";
import type { Edit } from "../../source/notebook/document.ts";
import { hasSameCode, type Revision } from "../../source/notebook/revision.ts";
import { UserError } from "../../support/errors.ts";
import { count } from "../../support/text.ts";
import type { ArgumentsOf, Shape } from "../arguments.ts";
import { applyBatch, LISTED_OPERATION, OPERATION } from "../batch_edit.ts";
import { staleLine, UNSAVED_CHANGES } from "../cell_text.ts";
import { deleteCell, insertCell, writeCell } from "../edits.ts";
import { BY_CELL_INDEX, BY_INDEX, CELL_TYPE, cellList, pickCell, pickPlace, PLACE } from "../pick_cells.ts";
import { EFFECTS, NOTEBOOK, type Reply, type Tool, tool } from "../tool.ts";

interface Editing<Table extends Shape> extends Omit<Tool<Table>, "run"> {
  /** Whether it makes a notebook that is missing. */
  creates?(args: ArgumentsOf<Table>): boolean;
  edit(revision: Revision, args: ArgumentsOf<Table>, session: Session): Edit;
}

/** For an undo, which must take the name back in the kernel too. */
const renames = new WeakMap<Edit, Rename>();

function editing<Table extends Shape>({ edit, creates, ...definition }: Editing<Table>): Tool {
  return tool({
    ...definition,
    parameters: { ...NOTEBOOK, ...definition.parameters } as Shape,
    run(given, { workspace }) {
      const [session, args] = [workspace.session(given.notebook_path as string), given as ArgumentsOf<Table>];
      const create = creates?.(args) ?? false;
      return replyTo(session, session.document.edit((now) => edit(now, args, session), { create }));
    },
  });
}

/** Says what was done to the notebook, and which cells are stale now. */
async function replyTo(session: Session, { revision, summary, detailed }: Edit): Promise<Reply> {
  return {
    parts: [
      detailed ?? summary,
      ...await staleLine(session, revision),
      ...session.runner.isAttached ? [UNSAVED_CHANGES] : [],
    ],
  };
}

export const EDIT_TOOLS: Tool[] = [
  editing({
    name: "nb_edit",
    description:
      "Small edits, saved together or not at all. Each has op, cell (id, or index before the batch) " +
      "and its fields: replace (old, which occurs once; new), move (to: its new index), split (line that starts " +
      "the second cell), merge (with the next), retype (cell_type), tag (add, remove), insert (before cell, " +
      "-1 appends; cell_type, source), delete.",
    annotations: EFFECTS.changes,
    parameters: { edits: z.array(OPERATION).min(1).meta({ items: LISTED_OPERATION }) },
    creates: ({ edits }) => edits[0].op === "insert",
    edit: (revision, { edits }) => applyBatch(revision, edits),
  }),
  tool({
    name: "nb_rename",
    description: "Rename a Python global in every cell, by Python's scopes.",
    annotations: EFFECTS.changes,
    parameters: { ...NOTEBOOK, name: z.string(), new_name: z.string() },
    async run({ notebook_path, name, new_name }, { workspace }) {
      const session = workspace.session(notebook_path);
      const { renameGlobal } = await import("../../source/program/rename.ts");
      const seen = session.read();
      const { sources, places, unfinished } = await renameGlobal(seen.notebook, name, new_name);
      const summary = [
        `Renamed ${name} to ${new_name} in ${count(places, "place")}: ${cellList([...sources.keys()])}.`,
        ...unfinished.length ? [`A string or a magic still names ${name} in ${cellList(unfinished)}.`] : [],
      ].join("\n");
      const edit = session.document.edit((now) => {
        if (!hasSameCode(now, seen)) {
          throw new UserError("The notebook changed meanwhile, so nothing was renamed.", "Repeat the call.");
        }
        return { revision: now.change([...sources].map(([index, source]) => [index, { source }])), summary };
      });
      const rename = { from: name, to: new_name, unfinished };
      renames.set(edit, rename);
      await followRename(session, seen, edit.revision, rename);
      return replyTo(session, edit);
    },
  }),
  tool({
    name: "nb_undo",
    description: "Take back this server's last edit. Repeat to go further.",
    annotations: EFFECTS.changes,
    parameters: NOTEBOOK,
    async run({ notebook_path }, { workspace }) {
      const session = workspace.session(notebook_path);
      const { before, revision, undone } = session.document.undo();
      const [{ summary }, rename] = [undone, renames.get(undone)];
      if (rename) {
        await followRename(session, before, revision, { ...rename, from: rename.to, to: rename.from });
      }
      return replyTo(session, { revision, summary: `Undone: ${summary}` });
    },
  }),
  editing({
    name: "nb_write_cell",
    description: "Replace a cell's whole source.",
    annotations: EFFECTS.changes,
    parameters: {
      ...BY_CELL_INDEX,
      source: z.string(),
      expected_source: z.string().describe("refuse if the cell holds something else").optional(),
    },
    edit: (revision, args) =>
      writeCell(revision, pickCell(revision.notebook, args), {
        source: args.source,
        expected: args.expected_source,
      }),
  }),
  editing({
    name: "nb_insert_cell",
    description: "Insert a cell before the one named, else at the end. Creates a missing notebook.",
    annotations: EFFECTS.adds,
    parameters: { ...BY_CELL_INDEX, cell_index: PLACE, cell_type: CELL_TYPE, source: z.string() },
    creates: () => true,
    edit: (revision, args) =>
      insertCell(revision, pickPlace(revision.notebook, args), { type: args.cell_type, source: args.source }),
  }),
  editing({
    name: "nb_delete_cell",
    description: "Delete a cell. Later indices go down by one.",
    annotations: EFFECTS.changes,
    parameters: BY_CELL_INDEX,
    edit: (revision, args) => deleteCell(revision, pickCell(revision.notebook, args)),
  }),
  editing({
    name: "clear_outputs",
    description: "Clear one cell's outputs, or those of all.",
    annotations: EFFECTS.changes,
    parameters: BY_INDEX,
    edit(revision, args, { saver }) {
      const { notebook, keys } = revision;
      const named = (args.index ?? args.cell_id) === undefined ? notebook.cells : [pickCell(notebook, args)];
      const cells = named.filter((cell) => cell.outputs.length || cell.executionCount !== null);
      for (const { index } of named) saver.forget(keys[index]);
      return {
        revision: revision.change(cells.map(({ index }) => [index, { outputs: [], executionCount: null }])),
        summary: `Cleared the outputs of ${count(cells.length, "cell")}.`,
      };
    },
  }),
  editing({
    name: "insert_cell",
    description: "As nb_insert_cell.",
    isOlder: true,
    annotations: EFFECTS.adds,
    parameters: { ...BY_INDEX, index: PLACE, source: z.string(), markdown: z.boolean().optional() },
    creates: () => true,
    edit: (revision, { markdown, source, ...address }) =>
      insertCell(revision, pickPlace(revision.notebook, address), {
        type: markdown ? "markdown" : "code",
        source,
      }),
  }),
  editing({
    name: "set_cell",
    description: "As nb_write_cell. With markdown, the cell becomes Markdown.",
    isOlder: true,
    annotations: EFFECTS.changes,
    parameters: { source: z.string(), ...BY_INDEX, markdown: z.boolean().optional() },
    edit: (revision, args) =>
      writeCell(revision, pickCell(revision.notebook, args), {
        source: args.source,
        type: args.markdown ? "markdown" : undefined,
      }),
  }),
  editing({
    name: "delete_cell",
    description: "As nb_delete_cell.",
    isOlder: true,
    annotations: EFFECTS.changes,
    parameters: BY_INDEX,
    edit: (revision, args) => deleteCell(revision, pickCell(revision.notebook, args)),
  }),
];
