const CODES = { bold: 1, dim: 2, red: 31, green: 32, yellow: 33 } as const;

export type Colour = keyof typeof CODES;

/** Colours text for stdout, when that is a terminal and `NO_COLOR` is not set. */
export function paint(colour: Colour, text: string): string {
  return Deno.noColor || !Deno.stdout.isTerminal() ? text : `\x1b[${CODES[colour]}m${text}\x1b[0m`;
}
