import type { Graph } from "../../../source/program/graph.ts";
import { findParameters, inSource, type Parameter } from "../../../source/program/parameters.ts";
import type { SyntaxNode } from "../../../source/program/syntax_node.ts";
import { escapeRegExp, shorten } from "../../../support/text.ts";
import type { Finding } from "../finding.ts";
import { cellLabel } from "../../../source/notebook/cell_names.ts";
import { prose } from "../../../support/prose.ts";
import { named } from "./rule.ts";

/** A literal repeats a parameter's value, so a run with another value changes one place and not the other. */
export function* repeatedParameter(graph: Graph): Iterable<Finding> {
  const parameters = findParameters({ graph });
  const tests = parameters.flatMap((parameter) => {
    const repeats = testFor(graph, parameter);
    return repeats ? [{ parameter, repeats }] : [];
  });
  for (const facts of tests.length ? graph.cells : []) {
    const { cell, syntax } = facts;
    const isDefault = (node: SyntaxNode) =>
      parameters.some((one) =>
        one.cell === cell.index && one.start <= inSource(node.start, facts) &&
        inSource(node.start, facts) < one.end
      );
    const literals = syntax.tree.descendants((node) => !isProse(node)).filter(({ type }) =>
      /^(?:string_content|integer|float)$/.test(type)
    );
    for (const { parameter: { name, cell: home, default: value }, repeats } of tests) {
      // Another parameter can be given its own value, but a path that is built from this one is easily forgotten.
      const literal = literals.find((node) =>
        repeats(node) && !(isDefault(node) && node.text === String(value))
      );
      if (!literal) continue;
      yield {
        kind: "repeated_parameter",
        severity: "warning",
        cells: cell.index === home ? [home] : [cell.index, home],
        line: literal.line,
        names: [name],
        message: prose(
          cellLabel(cell),
          " spells out the value of ",
          named(name),
          ` in \`${shorten(literal.text.split("\n")[0], 40)}\`, `,
          "so a run with another value would not change it there. Use the parameter in its place.",
        ),
      };
    }
  }
}

/** Tells a literal that repeats the value. A value that is too common to be told from chance has no test. */
function testFor(
  { notebook }: Graph,
  { name, default: value, cell }: Parameter,
): ((literal: SyntaxNode) => boolean) | undefined {
  const isDeclared = notebook.cells[cell].tags.includes("parameters");
  if (typeof value === "number") {
    const isYear = Number.isInteger(value) && value >= 1900 && value < 2100 && /year|yr/i.test(name);
    const inText = isYear ? wordPattern(String(value)) : undefined;
    // `threshold=0.5` repeats `THRESHOLD = 0.5`, but another 0.5 may be anything.
    return (node) =>
      node.type === "string_content"
        ? !!inText?.test(node.text)
        : Number(node.text) === value && (isYear && isCompared(node) || isDeclared && isGivenAs(node, name));
  }
  if (typeof value !== "string" || value.length < 3) return;
  const hasDigits = /\d{2}/.test(value);
  if (!hasDigits && !isDeclared) return;
  const spellings = /^\d{4}(?:-\d\d){1,2}$/.test(value)
    ? ["-", "_", "/", ""].map((sign) => value.replaceAll("-", sign))
    : [value];
  const patterns = spellings.map(wordPattern);
  // A word may be a column's name, or stand in a sentence. It counts where it is compared, or is part of a path.
  const isTelling = (node: SyntaxNode) =>
    hasDigits || node.text === value && isCompared(node.outer) ||
    node.text !== value && /^\S*[./]\w+$/.test(node.text);
  return (node) =>
    node.type === "string_content" && patterns.some((pattern) => pattern.test(node.text)) && isTelling(node);
}

function wordPattern(text: string): RegExp {
  return new RegExp(`(?<![\\p{L}\\d])${escapeRegExp(text)}(?![\\p{L}\\d])`, "u");
}

/** It is compared with data. `if REGION == "north"` asks about the parameter, and is right as it is. */
function isCompared({ parent }: SyntaxNode): boolean {
  return parent?.type === "comparison_operator" &&
    parent.children.some(({ type }) => /^(?:attribute|subscript|call)$/.test(type));
}

function isGivenAs({ parent }: SyntaxNode, name: string): boolean {
  return parent?.type === "keyword_argument" && parent.children[0].text.toLowerCase() === name.toLowerCase();
}

/** A docstring, or a string that is used as a comment. */
function isProse({ type, parent }: SyntaxNode): boolean {
  return type === "string" && parent?.type === "expression_statement";
}
