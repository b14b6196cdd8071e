import type { Stream } from "../library/fact.ts";

/** `process` is the working folder, `sys.path`, the environment and the like. All later code depends on it. */
export type Setting = "process" | "plot style" | "print options";

/** State that no variable holds. */
export type State =
  | { kind: "setting"; setting: Setting }
  /** `{}` stands for each part of the path that only a run can tell. */
  | { kind: "file"; path: string }
  /** Folders, and the files that a shell command or a copy may have changed. All later code depends on it. */
  | { kind: "disk" }
  /** `seeds` is the sequence from which nbproof seeds the generators that are given no seed. */
  | { kind: "stream"; stream: Stream | "seeds" }
  /** `import a.b` adds `b` to `a`, wherever else that is imported. */
  | { kind: "submodule"; module: string }
  /** Whatever calls of unknown effect leave behind for one another, in files too. */
  | { kind: "unknown" };

/** What statements read and change. Equal subjects are one object, so that they can be keys. */
export type Subject = State | { kind: "name"; name: string };

export type Action = "reads" | "sets" | "changes";

type Of<Kind> = Extract<Subject, { kind: Kind }>;

function interned<Key, Made extends Subject>(make: (key: Key) => Made): (key: Key) => Made {
  const known = new Map<Key, Made>();
  return (key) => {
    const subject = known.get(key) ?? make(key);
    known.set(key, subject);
    return subject;
  };
}

export const subjects = {
  name: interned((name: string): Of<"name"> => ({ kind: "name", name })),
  setting: interned((setting: Setting): Of<"setting"> => ({ kind: "setting", setting })),
  file: interned((path: string): Of<"file"> => ({ kind: "file", path })),
  stream: interned((stream: Stream | "seeds"): Of<"stream"> => ({ kind: "stream", stream })),
  submodule: interned((module: string): Of<"submodule"> => ({ kind: "submodule", module })),
  disk: { kind: "disk" } as State,
  unknown: { kind: "unknown" } as State,
};
