/** The ways in which a run learns something, other than by reading one of the user's files. */
const LOOKUPS = [
  /** What kind of thing is at a path, if any, and where its links lead. */
  "exists",
  /** The same, asked by the user's own code, of a path where nothing was. */
  "absent",
  /** The size of what is at a path. */
  "size",
  /** The size and times of what is at a path. */
  "stat",
  /** The names in a folder. */
  "names",
  /** The names in a folder, with their sizes and times. */
  "entries",
  /** A database's log, which is read with it. */
  "log",
  /** A file that it read in a system folder, a cache or one of the home's hidden folders. */
  "elsewhere",
  /** A folder that Python searched for modules. */
  "modules",
  /** The full name of a module that was looked for. */
  "module",
  /** A package with native code, whose reads are seen only if the observer knows it. */
  "native",
  /** The scheme of a URL that native code was given to read. */
  "url",
  /** Something that was looked at and cannot be named. */
  "unseen",
  /** Holds `""` if the run went through all variables of the environment. */
  "environment",
] as const;

export type Lookup = typeof LOOKUPS[number];

/** A variable of the environment that was asked for by name. Each process and kind of caller tells of it once. */
export interface VariableRead {
  name: string;
  /** The SHA-256 of its value, or null if it was not set. A short secret can be guessed from it. */
  digest: string | null;
  /** The user's own code asked, and not a library. */
  byUser: boolean;
  /** The run had set it itself, perhaps from a `.env` file. */
  setByTheRun: boolean;
}

/** What a run and its workers were seen to look at. Paths are absolute, with their links as the code named them. */
export type Consulted = Record<Lookup, Set<string>> & { variables: VariableRead[] };

export function newConsulted(): Consulted {
  const lookups = Object.fromEntries(LOOKUPS.map((how) => [how, new Set()])) as Record<Lookup, Set<string>>;
  return { ...lookups, variables: [] };
}
