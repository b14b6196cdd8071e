// What Jupytext writes around a cell's code, and how it gets the code back.

/** The lines that Jupytext takes for IPython's syntax, with any number of `#` in front. */
const MAGIC = new RegExp(
  [
    /^\s*(# |#)*%{1,3}[a-zA-Z](?!.*#\s*noescape)/,
    /^\s*((# |#)+\s*)?[?!]\s*[A-Za-z.~$\\/{}]/,
    /^\s*(# |#)*\s*[a-zA-Z_]\w*\s*=\s*(%{1,3}|!)[a-zA-Z]/,
    /^(# |#)*(cat|cd|cp|mv|rm|rmdir|mkdir|copy|ddir|echo|ls|ldir|ren)($|\s$|\s[^=,])/,
  ].map(({ source }) => source).join("|"),
);

export function withMagicsCommented(source: string): string {
  return editMagics(source, (line, continues) => continues ? `# ${line}` : line.replace(/^\s*/, "$&# "));
}

export function withMagicsRestored(stored: string): string {
  return editMagics(stored, (line) => line.replace(/^(\s*)# ?/, "$1"));
}

/** Edits each magic and the lines that continue it, outside strings. */
function editMagics(source: string, edit: (line: string, continues: boolean) => string): string {
  let [openQuote, continues] = ["", false];
  return source.split("\n").map((line) => {
    if (!openQuote && (continues || MAGIC.test(line.slice(0, 200)))) {
      const edited = edit(line, continues);
      continues = line.trimEnd().endsWith("\\");
      return edited;
    }
    for (const [token] of line.matchAll(/\\.|"""|'''|["'#]/g)) {
      if (openQuote) openQuote = token.startsWith(openQuote) ? "" : openQuote;
      else if (token === "#") break;
      else if (token[0] !== "\\") openQuote = token;
    }
    if (openQuote.length === 1) openQuote = "";
    return line;
  }).join("\n");
}

/** A text option on a cell's first line, written as `key="value"` or as JSON. */
export function optionOf(options: string, key: string): string | undefined {
  return new RegExp(String.raw`\b${key}(?:=|": *)(["'])((?:\\.|(?!\1)[^\\])*)\1`).exec(options)?.[2]
    .replace(/\\(.)/g, "$1");
}

/** From `tags=["a"]`, or from either of YAML's forms of a list. */
export function tagsIn(options: string): string[] {
  const list = /\btags"?[=:] *(\[[^\]]*\]|(?:\n *- .*)+)/.exec(options)?.[1] ?? "";
  return list.split(/\n *- |[[\],]/).map((tag) => tag.trim().replace(/^["']|["']$/g, "")).filter(Boolean);
}

/** Whether a cell runs in files with this ending. */
export function isActive(options: string, ending: string): boolean {
  if (/"frozen": *true/.test(options)) return ending === "ipynb";
  const endings = tagsIn(options).find((tag) => tag.startsWith("active-")) ?? optionOf(options, "active");
  return endings?.split(/[-.,]/).includes(ending) ?? true;
}

/** A cell that its `active` option keeps out of the notebook is a raw cell there. */
export function isSwitchedOff(options: string): boolean {
  return optionOf(options, "active") !== undefined && !isActive(options, "ipynb");
}

/** The line that starts a cell in another language than Python. */
export function cellMagicOf(options: string, language = optionOf(options, "language")): string {
  if (!language || language.toLowerCase() === "python") return "";
  return `%%${[language, optionOf(options, "magic_args")].filter(Boolean).join(" ")}\n`;
}

/** A field of the kernelspec in YAML front matter, which may be commented out. */
export function kernelspecField(header: string, key: string): string | undefined {
  return new RegExp(String.raw`^(#? *)kernelspec:\n(?:\1 .*\n)*?\1 +${key}: *["']?([\w.+-]+)`, "m")
    .exec(header)?.[2];
}
