import { append, groupBy } from "../../../support/collections.ts";
import type { Finding } from "../mod.ts";
import type { Ran } from "../../../running/record/run.ts";
import { quoted } from "../../../support/text.ts";
import { cellsOf } from "./rule.ts";

/** The run left one object under several names, or as a step of several models. */
export function* sharedObject(ran: Ran): Iterable<Finding> {
  const namesOf = new Map<string, string[]>();
  for (const [name, { identity }] of Object.entries(ran.variables)) {
    if (identity) append(namesOf, identity, name);
  }
  for (const names of namesOf.values()) {
    if (names.length < 2) continue;
    const message = `${
      quoted(names)
    } are one object, so a change through one name shows in all. Copy it if they should be apart.`;
    yield { kind: "shared_object", severity: "info", cells: cellsOf(ran, names).reverse(), names, message };
  }

  const models = [...namesOf].map(([id, [name]]) => ({ id, name, parts: ran.variables[name].models })).filter(
    ({ id, parts }) => id in parts,
  );
  // A model inside another one, such as the best model of a search, shares its steps on purpose.
  const outermost = models.filter(({ id }) => !models.some((other) => other.id !== id && id in other.parts));
  const holdings = outermost.flatMap(({ name, parts }) =>
    Object.entries(parts).map(([id, type]) => ({ holder: name, id, type }))
  );
  const shared = [...groupBy(holdings, ({ id }) => id).values()].filter((holders) => holders.length > 1);
  for (const parts of groupBy(shared, (holders) => holders.map(({ holder }) => holder).join()).values()) {
    const holders = parts[0].map(({ holder }) => holder);
    const own = parts.flatMap(([{ id }]) => namesOf.get(id)?.[0] ?? []);
    yield {
      kind: "shared_object",
      severity: "warning",
      cells: cellsOf(ran, holders),
      names: [...own, ...holders],
      message:
        `One ${parts[0][0].type} object${own.length ? `, \`${own[0]}\`,` : ""} is a part of ${
          quoted(holders)
        }, ` +
        "so fitting one changes the others. Give each its own, with `sklearn.base.clone`.",
    };
  }
}
