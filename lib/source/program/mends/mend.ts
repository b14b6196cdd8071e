import type { PathRule } from "./paths.ts";

/** Each is a rule and not an edit, so it still holds after the notebook has changed. */
export type Change =
  | {
    kind: "path"; /** Nothing was at `from`, as seen from where the notebook starts. */
    wasMissing?: boolean;
  } & PathRule
  | { kind: "folder" | "module_path"; path: string }
  /** `uploads` are the names of the files that `files.upload()` gives. */
  | { kind: "colab"; uploads: string[] }
  /** It changes the environment and no code. */
  | { kind: "library" };

export type Mend = Change & {
  /** The index of the cell that needed it. */
  cell: number | null;
  /** A sentence for the user. */
  detail: string;
  /** Of several notebooks, the one that it holds for. */
  part?: string;
};

/** A mend as `--json` shows it. */
export type MendJson = Pick<Mend, "kind" | "cell" | "detail">;

export function mendsJson(mends: readonly Mend[] = []): MendJson[] {
  return mends.map(({ kind, cell, detail }) => ({ kind, cell, detail }));
}
