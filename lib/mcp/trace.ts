import { buildGraph, type Site } from "../source/program/mod.ts";
import { withoutBase64 } from "../source/notebook/base64.ts";
import type { Notebook } from "../source/notebook/notebook.ts";
import { UserError } from "../support/errors.ts";
import { shorten } from "../support/text.ts";
import { cellList } from "./pick_cells.ts";

/** A line for each place that uses a global name, in the order of the notebook. */
export async function trace(notebook: Notebook, name: string): Promise<string> {
  if (notebook.language !== "python") {
    throw new UserError(
      `nb_trace follows Python, and this notebook is in ${notebook.language}.`,
      "Use nb_search.",
    );
  }
  if (!/^[\p{ID_Start}_]\p{ID_Continue}*$/u.test(name)) {
    throw new UserError(
      `${JSON.stringify(shorten(name, 80))} is not a Python name.`,
      "Give a bare name, such as df, or use nb_search.",
    );
  }
  const graph = await buildGraph(notebook);
  const named = <Use extends { name: string }>(uses: Use[]) => uses.filter((use) => use.name === name);
  const uses: [Site, string][] = [
    ...(graph.bindings.get(name) ?? []).map((site): [Site, string] => [site, "defines"]),
    ...named(graph.mutations).map((site): [Site, string] => [site, "changes"]),
    ...named(graph.deletions).map((site): [Site, string] => [site, "deletes"]),
    ...named(graph.reads).map((site): [Site, string] => [site, "reads"]),
    ...graph.deferred.flatMap((site) =>
      site.reads.filter((node) => node.text === name && node.code === site.at.code)
        .map((at): [Site, string] => [{ ...site, at }, "reads when called"])
    ),
  ];
  uses.sort(([a], [b]) => a.cell.index - b.cell.index || a.at.line - b.at.line);
  const places = new Map<string, { site: Site; verbs: Set<string> }>();
  for (const [site, verb] of uses) {
    const place = `cell ${site.cell.index} line ${site.at.line}`;
    const known = places.get(place) ?? { site, verbs: new Set() };
    places.set(place, known);
    known.verbs.add(site.via ? `${verb} (in ${site.via})` : verb);
  }
  const lines = [...places].map(([place, { site: { cell, at }, verbs }]) => {
    const code = withoutBase64(cell.source.split("\n")[at.line - 1] ?? "").trim();
    return `${place} ${[...verbs].join(", ")}: ${shorten(code, 120)}`;
  });
  const broken = graph.cells.filter(({ syntax }) => syntax.error).map(({ cell }) => cell.index);
  return [
    lines.join("\n") ||
    `No cell defines, changes or reads a global named ${name}. nb_search finds it as text.`,
    ...broken.length ? [`Not traced, for a syntax error: ${cellList(broken)}.`] : [],
  ].join("\n");
}
