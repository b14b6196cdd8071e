// From what the code uses and what the files hold, to what each file must hold next time.
import type { Call } from "../../source/program/mod.ts";
import type { Described, Kind, Read } from "./tables.ts";
import type { ColumnUse, Join, JoinSide } from "./uses.ts";

export type Table = Read & Described;

export interface Schema {
  columns: { name: string; kind: Kind | null; isRequired: boolean }[];
  unique: string[][];
}

/** With `renames`, the code sets `.columns`, so `Unit Price` may be what it calls `unit_price`. */
export function schemaOf(
  table: Table,
  tables: Table[],
  uses: ColumnUse[],
  joins: Join[],
  renames: boolean,
): Schema {
  const plain = (name: string) => renames ? name.toLowerCase().replace(/[^\p{L}\d]/gu, "") : name;
  const own = uses.filter(({ reads }) => reads.includes(table.call));
  const keyed = joins.map((join) => withKeys(join, tables));
  const keys = keyed.flatMap(({ sides }) => sides).filter(({ reads }) => reads.includes(table.call)).flatMap((
    { key = [] },
  ) => key);
  const columns = table.columns.flatMap(([name, kind]) => {
    const all = own.filter((use) => plain(use.name) === plain(name));
    const setAt = all.findIndex(({ role, isCertain }) => role === "set" && isCertain);
    const reading = all.slice(0, setAt < 0 ? undefined : setAt).filter(({ role }) => role !== "set");
    const isKey = keys.includes(name) && setAt < 0;
    if (!reading.length && !isKey) return [];
    // What follows a conversion says nothing of the file.
    const matters = isKey || all.some(({ role }) => role === "value") && setAt < 0 ||
      reading.some(({ role }) => role === "value");
    return {
      name,
      kind: matters ? kind : null,
      isRequired: isKey || reading.some(({ isCertain }) => isCertain),
    };
  });
  const unique = keyed.flatMap((join) =>
    [lookupSide(join, tables)].flatMap((side) => side?.reads[0] === table.call && side.key ? [side.key] : [])
  );
  return { columns, unique: [...new Map(unique.map((key) => [key.join("\0"), key])).values()] };
}

function tablesOf(reads: Call[], tables: Table[]): Table[] {
  return tables.filter(({ call }) => reads.includes(call));
}

function withKeys({ sides, how }: Join, tables: Table[]): Join {
  const [left, right] = sides.map(({ reads }) =>
    tablesOf(reads, tables).flatMap(({ columns }) => columns.map(([name]) => name))
  );
  // Only the columns of a table that is as it was read are known.
  const common = sides.some(({ isAsRead }) => isAsRead)
    ? [...new Set(left)].filter((name) => right.includes(name))
    : [];
  const keyed = (side: JoinSide) => ({ ...side, key: side.key ?? common });
  return { how, sides: [keyed(sides[0]), keyed(sides[1])] };
}

/** The side that each row of the other looks up. If both keys are unique today, the other's need not stay so. */
function lookupSide({ sides: [left, right], how }: Join, tables: Table[]): JoinSide | undefined {
  const isUnique = ({ reads, key }: JoinSide) => {
    const own = tablesOf(reads, tables);
    return !!key?.length && own.length > 0 &&
      own.every(({ unique }) => unique.some((one) => one.join("\0") === key.join("\0")));
  };
  const size = ({ reads }: JoinSide) => Math.max(0, ...tablesOf(reads, tables).map(({ rows }) => rows));
  const isLeftTheLookup = how === "right" ||
    how !== "left" && isUnique(left) && (!isUnique(right) || size(left) < size(right));
  const side = isLeftTheLookup || !isUnique(right) && right.isAsRead ? left : right;
  return side.isAsRead && side.reads.length === 1 && isUnique(side) ? side : undefined;
}
