import { words } from "../../support/text.ts";
import type { Graph, Statement } from "./graph.ts";
import { isBuiltin } from "./walk/provided_names.ts";

const KEYWORDS = words(
  `False None True and as assert async await break class continue def del elif else except
  finally for from global if import in is lambda nonlocal not or pass raise return try while with yield`,
);
/** Words in code that say little about a value. */
export const PLUMBING = words(
  "df data loc iloc str dt values groupby sort_values reset_index astype apply agg round float int list self",
);
const MOST_WORDS = 3;

export function isKeyword(name: string): boolean {
  return KEYWORDS.has(name);
}

/** Lower-case ASCII words joined by underscores, or nothing. */
export function slug(text: string): string {
  const found = text.normalize("NFKD").replace(/\p{M}|['’]/gu, "").toLowerCase().match(/[a-z0-9]+/g) ?? [];
  return found.join("_").replace(/^[\d_]+/, "");
}

/** A variable's name for the value that a statement shows: `price_mean` for `df.price.mean()`. */
export function nameFor({ resolved }: Graph, { node }: Statement, taken: ReadonlySet<string>): string {
  const wordsIn = (withArguments: boolean) =>
    node.descendants(({ type }) => withArguments || type !== "argument_list").filter((part) =>
      /^(?:identifier|string_content)$/.test(part.type) && part.text.length < 30 &&
      (resolved.get(part)?.kind !== "import" || part.field === "function")
    ).map(({ text }) => slug(text)).filter((word) => word && !PLUMBING.has(word));
  const [outer, all] = [wordsIn(false).slice(-MOST_WORDS), wordsIn(true)];
  const wanted = [outer, [...outer, ...all.filter((word) => !outer.includes(word)).slice(0, 2)], [
    ...outer,
    "value",
  ]]
    .map((parts) => [...new Set(parts)].join("_"));
  const isFree = (name: string) => name !== "" && !taken.has(name) && !isKeyword(name) && !isBuiltin(name);
  let name = wanted.find(isFree) ?? "";
  for (let number = 2; !isFree(name); number++) name = `${wanted[1] || "value"}_${number}`;
  return name;
}
