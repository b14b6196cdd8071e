import { append } from "../../../support/collections.ts";
import type { CellSyntax } from "../graph.ts";
import { BUILTIN_MAGICS } from "./magics.ts";
import type { ParseCell } from "./parse_cell.ts";

interface Parsed {
  syntax: CellSyntax;
  /** What the parser asked about names, since an automagic is one only while its name is free. */
  answers: [name: string, isAutomagic: boolean][];
}

/** Once this many characters have been parsed, the trees that the next graph does not use are let go. */
const MOST_CHARACTERS = 500_000;

let [recent, older] = [new Map<string, Parsed[]>(), new Map<string, Parsed[]>()];
let characters = 0;

/**
 * A parser for one graph, which reuses the trees of earlier graphs: a slice, a reordering or an edit leaves most cells
 * as they were. It never gives the same tree twice, since a graph tells nodes apart by identity.
 */
export function parserForGraph(parse: ParseCell): ParseCell {
  if (characters > MOST_CHARACTERS) [recent, older, characters] = [new Map(), recent, 0];
  const given = new Set<Parsed>();
  return (source, isAutomagic = (name) => BUILTIN_MAGICS.has(name)) => {
    const fits = (one: Parsed) =>
      !given.has(one) && one.answers.every(([name, answer]) => isAutomagic(name) === answer);
    let parsed = recent.get(source)?.find(fits);
    if (!parsed) {
      parsed = older.get(source)?.find(fits) ?? parseAndNote(parse, source, isAutomagic);
      append(recent, source, parsed);
      characters += source.length;
    }
    given.add(parsed);
    return parsed.syntax;
  };
}

function parseAndNote(parse: ParseCell, source: string, isAutomagic: (name: string) => boolean): Parsed {
  const answers: Parsed["answers"] = [];
  const syntax = parse(source, (name) => {
    const answer = isAutomagic(name);
    answers.push([name, answer]);
    return answer;
  });
  return { syntax, answers };
}
