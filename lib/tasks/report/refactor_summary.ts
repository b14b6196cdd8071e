import type { WrittenStage } from "../../generate/mod.ts";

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
  /** The agent's closing words. */
  said: string;
}

/** A result that a pass gave another name. */
export interface Renamed {
  from: string;
  to: string;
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
  /** What the kept pass changed. */
  files?: ChangedFile[];
  diff?: string;
  renamed?: Renamed[];
  /** The package after it: its modules, their functions, and how many lines they have. */
  modules?: string[];
  stages?: WrittenStage[];
  lines?: number;
  /** What the guards cannot see. */
  limits?: string[];
}
