import { type Node, parseTree } from "jsonc-parser";
import { spareRow, variedColumn } from "./columns.ts";
import type { Change, Data } from "./data.ts";

type Edit = { start: number; end: number; text: string };

/** The numbers at one path through the arrays are a column. Only they are rewritten, so all else keeps its spelling. */
export function readJson(text: string): Data | undefined {
  // Python writes NaN and Infinity, which the parser does not know. They are blanked at the same length.
  const root = parseTree(
    text.replace(
      /"(?:[^"\\]|\\.)*"|NaN|-?Infinity/g,
      (found) => found[0] === '"' ? found : '""'.padEnd(found.length),
    ),
  );
  if (!root) return undefined;
  const columns = new Map<string, { name: string; nodes: Node[] }>();
  const lists: Node[][] = [];
  const visit = (node: Node, path: string, name: string, isInList: boolean): void => {
    const { children = [] } = node;
    if (node.type === "array" && !isInList) lists.push(children);
    if (node.type === "number") {
      const column = columns.get(path) ?? { name, nodes: [] };
      columns.set(path, column);
      column.nodes.push(node);
    }
    children.forEach((child, at) => {
      const [key, value] = child.type === "property" && child.children || [];
      // A short array in a list is a row, whose places are columns.
      const place = isInList && children.length <= 50 ? at : "";
      if (value) visit(value, `${path}.${key.value}`, key.value, isInList);
      else if (node.type === "array") visit(child, `${path}[${place}]`, name, true);
    });
  };
  visit(root, "", "", false);
  const rows = lists.reduce((most, { length }) => Math.max(most, length), 0);
  const textOf = ({ offset, length }: Node) => text.slice(offset, offset + length);
  // Lists of one length are the columns of one table, and lose the same row.
  const longest = rows > 1 ? lists.filter(({ length }) => length === rows) : [];
  const fields = longest.flatMap((items) =>
    items[0].children?.map((_, at) => items.map((row) => textOf(row.children?.[at] ?? row))) ??
      [items.map(textOf)]
  );

  function varied({ values, drop }: Change): string {
    const row = drop === "first" ? 0 : drop && spareRow(fields, rows);
    const cuts = (row === undefined ? [] : longest).map((items): Edit => {
      const endOf = (at: number) => items[at].offset + items[at].length;
      return row
        ? { start: endOf(row - 1), end: endOf(row), text: "" }
        : { start: items[0].offset, end: items[1].offset, text: "" };
    });
    const edits = (values ? [...columns.values()] : []).flatMap(({ name, nodes }) =>
      variedColumn(name, nodes.map(textOf)).map((value, at): Edit => (
        { start: nodes[at].offset, end: nodes[at].offset + nodes[at].length, text: value }
      ))
    );
    let [result, done] = ["", 0];
    for (const edit of [...cuts, ...edits].sort((a, b) => a.start - b.start)) {
      if (edit.start < done) continue;
      result += text.slice(done, edit.start) + edit.text;
      done = edit.end;
    }
    return result + text.slice(done);
  }
  return { rows, isList: root.type === "array" && !root.children?.[0]?.children, varied };
}

/** A value on each line. */
export function readJsonLines(text: string): Data | undefined {
  const data = readJson(`[${text.trim().split(/\s*\n\s*/).join(",\n")}]`);
  return data &&
    { ...data, varied: (change) => `${data.varied(change).slice(1, -1).replaceAll(",\n", "\n")}\n` };
}
