import { dirname, join } from "node:path";
import { pythonOfEnvironment } from "../lib/running/environment/interpreter.ts";
import { exists, IS_WINDOWS } from "../lib/support/paths.ts";
import { which } from "../lib/support/which.ts";
import { fail, ROOT, run } from "./shell.ts";

/** The Python of a virtualenv that holds what `requirements` lists. Makes it or adds to it only when needed. */
export async function virtualenvWith(requirements: string, folder = join(ROOT, ".venv")): Promise<string> {
  if (!pythonOfEnvironment(folder)) {
    const base = which(IS_WINDOWS ? "python" : "python3") ?? fail("Python 3 is not on the PATH.");
    await run([base, "-m", "venv", folder]);
  }
  const python = pythonOfEnvironment(folder)!;
  const wanted = withIncludes(join(ROOT, requirements));
  const record = join(folder, `installed-${requirements.replaceAll("/", "-")}`);
  if (!exists(record) || Deno.readTextFileSync(record) !== wanted) {
    console.error(`Installing ${requirements} in ${folder}. This happens once and takes a minute or two.`);
    const uv = which("uv");
    const install = uv
      ? [uv, "pip", "install", "--compile-bytecode", "--python", python]
      : [python, "-m", "pip", "install", "--disable-pip-version-check"];
    await run([...install, "--quiet", "-r", requirements]);
    Deno.writeTextFileSync(record, wanted);
  }
  return python;
}

function withIncludes(file: string): string {
  return Deno.readTextFileSync(file).replace(
    /^-r (.+)$/gm,
    (_, name) => withIncludes(join(dirname(file), name)),
  );
}

if (import.meta.main) await virtualenvWith(Deno.args[0]);
