import { runnableCells } from "../../source/notebook/notebook.ts";
import type { Project } from "../../lock/project/project.ts";
import type { Reference } from "../../lock/reference/reference.ts";
import { pathOf } from "../../running/record/names.ts";
import { touchedFiles } from "../../running/record/recording.ts";
import { textIfThere } from "../../support/file_system.ts";
import type { RealData } from "./cutter.ts";

/** The inputs of the full run, and the user's text around them. */
export function realDataOf(
  { notebook, config }: Pick<Project, "config"> & Partial<Pick<Project, "notebook">>,
  full: Reference,
  mask: string[],
): Required<RealData> {
  const { conditions: { cwd, parameters }, recording: { inputs, modules, outputs, footprint }, blobs } = full;
  const originals = footprint.overwritten.flatMap((input) => {
    const path = blobs.pathOf(input);
    return path ? [[input.name, path]] : [];
  });
  const sources = modules.flatMap(({ name }) => textIfThere(pathOf(name, cwd)) ?? []);
  const cells = notebook ? runnableCells(notebook) : [];
  return {
    paths: Object.fromEntries([...inputs.map(({ name }) => [name, pathOf(name, cwd)]), ...originals]),
    mask,
    digested: config.exceptions.flatMap(({ glob, digest }) => digest ? glob.split(".").slice(-1) : []),
    code: [...cells.map(({ source }) => source), ...sources].join("\n"),
    prose: [
      ...notebook?.cells.map(({ source }) => source) ?? [],
      ...[...inputs, ...outputs].map(({ name }) => name),
      ...touchedFiles(footprint),
      JSON.stringify(parameters),
    ].join("\n"),
  };
}
