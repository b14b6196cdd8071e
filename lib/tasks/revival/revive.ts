// `--as-of auto` and `--revive`: the project in surroundings in which its notebook runs.
import { dirname } from "node:path";
import { externalWrite } from "../../lock/findings/mod.ts";
import type { Context } from "../../lock/options/context.ts";
import { checkedDate, lockedEnvironment, needsOf, withItself } from "../../lock/project/environments.ts";
import { isRevived, type Project, withMends } from "../../lock/project/project.ts";
import { tryOpenReference } from "../../lock/reference/reference.ts";
import { type Recorder, withRecorder } from "../../lock/trial/recorder.ts";
import { today } from "../../running/environment/releases.ts";
import { environmentAsOf } from "../../running/environment/shared.ts";
import type { Mend } from "../../source/program/mends/mend.ts";
import { cluesOf } from "./clues.ts";
import { nextDate } from "./dates_to_try.ts";
import { Mender } from "./mender.ts";
import { agreementOf, rehearse } from "./rehearsal.ts";
import { type Found, Search } from "./search.ts";
import { type Prose, prose } from "../../support/prose.ts";
import { cellNumbers, homesOf } from "../../source/notebook/cell_names.ts";
import type { Notebook } from "../../source/notebook/notebook.ts";

/** The user's files end as they were. */
export function revived(project: Project, context: Context): Promise<Project> {
  return withRecorder(context, async (recorder) => {
    const mender = isRevived(project.options) ? new Mender(project) : undefined;
    const found = await surroundings(project, recorder, mender);
    const mends = [...mender?.mends ?? [], ...found.libraries];
    const isMoved = !!found.place.interpreter;
    return {
      ...withMends(project, mends),
      ...isMoved && { ...found.place, environment: undefined },
      notes: [
        ...mendNotes(mends, found, project.notebook),
        ...mender?.notes ?? [],
        ...isMoved ? [] : project.notes ?? [],
        ...found.notes,
      ],
    };
  });
}

async function surroundings(project: Project, recorder: Recorder, mender?: Mender): Promise<Found> {
  const { notebook, options, interpreter, referenceFolder } = project;
  const { context } = recorder;
  const date = options.asOf && options.asOf !== "auto" ? checkedDate(options.asOf) : undefined;
  const { graph } = await project.analysis();
  const mayRehearse = options.allowSideEffects || ![...externalWrite(graph)].length;
  const locked = tryOpenReference(referenceFolder);
  if (!date && locked?.capture.recipe && locked.notebook.sha256 === notebook.sha256) {
    const { recipe, mends = [] } = locked.capture;
    const place = await lockedEnvironment(recipe, dirname(notebook.path), interpreter, context);
    // The files may have moved since, so the mends are found anew.
    const ran = mender && mayRehearse
      ? await rehearse(project, place, recorder, "the locked environment", mender)
      : undefined;
    const agreement = ran && !ran.failure ? agreementOf(ran, notebook) : undefined;
    return {
      place,
      agreement,
      libraries: mends.filter(({ kind }) => kind === "library"),
      notes: place.notes,
    };
  }

  // A shell line may start any declared program. The project itself is not built, where a mend can find its modules.
  const hasShellLines = graph.cells.some(({ syntax }) => syntax.escapes.some(({ kind }) => kind === "shell"));
  const declared = { ...await needsOf(project), onlyImported: !hasShellLines };
  const needs = mender ? declared : withItself(declared, project);
  const clues = await cluesOf(notebook, needs, context);
  if (!mayRehearse) {
    const guess = date
      ? { date, from: "--as-of" }
      : nextDate({ clues, today: today() }, []) ?? { date: today(), from: "no clue" };
    const place = await environmentAsOf({ ...needs, asOf: guess.date }, interpreter, context);
    const note =
      `The notebook writes to a server, so only ${guess.date} was tried (from ${guess.from}). --allow-side-effects lets nbproof search.`;
    return { place, libraries: [], notes: [note, ...place.notes] };
  }
  const hasStarImports = graph.cells.some(({ starImports }) => starImports.length);
  const search = new Search(project, needs, recorder, hasStarImports, mender);
  return await (date ? search.onDate(date) : search.anyDate(clues));
}

/** A mend that changes which data is read comes with the only evidence that it is the right data. */
function mendNotes(mends: Mend[], { agreement }: Found, notebook: Notebook): Prose[] {
  const changesData = mends.some((mend) =>
    mend.kind === "path" || (mend.kind === "colab" && mend.uploads.length)
  );
  const doubt = agreement?.saved && !agreement.disagrees
    ? ""
    : " Check that these are the files that were meant.";
  return [
    ...mends.map(({ cell, detail }) =>
      prose(
        "Mended",
        cell === null ? "" : prose(" for ", cellNumbers([cell], homesOf(notebook))),
        `: ${detail}`,
      )
    ),
    ...changesData && agreement ? [`With these paths, the run ${agreement.text}.${doubt}`] : [],
  ];
}
