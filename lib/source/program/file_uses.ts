import {
  calledName,
  keywordArgument,
  positionalArguments,
  type Resolved,
  textOf,
  valueOf,
} from "./expressions.ts";
import type { Call } from "./graph.ts";
import type { SyntaxNode } from "./syntax_node.ts";

export interface FileUse {
  /** With `{}` for each part that only a run can tell. */
  path: string;
  writes: boolean;
  /** It keeps what the file held. */
  appends: boolean;
}

const READS =
  /^(?:read_(?!sql)\w+|scan_\w+|load|loadtxt|genfromtxt|loadmat|imread|open_dataset|load_workbook)$/;
const WRITES =
  /^(?:to_(?:csv|excel|parquet|json|pickle|feather|hdf|netcdf|zarr|file|stata|orc)|(?:write|sink)_\w+|save|savez\w*|savetxt|savemat|savefig|imsave|imwrite|ExcelWriter)$/;
const PATH_KEYWORDS = ["path", "file", "path_or_buf", "filepath_or_buffer", "fname", "filename"];

/** The file that a call reads or writes, if it is one of the usual ways to. */
export function fileUse(resolved: Resolved, { node, name }: Call): FileUse | undefined {
  const method = calledName(node);
  const isOpen = method === "open";
  const isSpark = /\.write\b.*\.(?:parquet|csv|json|orc)$/.test(name);
  if (!isOpen && !isSpark && !READS.test(method) && !WRITES.test(method) && name !== "joblib.dump") return;
  const receiver = node.children[0].child("object");
  const onPath = /^pathlib\.|^\?/.test(name) && /^(?:open|(?:read|write)_(?:text|bytes))$/.test(method);
  const given = [...onPath ? [receiver] : [], ...positionalArguments(node)];
  const path = given[/^(?:joblib\.dump|torch\.save)$/.test(name) ? 1 : 0] ??
    PATH_KEYWORDS.map((keyword) => keywordArgument(node, keyword)).find(Boolean);
  const mode = textOf(resolved, keywordArgument(node, "mode") ?? (isOpen ? given[1] : undefined));
  const writes = isOpen ? /[wax+]/.test(mode) : !READS.test(method);
  return { path: pathOf(resolved, path), writes, appends: /^[ar]/.test(mode) || method === "to_hdf" };
}

/** With `{}` for each part that only a run can tell. */
export function pathOf(resolved: Resolved, expression: SyntaxNode | undefined, depth = 0): string {
  const node = expression && depth < 8 ? valueOf(resolved, expression) : undefined;
  const parts = node?.type === "call" && /^(?:Path|join)$/.test(calledName(node))
    ? positionalArguments(node)
    : node?.child("operator")?.text === "/" && [node.children[0], node.children[2]];
  const path = parts
    ? parts.map((part) => pathOf(resolved, part, depth + 1)).join("/")
    : textOf(resolved, node);
  return path.replace(/^\.\//, "");
}
