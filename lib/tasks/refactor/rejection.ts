import type { Verification } from "../../lock/trial/verification.ts";
import { differenceLines, errorLines } from "../report/verify_text.ts";

/** Why a pass is not kept: a line for people, and the details for the next prompt. */
export interface Rejection {
  reason: string;
  details?: string[];
}

export function rejectionOf(verification: Verification): Rejection {
  const { verdict, reason, error } = verification;
  const details = error ? errorLines(error).slice(-30) : differenceLines(verification);
  const first = error ? "" : ` (${details.slice(0, 2).map((line) => line.trim()).at(-1) ?? verdict})`;
  return { reason: `${verdict === "pipeline_failed" ? "it stops with " : ""}${reason}${first}`, details };
}
