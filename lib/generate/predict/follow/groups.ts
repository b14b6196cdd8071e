// What follows `groupby`. A statistic of each row's group is learned as a table, with a value for each group.
import { factOf, type SyntaxNode } from "../../../source/program/mod.ts";
import { globalUses } from "../../../source/program/uses.ts";
import { argumentsBut, learnedCall, type RowsCall } from "./call.ts";
import type { Cursor } from "./cursor.ts";
import { bodyWith } from "./functions.ts";
import { NOTHING, type Out, rewritten } from "./needs.ts";
import { blocked, combined, derived, flattened, isRows, literalIn, NO_TRAIL, type Value } from "./values.ts";

const IN_ORDER = "makes a row's value depend on the other rows of its group";

export function grouped(cursor: Cursor, call: RowsCall): Value {
  const { node, name, rows, data, fact, operands, positional: [given] } = call;
  const result = flattened(rows, "column", rows.need);
  const summary = combined(operands.map(({ value }) => value), node);
  const needsOrder = (use: string | undefined) => /^(?:runs along|needs neighbours|selects)$/.test(use ?? "");
  if (needsOrder(fact.rows) || name === "fillna" || name === "filter") return blocked(result, node, IN_ORDER);
  if (!given || name !== "transform" && name !== "apply") return summary;

  const statistic = literalIn(given.value);
  if (needsOrder(factOf(`?.${statistic}`).rows)) return blocked(result, node, IN_ORDER);
  const code = given.value.kind === "other" && given.value.definition?.asLambda || given.node;
  const body = bodyWith(cursor, code, { ...result, need: NOTHING });
  const perGroup = (out: Out, owner: SyntaxNode, groups: string, statistic: string[]) =>
    learnedCall(
      out,
      owner,
      "per_group",
      `${owner === node ? statistic[0] : owner.text} by ${keysOf(data.node)}`,
      [groups, ...statistic],
    );

  if (body && isRows(body.value)) {
    // `lambda x: x.fillna(x.median())` becomes `df.age.fillna(<the median of each row's group>)`.
    const print = (out: Out) => {
      const groups = out.variable(data.node);
      const isOfGroup = (part: SyntaxNode) =>
        globalUses(part).uses.some((use) => use.name === body.parameter);
      const frozen = (part: SyntaxNode) =>
        isOfGroup(part)
          ? perGroup(out, part, groups, [`lambda ${body.parameter}: ${out.asWritten(part)}`])
          : undefined;
      return `(${
        out.freezing(frozen, { [body.parameter]: ungrouped(out, data.node) ?? `${groups}.obj` }).text(
          body.node,
        )
      })`;
    };
    return derived(body.value, { need: rewritten(node, print, rows.need, body.value.need) });
  }
  if (name === "apply") return summary;
  const isStatistic = body || typeof statistic === "string" ||
    given.value.kind === "other" && given.value.origin;
  if (!isStatistic) return blocked(result, node, "works on whole groups, in a way that cannot be followed");
  const print = (out: Out) =>
    perGroup(out, node, out.text(data.node), argumentsBut(call, (one) => out.text(one)));
  const need = given.value.kind === "other" ? given.value.need : NOTHING;
  // A group's mean of the target is learned, so the new rows' target has no part in it.
  return derived(result, {
    trail: { ...NO_TRAIL, blocked: rows.trail.blocked },
    need: rewritten(node, print, rows.need, need),
  });
}

function groupingIn(groups: SyntaxNode): SyntaxNode | undefined {
  return [groups, groups.children[0]].find((one) =>
    one?.type === "call" && one.children[0].type === "attribute"
  );
}

function keysOf(groups: SyntaxNode): string {
  return groupingIn(groups)?.children[1].children[0]?.text ?? "group";
}

/** `df["age"]` of `df.groupby("plan")["age"]`. */
function ungrouped(out: Out, groups: SyntaxNode): string | undefined {
  const grouping = groupingIn(groups);
  const table = grouping?.children[0].children[0];
  if (!grouping || !table || table.descendants().some(({ type }) => type === "call")) return undefined;
  if (grouping === groups) return out.text(table);
  return out.text(table) +
    (groups.type === "attribute" ? `.${groups.last.text}` : `[${out.text(groups.last)}]`);
}
