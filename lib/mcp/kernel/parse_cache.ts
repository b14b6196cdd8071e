import type { CellSyntax, ParseCell } from "../../source/program/mod.ts";
import { append } from "../../support/collections.ts";

interface Parsed {
  syntax: CellSyntax;
  /** What the parser asked about names, since an automagic is one only while its name is free. */
  answers: [name: string, isAutomagic: boolean][];
}

/** Parsing is most of an analysis, and an edit leaves all cells but one as they were. */
export class ParseCache {
  #bySource = new Map<string, Parsed[]>();

  /** A parser for one graph. It never gives the same tree twice, since the graph tells nodes apart by identity. */
  forNextGraph(parse: ParseCell): ParseCell {
    const [before, now] = [this.#bySource, this.#bySource = new Map<string, Parsed[]>()];
    return (source, isAutomagic) => {
      if (!isAutomagic) return parse(source);
      let parsed = before.get(source)?.shift();
      if (!parsed?.answers.every(([name, answer]) => isAutomagic(name) === answer)) {
        const answers: Parsed["answers"] = [];
        const noting = (name: string) => answers[answers.push([name, isAutomagic(name)]) - 1][1];
        parsed = { syntax: parse(source, noting), answers };
      }
      append(now, source, parsed);
      return parsed.syntax;
    };
  }
}
