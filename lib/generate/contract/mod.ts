// `--contract`: a pandera schema for each input table, which is checked as the table is read.
import { basename, extname } from "node:path";
import { pathOf } from "../../running/record/names.ts";
import { calledName, keywordArgument, positionalArguments } from "../../source/program/expressions.ts";
import { PATH_KEYWORDS } from "../../source/program/library/files.ts";
import type { Graph, SyntaxNode } from "../../source/program/mod.ts";
import { slug } from "../../source/program/naming.ts";
import { groupBy, unique } from "../../support/collections.ts";
import { typedPath } from "../../support/paths.ts";
import type { Context } from "../code/context.ts";
import { freeName } from "../code/names.ts";
import type { Piece } from "../code/piece.ts";
import { bracketed, INDENT, quote } from "../code/text.ts";
import type { Lowered } from "../lower/notebook.ts";
import type { PackageRequest } from "../request.ts";
import { type Schema, schemaOf, type Table } from "./schemas.ts";
import { describeTables, readsIn } from "./tables.ts";
import { columnUses, joinsIn } from "./uses.ts";

export interface Contract {
  /** `contract.py` */
  module: string;
  /** By the read, in the graph of the lowered code, the names of its schemas. */
  schemas: Map<SyntaxNode, string[]>;
  notes: string[];
}

/** `graphs` are of the kept code, with its paths as the notebooks spell them. */
export async function contractOf(
  graphs: Graph[],
  contexts: Context[],
  { facts, cwd, python }: PackageRequest,
): Promise<Contract> {
  const inputs =
    facts?.inputs.filter((name) => !facts.outputs.includes(name)).map((name) => pathOf(name, cwd)) ?? [];
  const reads = graphs.flatMap((graph, at) => readsIn(graph, contexts[at], inputs));
  const [uses, joins] = [graphs.flatMap(columnUses), graphs.flatMap(joinsIn)];
  const keys = joins.flatMap(({ sides }) => sides.flatMap(({ key }) => key?.length ? [key] : []));
  const found = python ? await describeTables(reads, keys, python) : [];
  const tables = found.flatMap((one, at): Table | [] => "error" in one ? [] : { ...reads[at], ...one });
  const renames = graphs.some(({ mutations }) =>
    mutations.some(({ node }) => /\.columns\s*=|rename\(columns=(?!\{)/.test(node.statement.text))
  );

  const texts = new Map<string, string>();
  const schemas = new Map<SyntaxNode, string[]>();
  for (const [node, own] of groupBy(tables, ({ call }) => call.node)) {
    // The files of one pattern, such as one for each month, share a schema.
    const alike = groupBy(own, (table) => JSON.stringify(schemaOf(table, tables, uses, joins, renames)));
    schemas.set(
      node,
      [...alike].map(([schema, [{ path }]]) => {
        const text = schemaText(JSON.parse(schema), basename(path));
        const isTaken = (name: string) =>
          /^(?:NUMBER|TEXT|DATE|BOOLEAN)$/.test(name) || (texts.get(name) ?? text) !== text;
        const name = freeName((slug(basename(path, extname(path))) || "table").toUpperCase(), isTaken);
        texts.set(name, text);
        return name;
      }),
    );
  }
  const unread = found.flatMap((one, at) =>
    "error" in one && !tables.some(({ path }) => path === reads[at].path)
      ? `${typedPath(reads[at].path)} has no contract, since it could not be read on its own (${one.error}).`
      : []
  );
  const notes = [
    ...unique(unread),
    ...reads.length ? [] : ["The contract is empty: the kept code reads no input file with pandas."],
  ];
  return { module: moduleText(texts), schemas, notes };
}

function schemaText({ columns, unique }: Schema, file: string): string {
  const [together, ...alone] = [
    unique.find((key) => key.length > 1),
    ...unique.filter((key) => key.length === 1),
  ];
  const lines = columns.map(({ name, kind, isRequired }) => {
    const options = [
      ...kind ? [`checks=${kind}`] : [],
      "nullable=True",
      ...alone.some((key) => key?.[0] === name) ? ["unique=True"] : [],
      ...isRequired ? [] : ["required=False"],
    ];
    return `${INDENT.repeat(2)}${quote(name)}: pa.Column(${options.join(", ")}),\n`;
  });
  const options = [
    ...together ? [bracketed("unique=[", together.map(quote), "]")] : [],
    `name=${quote(file)}`,
  ];
  return `pa.DataFrameSchema(\n${INDENT}{\n${lines.join("")}${INDENT}},\n${
    options.map((one) => `${INDENT}${one},\n`).join("")
  })`;
}

function moduleText(texts: Map<string, string>): string {
  const kinds = unique(
    [...texts.values()].flatMap((text) =>
      text.match(/(?<=: pa\.Column\(checks=)[A-Z]+(?=, nullable)/g) ?? []
    ),
  ).sort();
  return [
    '"""What the code needs of each input table. Other columns and any values are welcome. Add your own checks here."""',
    ...texts.size ? [`from .support.checks import ${[...kinds, "pa"].join(", ")}`] : [],
    ...[...texts].map(([name, text]) => `${name} = ${text}`),
  ].join("\n\n") + "\n";
}

/** Each read becomes `checked(read, path, schema)`. */
export function withChecks(lowered: Lowered, { schemas }: Contract, { names }: Context): Lowered {
  const readsOf = (node: SyntaxNode) =>
    node.descendants().filter((one) => one.type === "call" && calledName(one).startsWith("read_"));
  const checked = (piece: Piece): Piece[] => {
    const [before, now] = [piece.statement?.node, piece.node].map((node) => node ? readsOf(node) : []);
    return piece.edited(now.flatMap((read, at) => {
      const own = schemas.get(before[at]);
      if (!own) return [];
      const path = positionalArguments(read)[0] ??
        PATH_KEYWORDS.map((name) => keywordArgument(read, name)).find(Boolean);
      const module = names.imported({ module: names.packageName, member: "contract" });
      const check = names.imported({ module: `${names.packageName}.support.checks`, member: "checked" });
      // A path that is computed may not be the same twice.
      const source = path && !path.descendants().some(({ type }) => type === "call") ? path.text : "None";
      return [
        { start: read.start, end: read.start, text: `${check}(` },
        {
          start: read.end,
          end: read.end,
          text: `, ${[source, ...own.map((name) => `${module}.${name}`)].join(", ")})`,
        },
      ];
    }));
  };
  return { ...lowered, pieces: lowered.pieces.flatMap(checked) };
}
