/** What an agent said of its own pass. Null where it did not say. */
export interface Usage {
  turns: number | null;
  cost_usd: number | null;
  tokens: number | null;
}

export interface Pass extends Usage {
  /** `failed` is the agent's own failure. */
  verdict: "kept" | "rejected" | "unchanged" | "failed";
  reason: string;
}

export interface ChangedFile {
  name: string;
  change: "added" | "changed" | "removed";
  lines_added: number;
  lines_removed: number;
}

/** What came of `--refactor`. The optional keys are there when it was asked for. */
export interface RefactorSummary {
  asked: boolean;
  applied: boolean;
  /** For people, a line for each pass. */
  summary: string;
  agent?: string;
  model?: string | null;
  passes?: Pass[];
  /** Of the passes that said what they cost. */
  cost_usd?: number | null;
  /** What the kept pass changed, and the package's modules after it. */
  files?: ChangedFile[];
  diff?: string;
  modules?: string[];
  /** What the guards cannot see. */
  limits?: string[];
}
