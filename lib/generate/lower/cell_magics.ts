import type { CellMagic } from "../../source/program/graph.ts";
import { optionsLength, SCRIPT_MAGICS } from "../../source/program/syntax/magics.ts";
import type { Context } from "../code/context.ts";
import type { Helper } from "../code/names.ts";
import { block, joinPieces, type Piece } from "../code/piece.ts";
import { comment, INDENT, quote, quoteLines } from "../code/text.ts";
import { expanded } from "./expand.ts";
import { timedCall } from "./timing.ts";

const RENDERED = new Map<string, Helper>([
  ["html", "HTML"],
  ["markdown", "Markdown"],
  ["latex", "Latex"],
  ["svg", "SVG"],
]);

/** A cell magic whose body is Python, around the pieces of that body. */
export function aroundBody(magic: CellMagic, body: Piece[], context: Context): string {
  const { name, argument } = magic;
  if (name === "capture") {
    const options = [...argument.matchAll(/--no-(stdout|stderr|display)/g)].map((found) =>
      `${found[1]}=False`
    );
    const variable = argument.match(/(?<!\S)[\p{L}_][\p{L}\w]*/u)?.[0];
    const manager = `${context.names.helper("captured")}(${options.join(", ")})`;
    return block(`with ${manager}${variable ? ` as ${variable}` : ""}:`, body);
  }
  if (name !== "timeit") return joinPieces(body);
  const at = optionsLength(name, argument);
  const code = context.names.fresh("timed_code");
  const header = [`def ${code}():`, argument.slice(at).trim()].filter(Boolean).join(`\n${INDENT}`);
  return `${block(header, body)}\n${timedCall(code, magic, context)}`;
}

/** A cell magic whose body is text for a file, a program or the browser. */
export function withForeignBody({ name, argument }: CellMagic, text: string, context: Context): string {
  const { names } = context;
  const body = text.endsWith("\n") ? text : `${text}\n`;
  const rendered = RENDERED.get(name.toLowerCase());
  if (rendered) return `${names.helper("display")}(${names.helper(rendered)}(${quoteLines(body)}))`;
  if (name === "javascript" || name === "js") {
    return comment(`For the browser, the notebook had:\n${text.trim()}`);
  }
  if (name === "writefile" || name === "file") {
    const path = argument.replace(/(?<!\S)(-a|--append)(?!\S)/, "").trim();
    const mode = path === argument.trim() ? "w" : "a";
    const file = names.fresh("_file");
    const opened = `open(${
      expanded(path.replace(/^(['"])(.*)\1$/, "$2"), context)
    }, "${mode}", encoding="utf-8")`;
    return `with ${opened} as ${file}:\n${INDENT}${file}.write(${quoteLines(body)})`;
  }
  if (/^(!|sx|system)$/.test(name)) return `${names.helper("shell_lines")}(${expanded(body, context)})`;
  if (SCRIPT_MAGICS.has(name) && !/--(bg|proc)\b/.test(argument)) {
    return script(name, argument, body, context);
  }
  return `get_ipython().run_cell_magic(${quote(name)}, ${quote(argument)}, ${quoteLines(body)})`;
}

function script(name: string, argument: string, body: string, context: Context): string {
  const rest = argument.replace(/--(out|err)[ =]\S+|--no-raise-error/g, "");
  const program = `${name === "script" ? "" : name} ${rest}`.trim();
  // `%%script false` is how people switch a cell off.
  if (/^(false|true)\b/.test(program)) return comment(`Switched off in the notebook:\n${body.trim()}`);
  const [out, err] = ["out", "err"].map((stream) => argument.match(`--${stream}[ =](\\S+)`)?.[1]);
  const options = (out ? ", capture=True" : "") +
    (argument.includes("--no-raise-error") ? ", check=False" : "");
  const call = `${context.names.helper("shell_script")}(${expanded(program, context)}, ${
    quoteLines(body)
  }${options})`;
  if (out && err) return `${out}, ${err} = ${call}`;
  return out || err ? `${out ?? err} = ${call}[${out ? 0 : 1}]` : call;
}
