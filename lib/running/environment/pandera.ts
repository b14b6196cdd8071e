import { UserError } from "../../support/errors.ts";
import { shellJoin } from "../../support/text.ts";
import { environmentOf, type Interpreter } from "./interpreter.ts";

/** A package with a contract imports pandera, so this is asked before any run. */
export async function checkPandera(interpreter: Interpreter): Promise<void> {
  const args = ["-c", "import importlib.util, sys; sys.exit(3 * (not importlib.util.find_spec('pandera')))"];
  const options = { args, env: environmentOf(interpreter), stdin: "null" } as const;
  // A Python that does not start is reported by the first run.
  const { code } = await Promise.resolve().then(() => new Deno.Command(interpreter.path, options).output())
    .catch(() => ({ code: 0 }));
  if (code !== 3) return;
  throw new UserError(
    `--contract needs pandera, and the Python at ${interpreter.path} does not have it.`,
    `Install it with \`${
      shellJoin([interpreter.path, "-m", "pip", "install", "pandera"])
    }\`, or add --install.`,
  );
}
