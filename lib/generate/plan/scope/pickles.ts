import { readFileSync } from "node:fs";
import { resolve } from "node:path";
import { statOf } from "../../../support/paths.ts";
import { callsAnywhere } from "../../code/calls.ts";
import type { Context } from "../../code/context.ts";

/** A larger or compressed pickle is not searched. Its draft fails its trial, and the plainer form is written. */
const LARGEST_SEARCHED = 100e6;

/** Whether the notebook loads a pickle that names a class or a function of the notebook which wrote it. */
export function loadsPickleOfMain({ graph, facts, cwd }: Context): boolean {
  const namesMain = (path: string) =>
    (statOf(path)?.size ?? Infinity) < LARGEST_SEARCHED && !path.endsWith(".py") &&
    readFileSync(path).includes("__main__");
  return callsAnywhere(graph, ({ unpickles }) => unpickles) &&
    !!facts?.inputs.some((name) => namesMain(resolve(cwd, name)));
}
