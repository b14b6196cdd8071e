// How the time to cut and mask a sample grows with the number of tables.
// [ROUNDS=3] deno run -A bench/sample.ts
import { join } from "node:path";
import { withScratch } from "../lib/support/file_system.ts";
import { Cutter } from "../lib/tasks/sample/cutter.ts";
import { virtualenvWith } from "../scripts/venv.ts";
import { alternate, describeMachine, printTable, secondsOf } from "./measure.ts";

const ROUNDS = Number(Deno.env.get("ROUNDS") ?? 3);
const interpreter = { path: await virtualenvWith("tests/requirements.txt"), why: "" };

/** Each has 500 rows or a few more, and shares its keys with all the others. */
function writeTables(folder: string, amount: number): Record<string, string> {
  return Object.fromEntries(Array.from({ length: amount }, (_, table) => {
    const rows = Array.from(
      { length: 500 + table },
      (_, at) => `${at},user${at}@shop.test,${at % 50},${at * table % 97}\n`,
    );
    const name = `table${table}.csv`;
    Deno.writeTextFileSync(join(folder, name), `id,email,group_id,score${table}\n${rows.join("")}`);
    return [name, join(folder, name)];
  }));
}

const sampling = (amount: number) => () =>
  withScratch((folder) => {
    const paths = writeTables(folder, amount);
    return secondsOf(async () => {
      const cutter = new Cutter(interpreter, folder);
      await cutter.read({ paths, mask: ["email"] });
      await cutter.cut(50);
      await cutter.close();
    });
  });

const { few, many } = await alternate({ few: sampling(20), many: sampling(80) }, ROUNDS);
console.log(`${describeMachine()}; medians of ${ROUNDS}\n`);
printTable([["20 tables", "80 tables", "ratio"], [
  `${few.toFixed(2)} s`,
  `${many.toFixed(2)} s`,
  (many / few).toFixed(1),
]]);
