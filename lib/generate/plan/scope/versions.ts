// A function that the notebook defines again gets a name for each version, so that all can stand at module level.
import type { Use } from "../../../source/program/uses.ts";
import { groupBy } from "../../../support/collections.ts";
import type { Context } from "../../code/context.ts";
import { replace } from "../../code/insert.ts";
import type { Piece } from "../../code/piece.ts";
import { canRename } from "./constants.ts";

/** Only where each call is seen to reach one version: no function calls it later, and it is never passed on. */
export function withVersionsApart(
  pieces: readonly Piece[],
  usesOf: (piece: Piece) => Use[],
  { names }: Context,
): Piece[] {
  const defined = (piece: Piece) =>
    piece.node?.type === "function_definition" ? piece.node.part("name").name : "";
  const uses = groupBy(
    pieces.flatMap((piece) => usesOf(piece).map((use) => ({ ...use, piece }))),
    ({ name }) => name,
  );
  const isSeparable = (name: string) =>
    uses.get(name)?.every((use) =>
      use.action === "read"
        ? use.node.field === "function" && !use.deferredBy && canRename(use)
        : defined(use.piece) === name && !use.deferredBy
    );
  /** The texts of each function's versions so far, and the name of the one that is in force. */
  const versions = new Map<string, { texts: string[]; now: string }>();
  return pieces.flatMap((piece) => {
    const name = defined(piece);
    if (name && isSeparable(name)) {
      const { texts = [] } = versions.get(name) ?? {};
      const [text, isRepeat] = [piece.node!.text, texts.includes(piece.node!.text)];
      // A default is worked out at each definition, so only a function that has none is the same again.
      const hasDefaults = piece.node!.part("parameters").text.includes("=");
      const at = isRepeat && !hasDefaults ? texts.indexOf(text) : texts.push(text) - 1;
      versions.set(name, { texts, now: at ? names.fresh(`${name}_v${at + 1}`) : name });
      if (isRepeat && !hasDefaults) return [];
    }
    return piece.edited(piece.uses.flatMap(({ name, node }) => {
      const now = versions.get(name)?.now ?? name;
      return now === name ? [] : [replace(node, now)];
    }));
  });
}
