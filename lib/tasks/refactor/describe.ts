// After a kept pass, makes all that describes the package true of the new code.

import { join } from "node:path";
import type { WrittenStage } from "../../generate/mod.ts";
import { readRecord, writeRecord } from "../../lock/project/package_record.ts";
import { type Notebook, runnableCells } from "../../source/notebook/notebook.ts";
import { loadParser, type SyntaxNode } from "../../source/program/mod.ts";
import { writeAtomically } from "../../support/atomic_write.ts";
import { textIfThere } from "../../support/file_system.ts";
import type { Renamed } from "../report/refactor_summary.ts";
import { type Code, codeIn, isLiteral, literalOf, stageModules } from "./code.ts";
import type { Package } from "./package.ts";
import { cellRanges, homesOf } from "../../source/notebook/cell_names.ts";

export interface Description {
  stages: WrittenStage[];
  /** The names of the modules that hold the notebook's code. */
  modules: string[];
  /** Of that code. Blank lines do not count. */
  lines: number;
}

interface Stage extends WrittenStage {
  definition: SyntaxNode;
}

/** Writes the record and the README again. The record's hashes stay, since a merge must know what was generated. */
export async function describePackage(
  kept: Package,
  notebook: Notebook,
  renamed: Renamed[],
): Promise<Description> {
  const code = await codeIn(kept.source);
  const stages = stagesIn(code, kept.name);
  const record = readRecord(kept.out);
  const inCode = new Set(record?.cells.filter(({ module }) => module).map(({ index }) => index));
  const parse = await loadParser();
  const marks = new Map(stages.map((stage) => [stage, marksOf(stage.definition)]));
  for (const { index, source } of runnableCells(notebook).filter(({ index }) => inCode.has(index))) {
    stageWithMostOf(marksOf(parse(source).tree), marks)?.cells.push(index);
  }
  // run() only calls the others, unless a cell's code has moved into it.
  const described = stages.filter((stage) => stage.function !== "run" || stage.cells.length);
  if (record) {
    writeRecord(kept.out, {
      ...record,
      stages: described.map(({ stage, module, function: name, cells }) => ({
        stage,
        module,
        function: name,
        cells,
      })),
      cells: record.cells.map((cell) => {
        const stage = described.find(({ cells }) => cells.includes(cell.index));
        return { ...cell, module: stage?.module ?? null, function: stage?.function ?? null };
      }),
    });
  }
  rewriteReadme(kept.out, notebook, described, renamed);
  const modules = stageModules(code);
  return {
    stages: described.map(({ definition: _, ...stage }) => stage),
    modules: modules.map(([name]) => name.replace(/\.py$/, "")).filter((name) =>
      !/^pipeline$|__init__$/.test(name)
    ),
    lines: modules.flatMap(([, { code }]) => code.split("\n")).filter((line) => line.trim()).length,
  };
}

function stagesIn(code: Code, name: string): Stage[] {
  return stageModules(code).flatMap(([module, tree]) =>
    tree.children.map((node) => node.child("definition") ?? node)
      .filter(({ type }) => type === "function_definition")
      .map((definition) => ({
        stage: definition.part("name").name,
        module: `src/${name}/${module}`,
        function: definition.part("name").name,
        cells: [],
        inputs: definition.part("parameters").children.flatMap((one) => namesIn(one).slice(0, 1)),
        outputs: returnedBy(definition),
        definition,
      }))
  );
}

function namesIn(node: SyntaxNode): string[] {
  return node.descendants().filter(({ type }) => type === "identifier").map(({ name }) => name);
}

function returnedBy(definition: SyntaxNode): string[] {
  const { last } = definition.part("body");
  const [value] = last.type === "return_statement" ? last.children : [];
  const parts = value && /^(expression_list|tuple)$/.test(value.type) ? value.children : value ? [value] : [];
  return parts.filter(({ type }) => type === "identifier").map(({ name }) => name);
}

/** What a refactor leaves of a piece of code: its literals, and the attributes and functions that it uses. */
function marksOf(node: SyntaxNode): Set<string> {
  const isMark = (one: SyntaxNode) =>
    isLiteral(one) || (one.type === "identifier" && /^(attribute|function)$/.test(one.field ?? ""));
  return new Set(node.descendants().filter(isMark).map(literalOf));
}

/** A mark counts for less the more stages have it. */
function stageWithMostOf(ofCell: Set<string>, marks: Map<Stage, Set<string>>): Stage | undefined {
  const scores = new Map<Stage, number>();
  for (const mark of ofCell) {
    const holders = [...marks].filter(([, own]) => own.has(mark));
    for (const [stage] of holders) scores.set(stage, (scores.get(stage) ?? 0) + 1 / holders.length);
  }
  return [...scores].sort(([, one], [, other]) => other - one)[0]?.[0];
}

function rewriteReadme(out: string, notebook: Notebook, stages: Stage[], renamed: Renamed[]): void {
  const path = join(out, "README.md");
  const rows = stages.map(({ module, function: name, cells, definition }) =>
    `| \`${module}:${name}\` | ${cellRanges(cells, homesOf(notebook))} | ${summaryOf(definition)} |\n`
  );
  const table = `| module | cells | what it does |\n| --- | --- | --- |\n${rows.join("")}`;
  const text = textIfThere(path);
  const updated = text?.replace(/^\| module \| (cells|what it does) \|.*\n(\|.*\n)*/m, () => table)
    .replace(/^## Results\n\n(\|.*\n)*/m, (results) =>
      results.replace(/^\| `(.*?)` \|/gm, (cell, name) => {
        const to = renamed.find(({ from }) => from === name)?.to;
        return to ? `| \`${to}\` |` : cell;
      }));
  if (updated && updated !== text) writeAtomically(path, updated);
}

/** The first line of its docstring, as text for a cell of a Markdown table. */
function summaryOf(definition: SyntaxNode): string {
  const [first] = definition.part("body").children;
  const line = /^[rR]?"""\s*([^\n"]*)/.exec(first?.text ?? "")?.[1] ?? "";
  return line.replace(/[<[\]`\\|]/g, "\\$&").trim();
}
