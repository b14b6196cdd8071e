/** One `[outputs."<glob>"]` table of `nbproof.toml`. It holds for what the glob matches, and all below that. */
export interface Exception {
  glob: string;
  rtol?: number;
  atol?: number;
  /** How many pixels of a figure may differ. */
  pixels?: number;
  ignore?: boolean;
  optional?: boolean;
  digest?: boolean;
  /** Regular expressions for the parts of a text that are not compared. */
  mask?: string[];
}

const MASK_PATTERNS = new Map<string, RegExp>();

/** Throws a SyntaxError if `source` is no regular expression. */
export function maskPattern(source: string): RegExp {
  const pattern = MASK_PATTERNS.get(source) ?? new RegExp(source, "gm");
  MASK_PATTERNS.set(source, pattern);
  return pattern;
}

export type Leeway = Omit<Exception, "glob">;

/** Finds the exceptions for a path, and remembers which were ever found. */
export class Exceptions {
  readonly matched = new Set<Exception>();
  readonly #patterns: RegExp[];

  constructor(readonly all: readonly Exception[]) {
    // Brackets are part of a path, so they are no character class here.
    const escaped = (glob: string) => glob.replace(/[\\^$.+()[\]{}|]/g, "\\$&");
    this.#patterns = all.map(({ glob }) =>
      new RegExp(`^${escaped(glob).replace(/\*+/g, ".*").replaceAll("?", ".")}$`, "s")
    );
  }

  /** `inherited`, overridden by each exception that matches one of a path's spellings, later ones last. */
  at(spellings: string[], inherited: Leeway = {}): Leeway {
    return this.all.reduce((leeway, exception, at) => {
      if (!spellings.some((path) => this.#patterns[at].test(path))) return leeway;
      this.matched.add(exception);
      return { ...leeway, ...exception };
    }, inherited);
  }
}
