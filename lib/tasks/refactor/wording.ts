import { count, listed } from "../../support/text.ts";
import type { ChangedFile, Pass, Renamed, Usage } from "../report/refactor_summary.ts";

export function passLine(pass: Pass, at: number): string {
  const spent = [...pass.turns === null ? [] : [count(pass.turns, "turn")], costText([pass])];
  return `pass ${at + 1} (${spent.join(", ")}): ${pass.verdict}, ${pass.reason}`;
}

export function totalOf(passes: Usage[], key: keyof Usage): number | null {
  const told = passes.flatMap((pass) => pass[key] ?? []);
  return told.length ? Number(told.reduce((sum, amount) => sum + amount).toFixed(6)) : null;
}

export function costText(passes: Usage[]): string {
  const [dollars, tokens] = [totalOf(passes, "cost_usd"), totalOf(passes, "tokens")];
  if (dollars === null) {
    return tokens === null ? "cost not reported" : `${count(tokens, "token")}, no price reported`;
  }
  const isWhole = passes.every(({ cost_usd }) => cost_usd !== null);
  return `${isWhole ? "" : "at least "}$${dollars.toFixed(dollars && dollars < 0.01 ? 4 : 2)}`;
}

export function filesLine(files: ChangedFile[]): string {
  const each = files.map(({ name, change, lines_added, lines_removed }) =>
    `${name.split("/").slice(2).join("/")} (${
      change === "changed" ? `+${lines_added} -${lines_removed}` : change
    })`
  );
  return `It changed ${listed(each, 6)}. The report has the diff.`;
}

export function renamesLines(renamed: Renamed[]): string[] {
  const each = renamed.map(({ from, to }) => `${from} is now ${to}`);
  return each.length
    ? [`It renamed ${count(each.length, "result")}, in the lock too: ${each.join(", ")}.`]
    : [];
}

/** Any pass that did some work may have found a bug in the notebook. The others' words are in their reasons. */
export function saidLines(passes: Pass[]): string[] {
  return passes.flatMap(({ verdict, said }, at) =>
    said && (verdict === "kept" || verdict === "rejected")
      ? [`After pass ${at + 1}, the agent said: ${said}`]
      : []
  );
}
