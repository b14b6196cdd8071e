// Makes the notebook's statements mean inside functions what they meant at its top level.
import { callsAnywhere } from "../../code/calls.ts";
import type { Context } from "../../code/context.ts";
import { importStatements } from "../../code/imports.ts";
import { boundNames, Piece } from "../../code/piece.ts";
import type { ModuleLevel } from "./module_level.ts";
import { withClassReadsRenamed, withTopLevelNames, withTypesPublished } from "./nesting.ts";
import { loadsPickleOfMain } from "./pickles.ts";
import { throughHolder } from "./shared.ts";
import { annotationNames } from "./string_reads.ts";
import type { Definition } from "../types.ts";

/** The variables that are attributes of the object called `holder`, since functions read them while stages rebind them. */
interface Sharing {
  shared: ReadonlySet<string>;
  holder: string;
}

export function bodiesOf(
  groups: readonly Piece[][],
  { rest, definitions, late, usesOf }: ModuleLevel,
  { shared, holder }: Sharing,
  context: Context,
): { bodies: Piece[][]; definitions: Definition[] } {
  const all = [...definitions.flatMap(({ statements }) => statements), ...rest];
  const variables = boundNames(rest);
  const pickles = callsAnywhere(context.graph, ({ pickles }) => pickles === "by name");
  const isOnlyCalled = (name: string) =>
    all.flatMap(usesOf).every(({ name: used, node }) =>
      used !== name || node.field === "function" ||
      node.field === "name" && node.outer.type === "function_definition"
    );
  const annotated = new Set(all.flatMap((piece) => annotationNames(piece, context)));
  const asInNotebook = (piece: Piece) =>
    throughHolder(piece, usesOf(piece), shared, holder)
      .flatMap((one) => withClassReadsRenamed(one, (name) => variables.has(name), context));

  const imported = new Set<string>();
  const bodies = groups.map((pieces) => {
    const body = pieces.flatMap((piece) =>
      withTopLevelNames(piece, (name) => pickles && !isOnlyCalled(name), context)
    )
      .flatMap((piece) => withTypesPublished(piece, annotated, context)).flatMap(asInNotebook);
    // An import that had to wait is repeated in each later function, so that no module is an argument.
    const uses = body.flatMap(usesOf).filter(({ name }) => late.has(name) && !shared.has(name));
    const again = [...imported].filter((name) => uses.find((use) => use.name === name)?.action === "read");
    for (const use of uses) if (use.action === "bind") imported.add(use.name);
    const statements = importStatements(again.flatMap((name) => late.get(name) ?? []));
    body[0].gap = statements.length > 0;
    return [...statements.map((text) => new Piece(context.parse, pieces[0].cell, text)), ...body];
  });
  const held = shared.size
    ? [new Piece(context.parse, all[0].cell, `${holder} = ${context.names.helper("Shared")}()`)]
    : [];
  return {
    bodies,
    definitions: [
      ...held.map((piece) => ({ name: holder, kind: "code" as const, statements: [piece] })),
      ...definitions.map((one) => ({ ...one, statements: one.statements.flatMap(asInNotebook) })),
    ],
  };
}

/** What `run()` does first for code whose globals have become attributes, or whose classes have moved. */
export function preparing({ shared, holder }: Sharing, context: Context): string[] {
  const { names, graph } = context;
  const needsStages = shared.size > 0 || names.imports.has("make_picklable");
  const hasWorkers = callsAnywhere(graph, ({ pickles }) => pickles === "by value") ||
    graph.cells.some(({ cell }) => /\bn_jobs\b/.test(cell.source));
  return [
    ...needsStages && hasWorkers ? [`${names.helper("send_code_by_value")}()`] : [],
    ...loadsPickleOfMain(context) ? [`${names.helper("answer_for_main")}()`] : [],
    ...shared.size ? [`${holder}.__dict__.clear()`] : [],
  ];
}
