import { delimiter, dirname, join } from "node:path";
import { readText } from "../../support/encoding.ts";
import { entriesOf } from "../../support/file_system.ts";
import { homeDir, IS_WINDOWS, realPath } from "../../support/paths.ts";
import { which } from "../../support/which.ts";

export interface Kernelspec {
  name: string;
  dir: string;
  argv: string[];
  language: string;
  /** With `$NAME` and `${NAME}` filled in. */
  env: Record<string, string>;
  interrupt_mode?: "signal" | "message";
}

/** The installed kernel of that name, looked for where Jupyter looks, and under the given environment folders. */
export function findKernelspec(name: string, prefixes: string[] = []): Kernelspec | undefined {
  if (!/^[\w][\w.+-]*$/.test(name)) return undefined;
  for (const folder of dataFolders(prefixes)) {
    const entry = entriesOf(join(folder, "kernels")).find((one) =>
      one.name.toLowerCase() === name.toLowerCase()
    );
    if (!entry) continue;
    const dir = join(folder, "kernels", entry.name);
    try {
      const spec = JSON.parse(readText(join(dir, "kernel.json")));
      if (Array.isArray(spec.argv) && spec.argv.length) {
        const filled = Object.entries(spec.env ?? {}).map(([key, value]) => [key, filledIn(String(value))]);
        return {
          ...spec,
          name,
          dir,
          env: Object.fromEntries(filled),
          language: String(spec.language || "python").toLowerCase(),
        };
      }
    } catch {
      // Jupyter skips a broken one too.
    }
  }
}

/** As Python's `Template.safe_substitute` does. */
function filledIn(value: string): string {
  return value.replace(
    /\$(?:\$|([a-z_]\w*)|\{([a-z_]\w*)\})/gi,
    (whole, bare, braced) => whole === "$$" ? "$" : Deno.env.get(bare ?? braced) ?? whole,
  );
}

export function userDataFolder(): string {
  const home = homeDir() ?? "";
  if (Deno.build.os === "darwin") return env("JUPYTER_DATA_DIR") ?? join(home, "Library", "Jupyter");
  const shared = IS_WINDOWS ? env("APPDATA") ?? home : env("XDG_DATA_HOME") ?? join(home, ".local", "share");
  return env("JUPYTER_DATA_DIR") ?? join(shared, "jupyter");
}

function env(name: string): string | undefined {
  return Deno.env.get(name) || undefined;
}

function dataFolders(prefixes: string[]): string[] {
  const jupyter = which("jupyter");
  const environments = [
    ...prefixes,
    env("VIRTUAL_ENV"),
    env("CONDA_PREFIX"),
    jupyter && dirname(dirname(realPath(jupyter))),
  ]
    .flatMap((prefix) => prefix ? [join(prefix, "share", "jupyter")] : []);
  const users = [
    userDataFolder(),
    join(env("PYTHONUSERBASE") ?? join(homeDir() ?? "", ".local"), "share", "jupyter"),
  ];
  const prefersUser = /^(no|n|false|off|0|0\.0)$/i.test(env("JUPYTER_PREFER_ENV_PATH") ?? "");
  return [
    ...env("JUPYTER_PATH")?.split(delimiter) ?? [],
    ...prefersUser ? [...users, ...environments] : [...environments, ...users],
    ...IS_WINDOWS
      ? [join(env("PROGRAMDATA") ?? "", "jupyter")]
      : ["/usr/local/share/jupyter", "/usr/share/jupyter"],
  ];
}
