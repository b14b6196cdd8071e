// `verify.json` is for people. `report` repeats its reason and its next steps to any reader, so their data is kept too.
import { type Piece, piecesOf, prose } from "../../support/prose.ts";
import type { Verification } from "./verification.ts";

export type SavedVerification = Verification & {
  pieces?: { reason: readonly Piece[]; next_steps: (readonly Piece[])[] };
};

export function withPieces(verification: Verification): SavedVerification {
  const { reason, next_steps } = verification;
  if ([reason, ...next_steps].every((text) => typeof text === "string")) return verification;
  return { ...verification, pieces: { reason: piecesOf(reason), next_steps: next_steps.map(piecesOf) } };
}

export function fromPieces({ pieces, ...verification }: SavedVerification): Verification {
  if (!pieces) return verification;
  const next_steps = pieces.next_steps.map((step) => prose(...step));
  return { ...verification, reason: prose(...pieces.reason), next_steps };
}
