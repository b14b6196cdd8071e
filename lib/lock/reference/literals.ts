import { movingFieldsIn } from "../compare/masks.ts";
import { Text } from "../compare/texts.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import type { Analysis } from "../findings/mod.ts";
import { qualified } from "../../source/program/parts.ts";
import type { Blobs } from "../../running/record/blobs.ts";
import type { Output, PrintedLine } from "../../running/record/recording.ts";

/** The variables that a notebook binds to literals. */
export async function literalVariables(whole: Analysis): Promise<Set<string>> {
  const [{ analyzeParts }, { literalNames }] = await Promise.all([
    import("../findings/analyze_parts.ts"),
    import("../../source/program/mod.ts"),
  ]);
  return new Set(
    (await analyzeParts(whole)).flatMap(({ graph, part }) =>
      [...literalNames(graph)].map((name) => qualified(part, name))
    ),
  );
}

/**
 * The names of the outputs that are written out in the notebook, and so say nothing of what it computes: the variables
 * in `names`, and a printout whose steady lines hold only words and numbers of the source.
 */
export function literalOutputs(
  outputs: Output[],
  blobs: Blobs,
  names: ReadonlySet<string>,
  notebook: Notebook,
): string[] {
  const printsOnlyLiterals = ({ data, unstable = {} }: Output) => {
    const written = new Set(runnableCells(notebook).flatMap(({ source }) => wordsOf(source)));
    const moving = movingFieldsIn(unstable);
    return !!data &&
      blobs.json<PrintedLine[]>(data).every(([text], at) =>
        unstable[at] ||
        (moving.has(`${at}`)
          ? !new Text(text, [], moving.get(`${at}`)).holdsResult
          : wordsOf(text).every((word) => written.has(word)))
      );
  };
  return outputs.filter((output) =>
    output.role === "printed"
      ? printsOnlyLiterals(output)
      : output.role === "variable" && names.has(output.name)
  ).map(({ name }) => name);
}

function wordsOf(text: string): string[] {
  return text.replaceAll("\\n", " ").match(/[\p{L}_]+|\d+(\.\d+)?/gu) ?? [];
}
