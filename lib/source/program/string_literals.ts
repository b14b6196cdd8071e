import { unescaped } from "./literals.ts";
import { splitIPython } from "./syntax/ipython.ts";
import { logicalLines } from "./syntax/logical_lines.ts";
import { SCRIPT_MAGICS } from "./syntax/magics.ts";

/** The text of string literals, the fixed parts of f-strings and the words of shell lines. Needs no parser. */
export function stringLiterals(source: string): string[] {
  const { code, python, escapes, cellMagics } = splitIPython(source);
  return [
    ...pythonStrings(python),
    ...escapes.flatMap(({ argument, codeStart, end }) =>
      codeStart === undefined ? shellWords(argument) : pythonStrings(code.slice(codeStart, end))
    ),
    ...cellMagics.flatMap(({ name, argument, bodyStart }) =>
      shellWords(SCRIPT_MAGICS.has(name) ? `${argument}\n${code.slice(bodyStart)}` : argument)
    ),
  ].filter(Boolean);
}

function pythonStrings(code: string): string[] {
  return [...logicalLines(code)].flatMap((line) => line.strings).flatMap(({ start, end, prefix }) => {
    const text = prefix.includes("r") ? code.slice(start, end) : unescaped(code.slice(start, end));
    if (!/[ft]/.test(prefix)) return [text];
    // The odd pieces are the fields, which may hold strings of their own.
    return text.split(/(?<!\{)\{(?!\{)((?:[^{}]|\{[^{}]*\})*)\}/)
      .flatMap((piece, at) => at % 2 ? pythonStrings(piece) : [piece.replace(/([{}])\1/g, "$1")]);
  });
}

export function shellWords(command: string): string[] {
  return [...command.matchAll(/"([^"]*)"|'([^']*)'|((?:\\ |[^\s"'<>|;&=()])+)/g)]
    .map((match) => match[1] ?? match[2] ?? match[3].replaceAll("\\ ", " "));
}
